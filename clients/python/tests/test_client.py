"""Needs an empty Redis at REDIS_URL."""

import asyncio
import json
import os
import threading
import time
import unittest

import django
import redis
from django.conf import settings
from django.core.cache import cache, caches
from django.core.signals import request_finished

from cachescope_client import Reporter, Versions
from cachescope_client.names import Namer
from cachescope_client.versions import OfferedVersions

URL = os.environ["REDIS_URL"]
BACKEND = {"BACKEND": "cachescope_client.django.RedisCache", "LOCATION": URL, "KEY_PREFIX": "shop"}
settings.configure(
    CACHES={
        "default": {**BACKEND, "OPTIONS": {"VERSIONED": ["list"]}},
        "undeclared": {**BACKEND, "KEY_PREFIX": "site"},
        "unversioned": {**BACKEND, "KEY_PREFIX": "fixed", "OPTIONS": {"VERSIONED": []}},
        "sharded": {**BACKEND, "LOCATION": [URL], "OPTIONS": {"CLIENT_CLASS": "django_redis.client.ShardClient"}},
        "down": {
            **BACKEND,
            "LOCATION": "unix:///nonexistent/redis.sock",
            "OPTIONS": {"VERSIONED": ["list"], "IGNORE_EXCEPTIONS": True},
        },
    }
)
django.setup()
server = redis.Redis.from_url(URL, decode_responses=True)


def counters(namespace):
    fields = ((*field.partition(":"), value) for field, value in server.hgetall("cachescope:counters").items())
    return {counter: int(value) for counter, _, name, value in fields if name == namespace and counter != "loadMs"}


def in_another_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


class Case(unittest.TestCase):
    def assert_soon(self, read, expected):
        deadline = time.monotonic() + 30
        while read() != expected and time.monotonic() < deadline:
            cache.reporter.flush()
            time.sleep(0.01)
        self.assertEqual(read(), expected)

    def assert_counts(self, namespace, **expected):
        self.assert_soon(lambda: counters(namespace), expected)


class ReporterTest(Case):
    def test_forked_workers_send_their_own_counts_and_not_the_parents(self):
        reporter = Reporter(server)
        reporter.hit("forked")
        children = []
        for _ in range(3):
            if (pid := os.fork()) == 0:
                reporter.miss("forked")
                reporter.close()
                os._exit(0)
            children.append(pid)
        for pid in children:
            os.waitpid(pid, 0)
        self.assert_counts("forked", hit=1, miss=3)

    def test_threads_lose_no_count(self):
        reporter = Reporter(server)
        threads = [threading.Thread(target=lambda: [reporter.hit("threads") for _ in range(5000)]) for _ in range(4)]
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads):
            reporter.flush()
        reporter.close()
        self.assert_counts("threads", hit=20_000)

    def test_counts_that_a_full_server_refuses_are_sent_later(self):
        reporter = Reporter(server)
        with self.assertLogs("cachescope", "WARNING"):
            server.config_set("maxmemory", 1)
            reporter.hit("full")
            reporter.flush()
            server.config_set("maxmemory", 0)
        self.assert_counts("full", hit=1)

    def test_top_keys_are_sent_without_sessions(self):
        def reported():
            for key in ("top:1", "top:1", "top:1", "session:4f9a", "session:4f9a", "session:4f9a"):
                cache.get(key)
            entries = [json.loads(fields["keys"]) for _, fields in server.xrange("cachescope:top-keys")]
            return {key for entry in entries for key, _ in entry if "top:" in key or "session" in key}

        self.assert_soon(reported, {"shop:1:top:1"})


