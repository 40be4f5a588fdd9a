"""Rumpus: a multiplayer game server. Everything that a game needs is imported from here."""

from msgspec import Meta, Raw, Struct, field

from rumpus.engine.bots import Bot, Move, Sight, move
from rumpus.engine.errors import DefinitionError, Refused
from rumpus.engine.game import Game, action
from rumpus.engine.lobby import Lobby
from rumpus.engine.room import Room
from rumpus.engine.state import Placing, Player
from rumpus.matchmaking.inputs import Entrant
from rumpus.matchmaking.match import GameServer, Match
from rumpus.matchmaking.rules import Matchmaking
from rumpus.protocols.bundle import Bundle

__all__ = [
    "Bot",
    "Bundle",
    "DefinitionError",
    "Entrant",
    "Game",
    "GameServer",
    "Lobby",
    "Match",
    "Matchmaking",
    "Meta",
    "Move",
    "Placing",
    "Player",
    "Raw",
    "Refused",
    "Room",
    "Sight",
    "Struct",
    "action",
    "field",
    "move",
]
