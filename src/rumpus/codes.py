"""The short codes by which people name a room or a party."""

import re
import secrets
import unicodedata

# With no vowels a code spells no word, and has no O or I to take for a digit.
_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"
_LENGTH = 6
_FIRST_NUMBER = 10_000_000


def new_code() -> str:
    return spell_code(secrets.randbits(64))


def is_code(text: str) -> bool:
    return len(text) == _LENGTH and not text.strip(_ALPHABET)


def read_code(typed: str) -> str:
    """A code as someone typed it: in any case or width, with spaces or dashes, or as its `code_number`."""
    code = re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", typed[:64])).upper()
    if code.isdecimal() and 0 <= (number := int(code) - _FIRST_NUMBER) < len(_ALPHABET) ** _LENGTH:
        return spell_code(number)
    return code


def code_number(code: str) -> int:
    """The same room in eight digits, for protocols whose room ids are numbers."""
    number = 0
    for letter in reversed(code):
        number = number * len(_ALPHABET) + _ALPHABET.index(letter)
    return _FIRST_NUMBER + number


def spell_code(number: int) -> str:
    return "".join([_ALPHABET[number // len(_ALPHABET) ** place % len(_ALPHABET)] for place in range(_LENGTH)])
