"""Seat tokens and password digests."""

import base64
import hashlib
import hmac
import re
import unicodedata

from rumpus.engine.errors import Refused

_TOKEN = re.compile(r"([A-Z]{1,16})\.([0-9]{1,12})\.[A-Za-z0-9_-]{22}")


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
