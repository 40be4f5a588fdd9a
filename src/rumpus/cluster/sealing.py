"""Two nodes' correspondence over a medium that may lose packets, and that others may read and write. No I/O."""

import hashlib
import struct
from collections import deque

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_COUNTS = struct.Struct("!QQ")
"""This batch's number, or 0 for none, and how many of the other side's have arrived."""
_NONCE = 12


class Correspondence:
    def __init__(self, secret: bytes, here: str, there: str) -> None:
        # No name is used twice, so each direction has a key of its own, and counting gives each packet its nonce.
        self._seal = _cipher(secret, here, there).encrypt
        self._unseal = _cipher(secret, there, here).decrypt
        self._packets = 0
        self._unconfirmed: deque[bytes] = deque()
        self.confirmed = 0
        """How many of our batches have arrived."""
        self.received = 0
        self.unsent = 0
        """The bytes of those that may not have."""
        self.owes_receipt = False

    @property
    def settled(self) -> bool:
        return not self._unconfirmed

    def send(self, batch: bytes) -> bytes:
        self._unconfirmed.append(batch)
        self.unsent += len(batch)
        return self._packet(self.confirmed + len(self._unconfirmed), batch)

    def again(self) -> list[bytes]:
        return [self._packet(number, batch) for number, batch in enumerate(self._unconfirmed, self.confirmed + 1)]

    def receipt(self) -> bytes:
        return self._packet(0, b"")

    def receive(self, packet: bytes) -> bytes | None:
        """The next batch, if this is it. A packet that is forged, repeated or early gives None."""
        try:
            plain = self._unseal(packet[:_NONCE], packet[_NONCE:], None)
        except (InvalidTag, ValueError):
            return None
        number, arrived = _COUNTS.unpack_from(plain)
        while self.confirmed < arrived:
            self.confirmed += 1
            self.unsent -= len(self._unconfirmed.popleft())
        if number:
            self.owes_receipt = True
        if number != self.received + 1:
            return None
        self.received = number
        return plain[_COUNTS.size :]

    def _packet(self, number: int, batch: bytes) -> bytes:
        self._packets += 1
        self.owes_receipt = False
        nonce = self._packets.to_bytes(_NONCE)
        return nonce + self._seal(nonce, _COUNTS.pack(number, self.received) + batch, None)


def dismissal(secret: bytes, node: str) -> bytes:
    """The packet that tells a node that it has been removed. That is for good, so a repeat of it does no harm."""
    return hashlib.blake2b(node.encode(), key=secret, digest_size=32, person=b"dismissal").digest()


def _cipher(secret: bytes, sender: str, receiver: str) -> AESGCM:
    return AESGCM(hashlib.blake2b(f"{sender}>{receiver}".encode(), key=secret, digest_size=32).digest())