class VersionsTest(Case):
    def test_a_lost_version_key_does_not_bring_an_old_version_back(self):
        server.set("app:version:detail", 1)
        versions = Versions(server, "app")
        self.assertEqual(versions.key("detail", 42), "app:v1:detail:42")
        self.assertEqual(versions.bump("detail"), 2)
        server.set("app:version:detail", 1)
        repaired = versions.current("detail", fresh=True)
        self.assertGreater(repaired, 2)
        server.delete("app:version:detail")
        self.assertGreater(versions.current("detail", fresh=True), repaired)

    def test_a_version_key_that_is_not_a_number_is_left_alone(self):
        server.set("app:version:odd", "pickle")
        self.assertRaises(redis.ResponseError, Versions(server, "app:").bump, "odd")
        self.assertEqual(server.get("app:version:odd"), "pickle")


class BackendTest(Case):
    def test_keys_and_values_are_those_of_django_redis(self):
        for value in (0, "", False, None):
            self.assertIs(cache.set("value:1", value), True)
            self.assertEqual(cache.get("value:1", "default"), value)
        self.assertTrue(server.exists("shop:1:value:1"))
        self.assertFalse(cache.set("value:1", 1, nx=True))
        self.assertEqual(cache.get("value:1", "default", version=2), "default")
        self.assert_counts("shop:1:value", hit=4, negative=1)

    def test_get_or_set_counts_one_read_and_its_load(self):
        self.assertEqual([cache.get_or_set("once:1", lambda: "book") for _ in range(2)], ["book", "book"])
        self.assertRaises(ZeroDivisionError, cache.get_or_set, "once:2", lambda: 1 / 0)
        self.assertEqual(asyncio.run(cache.aget_or_set("once:3", "book")), "book")
        self.assert_counts("shop:1:once", hit=1, miss=3, load=3, loadError=1)

    def test_many_keys_are_counted_one_by_one(self):
        cache.set("many:1", 1)
        self.assertEqual(cache.get_many(key for key in ("many:1", "many:2", "many:3")), {"many:1": 1})
        cache.set_many({"many:2": 2})
        request_finished.send(None)
        self.assert_counts("shop:1:many", hit=1, miss=2, load=2, absent=1)

    def test_a_fill_that_comes_second_is_a_duplicate_and_still_stored(self):
        cache.get("twice:1")
        in_another_thread(lambda: cache.get_or_set("twice:1", "first"))
        cache.set("twice:1", "second")
        self.assertEqual(cache.get("twice:1"), "second")
        self.assert_counts("shop:1:twice", hit=1, miss=2, load=2, duplicate=1)

    def test_waiting_for_another_callers_fill_is_no_load(self):
        cache.get("waited:1")
        in_another_thread(lambda: cache.set("waited:1", "book"))
        cache.get("waited:1")
        request_finished.send(None)
        self.assert_counts("shop:1:waited", hit=1, miss=1)

    def test_a_load_that_began_before_a_bump_is_not_stored_after_it(self):
        for store in (cache.set, cache.add, lambda key, value: cache.set_many({key: value})):
            self.assertIsNone(cache.get("list:1"))
            server.incr("shop:1:version:list")
            store("list:1", "old")
            self.assertIsNone(cache.get("list:1"))

    def test_deletes_find_the_current_version(self):
        cache.set("list:2", "old")
        key = f"shop:1:v{server.incr('shop:1:version:list')}:list:2"
        for delete in (lambda: cache.delete("list:2"), lambda: cache.delete_pattern("list:*")):
            server.set(key, 1)
            delete()
            self.assertFalse(server.exists(key))

    def test_a_sharded_cache_reports_too(self):
        sharded = caches["sharded"]
        sharded.get_or_set("sharded:1", "book")
        self.assertEqual(sharded.get_many(["sharded:1"]), {"sharded:1": "book"})
        self.assert_counts("shop:1:sharded", hit=1, miss=1, load=1)

    def test_an_outage_is_ignored_where_the_settings_say_so(self):
        down = caches["down"]
        with self.assertLogs("cachescope", "WARNING"):
            self.assertEqual(down.get_or_set("list:1", "loaded"), "loaded")
            down.set_many({"list:1": 1})
            down.delete("list:1")
            down.reporter.flush()


