"""A room with no rules, for games whose clients hold them."""

from rumpus import Bundle
from rumpus.games.relay.rules import Relay

bundle = Bundle("relay", Relay)
