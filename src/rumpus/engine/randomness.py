"""Randomness that replays exactly and that players cannot predict."""

import hashlib
from random import Random


class KeyedRandom(Random):
    """Draws from a hash of its key, since the Mersenne Twister's next numbers follow from those already seen."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._blocks = 0
        self._pool = 0
        self._bits = 0
        self.gauss_next = None

    def getrandbits(self, k: int, /) -> int:
        while self._bits < k:
            block = hashlib.blake2b(self._blocks.to_bytes(8), key=self._key).digest()
            self._pool |= int.from_bytes(block) << self._bits
            self._bits += 512
            self._blocks += 1
        drawn = self._pool & ((1 << k) - 1)
        self._pool >>= k
        self._bits -= k
        return drawn

    def random(self) -> float:
        return self.getrandbits(53) / (1 << 53)