class UndeclaredTest(Case):
    """With no VERSIONED in the settings."""

    site = caches["undeclared"]

    def test_keys_keep_their_names_until_a_bump(self):
        self.site.set("book:1", "old")
        self.assertEqual(server.mget("site:1:version:book", "site:1:v1:book:1"), ["1", None])
        self.assertTrue(server.exists("site:1:book:1"))
        server.incr("site:1:version:book")
        self.assert_soon(lambda: self.site.get("book:1"), None)
        self.site.set("book:1", "new")
        self.assertTrue(server.exists("site:1:v2:book:1"))

    def test_a_lost_version_key_does_not_bring_the_plain_names_back(self):
        self.site.set("lost:1", "old")
        self.site.versions.bump("lost")
        server.delete("site:1:version:lost")
        self.assertGreater(self.site.versions.current("lost", fresh=True), 2)
        self.assertIsNone(self.site.get("lost:1"))

    def test_deletes_by_key_and_by_pattern_find_bumped_entries(self):
        site = self.site
        site.set("gone:1", 1)
        for delete, what in ((site.delete, "gone:1"), (site.delete_pattern, "gone:*"), (site.delete_pattern, "go*")):
            key = f"site:1:v{server.incr('site:1:version:gone')}:gone:1"
            server.set(key, 1)
            delete(what)
            self.assertFalse(server.exists(key))

    def test_sessions_locks_and_other_data_are_left_alone(self):
        self.site.set("version:release", "1.4")
        server.hset("site:1:version:hash", "field", 1)
        server.set("site:1:version:order", 5)
        keys = ["session:a", "lock:a", "rl:a", "v3:own:1", "release:1", "hash:1"]
        self.site.set_many(dict.fromkeys(keys, 1))
        self.assertEqual(server.exists(*(f"site:1:{key}" for key in keys)), len(keys))
        self.assertEqual(server.exists(*(f"site:1:version:{kind}" for kind in ("session", "lock", "rl", "v3"))), 0)
        self.assertEqual(self.site.get("version:release"), "1.4")
        self.assertEqual(str(self.site.lock("order:1").name), "site:1:order:1")

    def test_ids_in_first_place_get_few_version_keys(self):
        versions = OfferedVersions(server, "many")
        for n in range(300):
            versions.current(f"user{n}")
        self.assertEqual(len(server.keys("many:version:*")), 200)

    def test_a_full_server_still_serves_reads(self):
        server.set("site:1:full:1", 7)
        server.config_set("maxmemory", 1)
        self.addCleanup(server.config_set, "maxmemory", 0)
        self.assertEqual(self.site.get("full:1"), 7)

    def test_an_empty_list_turns_versions_off(self):
        caches["unversioned"].set("book:1", 1)
        self.assertEqual(server.keys("fixed:*"), ["fixed:1:book:1"])


class NamesTest(unittest.TestCase):
    def test_no_id_or_session_reaches_a_name(self):
        names = {
            "v3:detail:42": "detail",
            "user:42:profile": "user:*:profile",
            "search:war and peace": "search",
            "mail:ann@example.com:inbox": "mail:*:inbox",
            "book7": "book",
            "homepage": "homepage",
            "django.contrib.sessions.cacheabcdefghijklmnop": "django.contrib.sessions",
            f"template.cache.sidebar.{'ab' * 16}": "template.cache.sidebar",
        }
        for key, name in names.items():
            self.assertEqual(Namer().namespace(f":1:{key}", ":1:"), f":1:{name}")

    def test_many_words_at_one_place_are_ids(self):
        namer = Namer()
        names = {namer.namespace(f"cart:{chr(0x4E00 + n)}:line:1", "") for n in range(5000)}
        self.assertIn("cart:*:line", names)
        self.assertLess(len(names), 40)
