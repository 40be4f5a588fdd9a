"""Reads a Game class once: checks it, and builds the decoders for its actions, callbacks, options and state."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_type_hints

import msgspec
from msgspec import NODEFAULT, Struct, json, msgpack, structs

from rumpus.engine import savable
from rumpus.engine.errors import DefinitionError, Refused
from rumpus.engine.lobby import Lobby
from rumpus.engine.signatures import arguments_type, decoder, require_plain

if TYPE_CHECKING:
    from rumpus.engine.game import Game

Actor = Literal["player", "host", "anyone"]

_FROM_A_PLAYER = ("self", "room", "player")
_HOOKS = {
    "on_join": _FROM_A_PLAYER,
    "on_leave": _FROM_A_PLAYER,
    "on_drop": _FROM_A_PLAYER,
    "on_return": _FROM_A_PLAYER,
    "on_start": ("self", "room"),
    "on_tick": ("self", "room", "dt"),
    "on_close": ("self", "room"),
    "view": ("self", "room"),
    "private_view": _FROM_A_PLAYER,
}
_SETTINGS = ("lobby", "tick_rate", "durability", "keep_replays", "version", "migrate", "clear_cached")


class Marks(Struct, frozen=True):
    """What `@action` leaves on a method."""

    attribute: ClassVar[str] = "__rumpus_action__"
    phases: frozenset[str] | None
    by: Actor


class Action(Struct, frozen=True):
    function: Callable[..., object]
    phases: frozenset[str] | None
    by: Actor
    arguments: type[Struct]
    decode: Callable[[bytes], Struct]


class Definition:
    def __init__(self, game: type[Game]) -> None:
        self.game = game
        self.hooks = frozenset(name for name in _HOOKS if _overrides(game, name))
        _check_fields(game)
        _check_attributes(game)
        _check_hooks(game, self.hooks)
        self.actions = {
            name: _action(method, marks)
            for name, method in inspect.getmembers_static(game, inspect.isfunction)
            if (marks := getattr(method, Marks.attribute, None))
        }
        self.join = _action(game.on_join, Marks(None, "anyone")) if "on_join" in self.hooks else None
        self.options: type[Struct] | None = next((f.type for f in structs.fields(game) if f.name == "options"), None)
        self.period = 1 / game.tick_rate if game.tick_rate else 0
        self.durability = game.durability or ("lagged" if game.tick_rate else "strict")
        self.decode_game: Callable[[bytes], Game] = msgpack.Decoder(game).decode
        self.lobby: Callable[[bytes], Lobby] = lru_cache(64)(self._lobby)
        """The game's lobby with these options applied."""
        self._callbacks: dict[str, Callable[[bytes], Struct]] = {}

    def callback(self, name: str) -> Callable[[bytes], Struct]:
        """The decoder for the arguments of a method `(self, room, ...)` that a timer or an outside call runs."""
        if name not in self._callbacks:
            method = getattr(self.game, name, None)
            if not inspect.isfunction(method):
                raise DefinitionError(f"`{name}` is not a method of {self.game.__name__}: pass one, as in self.forfeit")
            require_plain(method)
            arguments = arguments_type(method, ("self", "room"), positional=True)
            savable.check_type(arguments, method.__qualname__)
            self._callbacks[name] = decoder(arguments, method.__qualname__)
        return self._callbacks[name]

    def returns(self, hook: str) -> object:
        """The type of what `view` or `private_view` returns."""
        return get_type_hints(getattr(self.game, hook)).get("return", Any) if hook in self.hooks else None

    def read_options(self, chosen: Mapping[str, object]) -> bytes:
        """Checks a creator's choices, and gives every option's value as JSON."""
        known = () if self.options is None else self.options.__struct_encode_fields__
        if unknown := [name for name in chosen if name not in known]:
            raise Refused("bad_options", f"There is no option {unknown[0]!r}. Options: {', '.join(known) or 'none'}.")
        if self.options is None:
            return b"{}"
        try:
            options = json.encode(savable.check_integers(msgspec.convert(chosen, self.options, strict=False)))
            self.lobby(options)
        except (msgspec.ValidationError, DefinitionError) as error:
            raise Refused("bad_options", f"Bad options: {error}.") from None
        return options

    def new_game(self, options: bytes) -> Game:
        build: Callable[..., Game] = self.game
        return build() if self.options is None else build(options=json.decode(options, type=self.options))

    def _lobby(self, options: bytes) -> Lobby:
        if self.options is None:
            return self.game.lobby
        chosen = structs.asdict(json.decode(options, type=self.options))
        return Lobby(**{name: chosen.get(name, value) for name, value in structs.asdict(self.game.lobby).items()})


definition_of: Callable[[Any], Definition] = cache(Definition)


def _overrides(game: type[Game], name: str) -> bool:
    return sum(name in vars(base) for base in game.__mro__) > 1


def _action(method: Callable[..., object], marks: Marks) -> Action:
    require_plain(method)
    arguments = arguments_type(method, _FROM_A_PLAYER)
    decode = decoder(arguments, method.__qualname__)
    if savable.takes_any_integer(arguments):
        # A room that saves seldom would find such a number too late to undo the action that stored it.
        return Action(method, marks.phases, marks.by, arguments, lambda args: savable.check_integers(decode(args)))
    return Action(method, marks.phases, marks.by, arguments, decode)


def _check_fields(game: type[Game]) -> None:
    for field in structs.fields(game):
        where = f"{game.__name__}.{field.name}"
        if field.name in _HOOKS or field.name in _SETTINGS:
            raise DefinitionError(f"{where} is a name that Game uses: rename the field, or set it with no annotation")
        if inspect.isfunction(field.default) or hasattr(field.default, "__get__"):
            raise DefinitionError(f"{where} is both a field and a method: rename one of them")
        if field.default is NODEFAULT and field.default_factory is NODEFAULT:
            raise DefinitionError(f"{where} needs a default, since a room starts from {game.__name__}()")
        if field.name == "options" and not (isinstance(field.type, type) and issubclass(field.type, Struct)):
            raise DefinitionError(f"{where} must be a Struct, whose fields are what a room's creator may choose")
    savable.check_type(game, game.__name__)


def _check_attributes(game: type[Game]) -> None:
    annotated = get_type_hints(game)
    for name, value in vars(game).items():
        where = f"{game.__name__}.{name}"
        if name in game.__struct_fields__ and not inspect.ismemberdescriptor(value):
            raise DefinitionError(f"{where} is both a field and a method: rename one of them")
        if name not in annotated and not name.startswith("__") and isinstance(value, list | dict | set | bytearray):
            raise DefinitionError(f"{where} has no type, so every room would share it: write `{name}: ... = ...`")
    if not isinstance(game.lobby, Lobby):
        raise DefinitionError(f"{game.__name__}.lobby must be a Lobby, as in Lobby(seats=2)")
    if game.durability not in (None, "strict", "lagged", "seats"):
        raise DefinitionError(f'{game.__name__}.durability must be "strict", "lagged" or "seats"')


def _check_hooks(game: type[Game], hooks: frozenset[str]) -> None:
    for name in hooks:
        method, given = getattr(game, name), _HOOKS[name]
        require_plain(method)
        signature = inspect.signature(method)
        try:
            (signature.bind_partial if name == "on_join" else signature.bind)(*given)
        except TypeError:
            raise DefinitionError(f"{game.__name__}.{name} must be written def {name}({', '.join(given)})") from None
    if ("on_tick" in hooks) != (game.tick_rate > 0):
        raise DefinitionError(f"{game.__name__} needs both on_tick and a tick_rate, as in tick_rate = 20, or neither")
