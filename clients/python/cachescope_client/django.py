"""django-redis's cache backend, reporting to Cachescope: set BACKEND to `cachescope_client.django.RedisCache`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from asgiref.sync import sync_to_async
from django.core.cache.backends.base import DEFAULT_TIMEOUT
from django.core.exceptions import ImproperlyConfigured
from django_redis import cache
from django_redis.client import ShardClient
from django_redis.exceptions import ConnectionInterrupted
from django_redis.util import CacheKey
from redis.exceptions import RedisError

from .names import Namer
from .reporter import COUNTERS_KEY, Counter, Reporter
from .top_keys import SECRET
from .versions import OfferedVersions, Versions

_MISSING = object()

_MAX_REMEMBERED = 1000

_FIRST_WORD = re.compile(r"([A-Za-z][A-Za-z_.-]{0,63}):")
_NOT_CACHE = re.compile(r"^version$|(?<![a-z])(?:locks?|mutex|rl|throttle|rate.?limit|queues?)(?![a-z])", re.IGNORECASE)

# Django makes a backend for each thread or async context. These are shared by all of one cache.
_reporters: dict[str, Reporter] = {}
_versions: dict[tuple[str, str, bool], Versions] = {}
_namer = Namer()


@lru_cache(_MAX_REMEMBERED)
def _is_cache(kind: str) -> bool:
    return not (_NOT_CACHE.search(kind) or SECRET.search(kind))


class RedisCache(cache.RedisCache):
    """A miss that the same caller then fills is a load, and one that it never fills found nothing."""

    def __init__(self, server: Any, params: dict[str, Any]) -> None:
        super().__init__(server, params)
        kinds = params.get("OPTIONS", {}).get("VERSIONED")
        if isinstance(kinds, str):
            raise ImproperlyConfigured(f'VERSIONED must be a list, such as ["{kinds}"].')
        # With no list, the first word of a key is its kind, and keys keep their names until it is first bumped.
        self._declared = kinds is not None
        self._kinds = sorted((kind.removesuffix(":") for kind in kinds or ()), key=len, reverse=True)
        self._plain_key: Any = vars(self)["key_func"]
        self.key_func = self._versioned_key
        # For each key that this caller missed, its full name at that moment.
        self._missed: dict[str, str] = {}

    @property
    def reporter(self) -> Reporter:
        location = str(self._server)
        return _reporters.get(location) or _reporters.setdefault(location, Reporter(self._primary()))

    @property
    def versions(self) -> Versions:
        prefix = self._plain_key("", self.key_prefix, self.version)
        name = (str(self._server), prefix, self._declared)
        make = Versions if self._declared else OfferedVersions
        return _versions.get(name) or _versions.setdefault(name, make(self._primary(), prefix))

    def get(self, key: Any, default: Any = None, version: Any = None, client: Any = None) -> Any:
        value = super().get(key, _MISSING, version, client)
        self._count_read(key, version, value)
        return default if value is _MISSING else value

    def get_many(self, keys: Iterable[Any], version: Any = None, **options: Any) -> Any:
        keys = list(keys)
        found = super().get_many(keys, version, **options)
        for key in keys:
            self._count_read(key, version, found.get(key, _MISSING))
        return found

    def get_or_set(self, key: Any, default: Any, timeout: Any = DEFAULT_TIMEOUT, version: Any = None) -> Any:
        value = self.get(key, _MISSING, version)
        if value is not _MISSING:
            return value
        try:
            value = default() if callable(default) else default
        except Exception:
            self._end_miss(key, version, "load", "loadError")
            raise
        if self.add(key, value, timeout, version):
            return value
        # Not through `self.get`, which would count a hit for every miss.
        return super().get(key, value, version)

    async def aget_or_set(self, *args: Any, **options: Any) -> Any:
        """Django's own reads the key again after a miss, which would count as a hit."""
        return await sync_to_async(self.get_or_set)(*args, **options)

    def add(self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: Any = None, **options: Any) -> Any:
        added = self._was_bumped(key, version) or super().add(key, value, timeout, version, **options)
        self._count_load(key, version, value, duplicate=added is False)
        return added

    def set(
        self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: Any = None, *args: Any, **options: Any
    ) -> Any:
        seconds = self.default_timeout if timeout is DEFAULT_TIMEOUT else timeout
        plain = not args and not options and (seconds is None or seconds >= 0.001)
        duplicate = False
        if self._was_bumped(key, version):
            super().delete(key, version)
            stored = False
        elif plain and self._name(key, version) in self._missed:
            # NX fails only if another caller has filled the key since our miss.
            stored = super().set(key, value, timeout, version, nx=True)
            duplicate = stored is False
            stored = super().set(key, value, timeout, version) if duplicate else stored
        else:
            stored = super().set(key, value, timeout, version, *args, **options)
        self._count_load(key, version, value, duplicate=duplicate)
        return stored

    def set_many(
        self, data: dict[Any, Any], timeout: Any = DEFAULT_TIMEOUT, version: Any = None, **options: Any
    ) -> Any:
        self._refresh_for_write(data, version)
        old = {key for key in data if self._is_outdated(key, version)}
        super().delete_many(old, version)
        result = super().set_many({key: data[key] for key in data if key not in old}, timeout, version, **options)
        for key, value in data.items():
            self._count_load(key, version, value, duplicate=False)
        return result

    def delete(self, key: Any, *args: Any, **options: Any) -> Any:
        self._refresh_versions([key])
        return super().delete(key, *args, **options)

    def delete_many(self, keys: Iterable[Any], *args: Any, **options: Any) -> Any:
        keys = list(keys)
        self._refresh_versions(keys)
        return super().delete_many(keys, *args, **options)

    def delete_pattern(self, pattern: Any, *args: Any, **options: Any) -> Any:
        self._refresh_versions([pattern])
        deleted = super().delete_pattern(pattern, *args, **options)
        if deleted is None or pattern.startswith("*") or self._kind(pattern) or (self._declared and not self._kinds):
            return deleted
        # `det*` has no kind, and is meant to match `detail:42` under its version too.
        return deleted + (super().delete_pattern(f"v[0-9]*:{pattern}", *args, **{**options, "itersize": 1000}) or 0)

    def lock(self, key: Any, version: Any = None, *args: Any, **options: Any) -> Any:
        """A lock keeps its name, or a bump would let a second holder in."""
        return super().lock(CacheKey(self._name(key, version)), version, *args, **options)

    def close(self, **options: Any) -> None:
        """Django calls this at the end of each request, when no more fills can follow."""
        while self._missed:
            self.reporter.give_up((id(self), self._missed.popitem()[0]))
        super().close(**options)

    def _primary(self) -> Any:
        if isinstance(self.client, ShardClient):
            return self.client.get_server(COUNTERS_KEY)
        return self.client.get_client(write=True)

    def _name(self, key: Any, version: Any) -> str:
        return str(self._plain_key(key, self.key_prefix, self.version if version is None else version))

    def _count_read(self, key: Any, version: Any, value: Any) -> None:
        # An app that reads its version key on every request would otherwise drown its real figures.
        if str(key).startswith("version:"):
            return
        name = self._name(key, version)
        namespace = _namer.namespace(name, self._name("", version))
        full_name = self._full_name(key, version)
        if value is not _MISSING:
            self.reporter.hit(namespace, full_name)
            if value is None:
                self.reporter.count(namespace, "negative")
            return self._end_miss(key, version)
        self.reporter.miss(namespace, full_name or None)
        self.reporter.await_fill(namespace, (id(self), name))
        self._missed[name] = full_name
        if len(self._missed) > _MAX_REMEMBERED:
            del self._missed[next(iter(self._missed))]

    def _count_load(self, key: Any, version: Any, value: Any, *, duplicate: bool) -> None:
        outcomes: dict[Counter, bool] = {"load": True, "absent": value is None, "duplicate": duplicate}
        self._end_miss(key, version, *(counter for counter, applies in outcomes.items() if applies))

    def _end_miss(self, key: Any, version: Any, *outcomes: Counter) -> None:
        name = self._name(key, version)
        self._missed.pop(name, None)
        self.reporter.end_wait((id(self), name), *outcomes)

    def _kind(self, key: Any) -> str | None:
        if self._declared:
            return next((kind for kind in self._kinds if str(key).startswith(f"{kind}:")), None)
        word = _FIRST_WORD.match(str(key))
        return word[1] if word and _is_cache(word[1]) else None

    def _version(self, kind: str, *, fresh: bool = False) -> int:
        try:
            return self.versions.current(kind, fresh=fresh)
        except RedisError as error:
            # In this form django-redis applies IGNORE_EXCEPTIONS to it.
            raise ConnectionInterrupted(connection=None) from error

    def _versioned_key(self, key: Any, prefix: str, version: Any) -> Any:
        kind = self._kind(key)
        if kind and ((current := self._version(kind)) > 1 or self._declared):
            key = f"v{current}:{key}"
        return self._plain_key(key, prefix, version)

    def _full_name(self, key: Any, version: Any) -> str:
        try:
            return str(self.make_key(key, version))
        except ConnectionInterrupted:
            return ""

    def _refresh_versions(self, keys: Iterable[Any]) -> None:
        """A write or a delete under the version of a moment ago would leave the current entry stale."""
        kinds = {kind for key in keys if (kind := self._kind(key))}
        for kind in kinds:
            cache.omit_exception(lambda backend, kind: backend._version(kind, fresh=True))(self, kind)

    def _refresh_for_write(self, keys: Iterable[Any], version: Any) -> None:
        """Unless it is declared, a fill goes by the version in memory: another read would add a hit to each miss."""
        self._refresh_versions(key for key in keys if self._declared or self._name(key, version) not in self._missed)

    def _is_outdated(self, key: Any, version: Any) -> bool:
        missed_as = self._missed.get(self._name(key, version))
        return missed_as is not None and missed_as != self._full_name(key, version)

    def _was_bumped(self, key: Any, version: Any) -> bool:
        """Whether a value may have been loaded before a bump, and so must not be stored after it."""
        self._refresh_for_write([key], version)
        return self._is_outdated(key, version)
