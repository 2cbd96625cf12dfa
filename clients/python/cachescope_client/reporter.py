"""Counts in memory, and sends from a background thread once a second."""

import atexit
import json
import logging
import os
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Hashable
from typing import Any, Literal

from .top_keys import TopKeys

Counter = Literal[
    "hit", "miss", "local", "stale", "negative", "load", "loadMs", "loadError", "absent", "duplicate", "filtered"
]

COUNTERS_KEY = "cachescope:counters"
TOP_KEYS_KEY = "cachescope:top-keys"
FLUSH_SECONDS = 1.0
TOP_KEYS_SECONDS = 1.9
CLOSE_SECONDS = 2.0
MAX_FIELDS = 20_000
FILL_SECONDS = 10.0
MAX_AWAITED = 10_000

logger = logging.getLogger("cachescope")


class _Process:
    """What must not cross a fork: a child would send its parent's counts again, and may inherit a held lock."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.counts: defaultdict[str, float] = defaultdict(float)
        self.awaited: dict[Hashable, tuple[str, float]] = {}
        self.top = TopKeys()
        self.top_since = time.monotonic()
        self.source = uuid.uuid4().hex[:8]
        self.closing = threading.Event()
        self.thread: threading.Thread | None = None
        self.failing = False


class Reporter:
    """Reports on a redis-py client. Safe to share between threads and across a fork. Counting never raises."""

    def __init__(self, redis: Any) -> None:
        self._redis = redis
        self._by_pid: dict[int, _Process] = {}
        atexit.register(self.close)

    def hit(self, namespace: str, key: str | None = None) -> None:
        """With `key`, the read also counts towards the top keys."""
        self._add(f"hit:{namespace}", 1, key)

    def miss(self, namespace: str, key: str | None = None) -> None:
        self._add(f"miss:{namespace}", 1, key)

    def count(self, namespace: str, counter: Counter, amount: float = 1) -> None:
        if 0 < amount < 2**53:
            self._add(f"{counter}:{namespace}", amount)

    def await_fill(self, namespace: str, token: Hashable) -> None:
        """Notes a miss. Unless `end_wait` follows within ten seconds, it counts as a load that found nothing."""
        process = self._running()
        with process.lock:
            process.awaited.setdefault(token, (namespace, time.monotonic()))
            if len(process.awaited) > MAX_AWAITED:
                self.give_up(next(iter(process.awaited)))

    def end_wait(self, token: Hashable, *outcomes: Counter) -> None:
        """With outcomes, counts them and the time since the miss. With none, another caller filled the key."""
        process = self._process()
        with process.lock:
            awaited = process.awaited.pop(token, None)
        if awaited and outcomes:
            namespace, since = awaited
            self.count(namespace, "loadMs", (time.monotonic() - since) * 1000)
            for counter in outcomes:
                self.count(namespace, counter)

    def give_up(self, token: Hashable) -> None:
        """Counts an awaited miss as a load that found nothing, in a time that we do not know."""
        process = self._process()
        with process.lock:
            awaited = process.awaited.pop(token, None)
        if awaited:
            self.count(awaited[0], "load")
            self.count(awaited[0], "absent")

    def flush(self) -> None:
        """Sends what has been counted. A failure is logged, once until Redis recovers."""
        process = self._process()
        with process.lock:
            amounts = {field: int(amount) for field, amount in process.counts.items() if amount >= 1}
            for field, amount in amounts.items():
                process.counts[field] -= amount
            top = self._take_top_keys(process)
        if not amounts and not top:
            return
        try:
            self._send(amounts, top)
            process.failing = False
        except Exception as error:
            if not process.failing:
                logger.warning("Cache counters were not sent: %s", error)
            process.failing = True

    def close(self) -> None:
        """Sends the last counters, giving a silent Redis two seconds. Runs by itself at exit."""
        process = self._process()
        process.closing.set()
        if process.thread:
            process.thread.join(CLOSE_SECONDS)

    def _take_top_keys(self, process: _Process) -> dict[str, str | int] | None:
        """An entry for the stream, about every two seconds."""
        seconds = time.monotonic() - process.top_since
        if seconds < TOP_KEYS_SECONDS:
            return None
        keys = process.top.hottest()
        process.top, process.top_since = TopKeys(), time.monotonic()
        return {"source": process.source, "ms": round(seconds * 1000), "keys": json.dumps(keys)} if keys else None

    def _send(self, amounts: dict[str, int], top: dict[str, str | int] | None) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        for field, amount in amounts.items():
            pipeline.hincrby(COUNTERS_KEY, field.encode(errors="replace"), amount)
        if top:
            pipeline.xadd(TOP_KEYS_KEY, top, maxlen=300, approximate=False)
            pipeline.expire(TOP_KEYS_KEY, 60)
        # What Redis refused is kept. After a lost connection it may have been applied, so it is dropped.
        replies = pipeline.execute(raise_on_error=False)[: len(amounts)]
        refused = {field: reply for field, reply in zip(amounts, replies, strict=True) if isinstance(reply, Exception)}
        for field in refused:
            self._add(field, amounts[field])
        if refused:
            raise next(iter(refused.values()))

    def _add(self, field: str, amount: float, key: str | None = None) -> None:
        process = self._running()
        with process.lock:
            if field in process.counts or len(process.counts) < MAX_FIELDS:
                process.counts[field] += amount
            if isinstance(key, str):
                process.top.add(key)

    def _process(self) -> _Process:
        # By pid and not by a fork hook, which servers that fork from C do not run.
        pid = os.getpid()
        return self._by_pid.get(pid) or self._by_pid.setdefault(pid, _Process())

    def _running(self) -> _Process:
        process = self._process()
        if process.thread is None:
            with process.lock:
                if process.thread is None:
                    thread = threading.Thread(target=self._run, args=(process,), name="cachescope", daemon=True)
                    try:
                        thread.start()
                        process.thread = thread
                    except RuntimeError:
                        logger.debug("No thread for cache counters yet", exc_info=True)
        return process

    def _run(self, process: _Process) -> None:
        closing = False
        while not closing:
            closing = process.closing.wait(FLUSH_SECONDS)
            overdue = time.monotonic() - (0 if closing else FILL_SECONDS)
            with process.lock:
                for token in [token for token, (_, since) in process.awaited.items() if since <= overdue]:
                    self.give_up(token)
            self.flush()
