"""Room codes, seat tokens and password digests."""

import base64
import hashlib
import hmac
import re
import secrets
import unicodedata

from rumpus.engine.errors import Refused

# With no vowels a code spells no word, and has no O or I to take for a digit.
_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"
_LENGTH = 6
_FIRST_NUMBER = 10_000_000
_TOKEN = re.compile(r"([A-Z]{1,16})\.([0-9]{1,12})\.[A-Za-z0-9_-]{22}")


def new_code() -> str:
    return _spell(secrets.randbits(64))


def is_code(text: str) -> bool:
    return len(text) == _LENGTH and not text.strip(_ALPHABET)


def read_code(typed: str) -> str:
    """A room's code as someone typed it: in any case or width, with spaces or dashes, or as its `code_number`."""
    code = re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", typed[:64])).upper()
    if code.isdecimal() and 0 <= (number := int(code) - _FIRST_NUMBER) < len(_ALPHABET) ** _LENGTH:
        return _spell(number)
    return code


def code_number(code: str) -> int:
    """The same room in eight digits, for protocols whose room ids are numbers."""
    number = 0
    for letter in reversed(code):
        number = number * len(_ALPHABET) + _ALPHABET.index(letter)
    return _FIRST_NUMBER + number


def _spell(number: int) -> str:
    return "".join([_ALPHABET[number // len(_ALPHABET) ** place % len(_ALPHABET)] for place in range(_LENGTH)])


def read_token(token: str) -> tuple[str, int]:
    """The room and the player that a token claims. Only the room can tell whether it is genuine."""
    if not (parts := _TOKEN.fullmatch(token)):
        raise Refused("bad_token", "That is not a seat's token.")
    return parts[1], int(parts[2])


class Secrets:
    def __init__(self, key: bytes) -> None:
        self._key = hashlib.blake2b(key, digest_size=32).digest()

    def token(self, code: str, uid: str, player: int) -> str:
        return f"{code}.{player}.{self._mac(b'seat', f'{uid}.{player}')}"

    def proves(self, token: str, code: str, uid: str, player: int) -> bool:
        return hmac.compare_digest(token.encode(), self.token(code, uid, player).encode())

    def digest(self, password: str | None) -> str:
        return self._mac(b"password", unicodedata.normalize("NFC", password)) if password else ""

    def _mac(self, purpose: bytes, text: str) -> str:
        mac = hashlib.blake2b(text.encode(), key=self._key, person=purpose, digest_size=16).digest()
        return base64.urlsafe_b64encode(mac).decode().rstrip("=")
