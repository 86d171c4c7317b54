"""Which workers are alive. Run as a program, it is a health check for those on this host.

RQ's own list would not do. A worker enters it only at its start, so a restart of Redis empties it
for good, and one that is killed stays in it for as long as its job was allowed to take.
"""

import socket
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from redis import Redis, RedisError

from litscreen.config import Config, variable
from screeners.errors import ScreeningError

RENEW_SECONDS = 2
LAPSE_SECONDS = 20
_PREFIX = "litscreen-worker:"


def connect(config: Config, **options: float) -> Redis:
    if not config.redis_url:
        raise ScreeningError(f"Workers need Redis. Set {variable('redis_url')}.")
    try:
        return Redis.from_url(config.redis_url, socket_connect_timeout=2, **options)
    except ValueError:
        raise ScreeningError(
            f"{variable('redis_url')} must look like redis://host:6379/0."
        ) from None


@contextmanager
def announcing(config: Config, queues: Sequence[str]) -> Iterator[None]:
    """From a thread, since one job can take hours."""
    redis, leaving = connect(config, socket_timeout=5), threading.Event()
    key = f"{_PREFIX}{socket.gethostname()}:{uuid.uuid4().hex}"

    def renew() -> None:
        while not leaving.is_set():
            with suppress(RedisError):
                redis.set(key, " ".join(queues), ex=LAPSE_SECONDS)
            leaving.wait(RENEW_SECONDS)
        with suppress(RedisError):
            redis.delete(key)

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join()


def served_queues(config: Config, host: str = "*") -> set[str]:
    with connect(config, socket_timeout=5, decode_responses=True) as redis:
        keys = redis.scan_iter(f"{_PREFIX}{host}:*", count=1000)
        return {queue for key in keys for queue in str(redis.get(key) or "").split()}


if __name__ == "__main__":
    sys.exit(not served_queues(Config.from_environment(), socket.gethostname()))
