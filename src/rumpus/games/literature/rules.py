"""The rules of Literature."""

from typing import Annotated

from rumpus import Game, Lobby, Meta, Player, Refused, Room, Struct, action, field
from rumpus.games.literature.deck import DECK, SET_OF, SETS, in_order, lacks, read_card
from rumpus.games.literature.views import Asked, Declared, Hand, Play, TimedOut, Transferred, View

ASKS_SHOWN = 3
"""Memory is the game, so the log forgets older asks."""
LOG_LENGTH = 60
MISSED_TURNS = 3
"""Whoever lets this many turns in a row run out gives their hand to a bot."""


class Options(Struct):
    bot_pace: Annotated[float, Meta(ge=0.1, le=10, description="Seconds that a bot takes over a play")] = 2.5
    turn_seconds: Annotated[float, Meta(ge=15, le=86400, description="Seconds allowed for a play")] = 120
    grace: Annotated[float, Meta(ge=0, le=86400, description="Seconds for which a dropped player's seat is kept")] = 180


class Literature(Game):
    """Two teams ask each other for cards, remember the answers, and declare sets of six."""

    lobby = Lobby(seats=8, sizes=(6, 8), teams=2, fill_with_bots=True, bots_after=10, unique_names=True)

    options: Options = field(default_factory=Options)
    hands: list[list[str]] = []
    scores: list[int] = []
    won: dict[str, int] = {}
    turn: int | None = None
    deadline: float | None = None
    can_transfer: bool = False
    missed: list[int] = []
    log: list[Play] = []

    def on_start(self, room: Room) -> None:
        seats = len(room.players)
        deck = room.random.sample(DECK, len(DECK))
        self.hands = [in_order(deck[seat::seats]) for seat in range(seats)]
        self.scores = [0] * seats
        self.missed = [0] * seats
        self.give_turn(room, 0)

    @action
    def ask(self, room: Room, player: Player, target: int, card: str) -> None:
        card = read_card(card)
        self.require_seat(target)
        hand = self.hands[self.use_turn(player)]
        if target in self.team(player.seat):
            raise Refused("not_an_opponent", "Ask a player of the other team.")
        if not self.hands[target]:
            raise Refused("no_cards", "That player has no cards.")
        if not any(SET_OF[held] == SET_OF[card] for held in hand):
            raise Refused("not_in_set", f"To ask for {card} you need a card of {SET_OF[card]}.")
        if not lacks(hand, card):
            raise Refused("already_held", f"You hold {card} yourself.")

        hit = card in self.hands[target]
        if hit:
            self.hands[target].remove(card)
            self.hands[player.seat] = in_order([*hand, card])
        self.announce(room, Asked(player.seat, target, card, hit))
        self.give_turn(room, player.seat if hit else target)

    @action
    def declare(self, room: Room, player: Player, declaration: list[list[str]]) -> bool:
        """Names the cards of one set that each seat of the team holds, in seat order. Gives whether that was right."""
        team = self.team(self.use_turn(player))
        if len(declaration) != len(team):
            raise Refused("bad_declaration", f"Give {len(team)} lists of cards: one for each seat of your team.")
        named = [in_order(map(read_card, cards)) for cards in declaration]
        cards = in_order(card for cards in named for card in cards)
        if not cards or cards != SETS[name := SET_OF[cards[0]]]:
            raise Refused("bad_declaration", "Name the six cards of one set, each once.")
        if name in self.won:
            raise Refused("set_gone", f"{name} has been declared already.")

        held = [[card for card in hand if card in cards] for hand in self.hands]
        correct = named == [held[seat] for seat in team]
        scorer = player.seat if correct else (player.seat + 1) % len(self.hands)
        self.scores[scorer] += 1
        self.won[name] = scorer % 2
        self.hands = [[card for card in hand if card not in cards] for hand in self.hands]
        holders = [seat for card in dict.fromkeys(cards) for seat, own in enumerate(held) for c in own if c == card]
        self.announce(room, Declared(player.seat, name, correct, scorer, tuple(holders)))
        self.give_turn(room, scorer, can_transfer=True)
        if len(self.won) == len(SETS):
            self.finish(room, winners=int(sum(self.won.values()) > len(SETS) / 2))
        return correct

    @action
    def transfer(self, room: Room, player: Player, target: int) -> None:
        self.require_seat(target)
        if target not in self.team(self.use_turn(player)) or target == player.seat:
            raise Refused("not_a_teammate", "Transfer the turn to another player of your team.")
        if not self.can_transfer:
            raise Refused("cannot_transfer", "The turn can be transferred only just after a declaration or a transfer.")
        self.announce(room, Transferred(player.seat, target))
        self.give_turn(room, target, can_transfer=True)

    def time_out(self, room: Room, seat: int) -> None:
        self.announce(room, TimedOut(seat))
        self.give_turn(room, self.next_with_cards(seat))
        self.missed[seat] += 1
        if self.missed[seat] == MISSED_TURNS and (player := room.at(seat)):
            self.missed[seat] = 0
            room.kick(player)

    def on_leave(self, room: Room, player: Player) -> None:
        # With no bot to take it over, nobody could ever play this hand.
        if room.playing and room.at(player.seat) is None:
            self.finish(room, winners=1 - player.seat % 2)

    def view(self, room: Room) -> View:
        counts = [len(hand) for hand in self.hands]
        return View(self.turn, self.deadline, self.can_transfer, counts, self.scores, self.won, self.log)

    def private_view(self, room: Room, player: Player) -> Hand:
        return Hand(self.hands[player.seat] if self.hands else [])

    def team(self, seat: int) -> range:
        return range(seat % 2, len(self.hands), 2)

    def require_seat(self, seat: int) -> None:
        if not 0 <= seat < len(self.hands):
            raise Refused("no_such_seat", f"This table has {len(self.hands)} seats.")

    def use_turn(self, player: Player) -> int:
        if player.seat != self.turn:
            raise Refused("not_your_turn", "It is not your turn.")
        self.missed[player.seat] = 0
        return player.seat

    def give_turn(self, room: Room, seat: int, can_transfer: bool = False) -> None:
        """A team with no cards has no play, so its turn passes on."""
        self.turn = seat if any(self.hands[mate] for mate in self.team(seat)) else self.next_with_cards(seat)
        self.can_transfer = can_transfer
        self.deadline = round(room.now + self.options.turn_seconds, 3)
        room.cancel(self.time_out)
        room.after(self.options.turn_seconds, self.time_out, self.turn)

    def next_with_cards(self, seat: int) -> int:
        """The next opponent who has cards, or failing that the next player who has."""
        others = [(seat + step) % len(self.hands) for step in range(1, len(self.hands))]
        return next((other for other in others[::2] + others[1::2] if self.hands[other]), seat)

    def announce(self, room: Room, play: Play) -> None:
        room.emit(play)
        self.log = [*self.log, play][-LOG_LENGTH:]
        asks = [place for place, line in enumerate(self.log) if isinstance(line, Asked)]
        if len(asks) > ASKS_SHOWN:
            del self.log[asks[0]]

    def finish(self, room: Room, winners: int) -> None:
        self.deadline, self.can_transfer = None, False
        room.finish(
            winners=[player for player in room.players if player.team == winners],
            scores={player.id: self.scores[player.seat] for player in room.players},
            details={"sets": [sum(self.scores[team::2]) for team in (0, 1)]},
        )
