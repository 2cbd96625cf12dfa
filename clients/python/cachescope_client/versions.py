"""Keys that carry their namespace's version, so that one increment invalidates them all."""

import time
from contextlib import suppress
from typing import Any

from redis.exceptions import RedisError, ResponseError

REFRESH_SECONDS = 0.5
_MAX_OFFERED, _MAX_REMEMBERED = 200, 2000

# A key that is missing, or below a version already seen, restarts from the clock: above every version ever used.
_ENSURE = """
redis.call('SET', KEYS[1], ARGV[2], 'NX')
if redis.call('INCRBY', KEYS[1], 0) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], ARGV[2]) end
redis.call('PERSIST', KEYS[1])
return redis.call('INCRBY', KEYS[1], ARGV[3])
"""


class Versions:
    """Names entries `<prefix>:v<n>:<kind>:<id>`, where `n` is the value of `<prefix>:version:<kind>`."""

    def __init__(self, redis: Any, prefix: str = "") -> None:
        self._redis = redis
        self._prefix = f"{prefix.removesuffix(':')}:" if prefix else ""
        self._seen: dict[str, tuple[int, float]] = {}

    def key(self, kind: str, id: str | int, *, fresh: bool = False) -> str:
        """Use one key for a read and its fill, so that a load begun before a bump is stored where nobody looks."""
        return f"{self._prefix}v{self.current(kind, fresh=fresh)}:{kind}:{id}"

    def current(self, kind: str, *, fresh: bool = False) -> int:
        """Held in memory for half a second. Pass `fresh` before a delete, which must not miss a bump."""
        known, read_at = self._seen.get(kind, (0, -REFRESH_SECONDS))
        if not fresh and time.monotonic() - read_at < REFRESH_SECONDS:
            return known
        version = self._read(kind)
        return self._ensure(kind, 0) if version is None or version < known else self._adopt(kind, version)

    def bump(self, kind: str) -> int:
        """Invalidates every entry of a kind, and returns the new version."""
        return self._ensure(kind, 1)

    def _read(self, kind: str) -> int | None:
        text = self._redis.get(self._version_key(kind))
        return int(text) if text and text.isdigit() else None

    def _version_key(self, kind: str) -> str:
        return f"{self._prefix}version:{kind}"

    def _known(self, kind: str) -> int:
        return self._seen.get(kind, (0, 0.0))[0]

    def _ensure(self, kind: str, increment: int) -> int:
        known = self._known(kind)
        seed = max(time.time_ns() // 1_000_000, known + 1)
        return self._adopt(kind, int(self._redis.eval(_ENSURE, 1, self._version_key(kind), known, seed, increment)))

    def _adopt(self, kind: str, version: int) -> int:
        version = max(version, self._known(kind))
        self._seen[kind] = (version, time.monotonic())
        return version


class OfferedVersions(Versions):
    """For kinds that nobody has declared. Each starts at 1, and gets a version key so that it can be bumped."""

    def __init__(self, redis: Any, prefix: str = "") -> None:
        super().__init__(redis, prefix)
        # What looks like a kind may be an id, as in `ann:basket`. Hence the limits.
        self._offered: set[str] = set()

    def current(self, kind: str, *, fresh: bool = False) -> int:
        try:
            return super().current(kind, fresh=fresh)
        except RedisError:
            if fresh or kind not in self._seen:
                raise
            # Replicas may go on serving reads while the primary is away, and nobody bumps it meanwhile.
            return self._adopt(kind, 1)

    def _read(self, kind: str) -> int:
        if len(self._seen) > _MAX_REMEMBERED:
            self._seen = {name: seen for name, seen in self._seen.copy().items() if seen[0] > 1}
        # MGET takes a key of another type for a missing one, where GET fails.
        (text,) = self._redis.mget(self._version_key(kind))
        if text is None and self._known(kind) <= 1 and (kind in self._offered or len(self._offered) < _MAX_OFFERED):
            self._offered.add(kind)
            # A full server refuses writes and still serves reads.
            with suppress(ResponseError):
                self._redis.set(self._version_key(kind), 1, nx=True)
        return max(int(text), 1) if text and text.isdigit() else 1
