"""A Django site's cache. Each line of input is one request, written as a Python expression."""

import json
import sys
import threading

import django
from django.conf import settings
from django.core.cache import cache
from django.core.signals import request_finished

settings.configure(
    CACHES={
        "default": {
            "BACKEND": "cachescope_client.django.RedisCache",
            "LOCATION": sys.argv[1],
            "KEY_PREFIX": "shop",
        }
    }
)
django.setup()


def stampede(key, callers):
    all_missed = threading.Barrier(callers)
    threads = [threading.Thread(target=lambda: cache.get_or_set(key, all_missed.wait)) for _ in range(callers)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


for line in sys.stdin:
    print(json.dumps(eval(line)), flush=True)
    request_finished.send(None)
