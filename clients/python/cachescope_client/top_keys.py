"""Estimates the most-read keys, for the dashboard's Hot keys."""

import random
import re

_REPORTED = 10
_MAX_KEY_LENGTH = 2048
_SAMPLES_PER_STRIDE = 256

# The name of such a key is a credential.
SECRET = re.compile(
    r"sess(?:ion|id|[^a-z]|$)|token|secret|passw|csrf|jwt|api.?key|(?:^|[^a-z])(?:o?auth|sid|otp|nonce)(?:[^a-z]|$)",
    re.IGNORECASE,
)

# An application may seed the module's own generator, and expect its sequence.
_random = random.Random()


class TopKeys:
    """Counts every read at first and ever fewer later, which bounds time and memory."""

    def __init__(self) -> None:
        self._reads: dict[str, int] = {}
        self._samples = 0
        self._stride = self._skip = 1

    def add(self, key: str) -> None:
        self._skip -= 1
        if self._skip > 0:
            return
        self._reads[key] = self._reads.get(key, 0) + self._stride
        self._samples += 1
        if self._samples % _SAMPLES_PER_STRIDE == 0:
            self._stride *= 2
        # A fixed step would keep landing on the same key of a repeating sequence.
        self._skip = _random.randrange(1, 2 * self._stride)

    def hottest(self) -> list[tuple[str, int]]:
        """One sample alone says nothing about a key."""
        repeated = [(key, reads) for key, reads in self._reads.items() if reads > self._stride]
        shown = [(key, reads) for key, reads in repeated if len(key) <= _MAX_KEY_LENGTH and not SECRET.search(key)]
        return sorted(shown, key=lambda pair: -pair[1])[:_REPORTED]
