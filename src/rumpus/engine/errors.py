"""Whose fault it was: the player's, the game's while it ran, or the game's as it was written."""


class Refused(Exception):
    """Turns a request down. The room is left as it was, and the sender gets the code and the message."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message or code.replace("_", " ").capitalize() + "."

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class DefinitionError(TypeError):
    """A game is written in a way that Rumpus cannot run or restore."""


class UnsavableState(Exception):
    """The game's state would not come back from a snapshot as it is."""


class BrokenRoom(Exception):
    """The room cannot go on with this code, and has to be set aside."""
