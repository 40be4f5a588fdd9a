"""Names and chat lines, as people type them."""

import re
import unicodedata

from rumpus.engine.errors import Refused

# Direction overrides would reorder the text around a name.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def read_name(typed: str, longest: int) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split())[: 4 * longest + 4])
    if not 0 < len(name) <= longest:
        raise Refused("bad_name", f"A name has 1 to {longest} characters (name_length).")
    if _UNPRINTABLE.search(name):
        raise Refused("bad_name", "A name cannot hold control characters.")
    return name


def read_chat(typed: str, longest: int) -> str:
    if not typed.strip() or len(typed) > longest:
        raise Refused("bad_chat", f"A line of chat has 1 to {longest} characters (chat_length).")
    return typed
