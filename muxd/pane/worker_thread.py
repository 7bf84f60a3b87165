"""Lends a screen's engine to a thread for one long call, such as a reflow or a snapshot.

The engine is not thread-safe, so whoever touches the screen meanwhile blocks until it is back.
That is always right but holds up the server, so those who can wait call `until_free` first.

Threads count against the user's limit on processes, which any pane can use up. With none to be had,
the server does the work itself.
"""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import trio

from muxd.screen.screen import Screen
from muxd.screen.steps import Lending, Loan, T


def lend(engine: Lending, work: Callable[[], None], then: Callable[[], None]) -> None:
    """`then` runs in the server's own thread, before anyone else sees the screen."""
    engine.reclaim()
    done, back = threading.Event(), trio.Event()
    token = trio.lowlevel.current_trio_token()
    outcomes: list[Callable[[], None]] = []

    def end() -> None:
        if not back.is_set():
            done.wait()
            engine.loan = None
            back.set()
            outcomes[0]()
            then()
            engine.on_return()

    def deliver(outcome: Any) -> None:
        outcomes.append(outcome.unwrap)
        done.set()
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(end)

    engine.loan = Loan(end, back.wait)
    try:
        trio.lowlevel.start_thread_soon(work, deliver)
    except RuntimeError:
        engine.loan = None
        work()
        then()


def resize_screen(screen: Screen, cols: int, rows: int) -> None:
    """At once, unless the reflow is slow enough to need a thread."""
    if screen.is_slow_to_resize(cols):
        lend(screen.lending, *screen.resizing(cols, rows))
    else:
        screen.resize(cols, rows)


async def borrow(engine: Lending, work: Callable[[], None]) -> None:
    """Lends the engine and waits for it. A failure is the caller's, and not the server's end."""
    failures: list[Exception] = []

    def attempt() -> None:
        try:
            work()
        except Exception as error:
            failures.append(error)

    lend(engine, attempt, lambda: None)
    await _until_free(engine)
    if failures:
        raise failures.pop()


async def in_thread(work: Callable[[], T], may_abandon: bool = False) -> T:
    """For work that touches no screen. With `may_abandon`, a cancellation does not wait."""
    began = False

    def begin() -> T:
        nonlocal began
        began = True
        return work()

    try:
        return await trio.to_thread.run_sync(begin, abandon_on_cancel=may_abandon)
    except RuntimeError:
        if began:
            raise
    return work()


async def until_free(screen: Screen) -> None:
    """Waits until no thread has the screen's engine."""
    await _until_free(screen.lending)


async def until_all_free(screens: Callable[[], Iterable[Screen]]) -> None:
    """Waits until none of the screens is on loan. Which screens those are may change meanwhile."""
    while lent := [screen for screen in screens() if screen.is_lent]:
        await until_free(lent[0])


async def _until_free(engine: Lending) -> None:
    while engine.loan:
        await engine.loan.over()
