"""Makes a request wait until its answer differs from the one that its caller has."""

import json
import time
import zlib
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import trio

from muxd.model.events import SessionChanged
from muxd.model.registry import Registry
from muxd.pane.events import StateChanged
from muxd.pane.pane import Follower, Pane

T = TypeVar("T")

# Looking for changes takes this share of the server's time at most, for each caller.
_SHARE_OF_TIME = 0.1


class _News(Follower):
    """Hears of anything that a pane's row or its text could show."""

    def __init__(self) -> None:
        self.came = trio.Event()

    def output_shown(self, pane: object) -> None:
        self.came.set()

    output_ended = input_queued = output_shown


def as_json(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return f"{text}\n".encode(errors="replace")


def mark_of(value: object) -> str:
    return f"{zlib.crc32(as_json(value)):08x}"


async def when_different(
    registry: Registry,
    panes: Callable[[], Iterable[Pane]],
    look: Callable[[], Awaitable[T]],
    after: str | None,
    least_seconds: float,
) -> tuple[T, str]:
    """What `look` gives, and its mark, once that is not `after`. It looks no more often than so."""
    while True:
        started = time.monotonic()
        with _listening(registry, panes()) as news:
            seen = await look()
            mark, cost = mark_of(seen), time.monotonic() - started
            due = started + max(least_seconds, cost / _SHARE_OF_TIME)
            if mark != after:
                return seen, mark
            await news.came.wait()
        await trio.sleep(max(due - time.monotonic(), 0))


@contextmanager
def _listening(registry: Registry, panes: Iterable[Pane]) -> Iterator[_News]:
    news = _News()
    with ExitStack() as stack:
        for kind in (SessionChanged, StateChanged):
            stack.enter_context(registry.events.subscribed(kind, news.output_shown))
        for pane in panes:
            pane.follow(news)
            stack.callback(pane.unfollow, news)
        yield news
