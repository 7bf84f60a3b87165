"""Lends a terminal to a thread for one long engine call, such as a reflow or a snapshot.

The engine is not thread-safe, so whoever touches the terminal meanwhile blocks until it is back.
That is always right but holds up the server, so those who can wait call `returned` first.

Threads count against the user's limit on processes, which any pane can use up. With none to be had,
the server does the work itself.
"""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import trio

from muxd.screen.engine import Loan, Terminal

T = TypeVar("T")


def lend(terminal: Terminal, work: Callable[[], None], then: Callable[[], None]) -> None:
    """`then` runs in the server's own thread, before anyone else sees the terminal."""
    terminal.reclaim()
    done, back = threading.Event(), trio.Event()
    token = trio.lowlevel.current_trio_token()
    outcomes: list[Callable[[], None]] = []

    def end() -> None:
        if not back.is_set():
            done.wait()
            terminal.loan = None
            back.set()
            outcomes[0]()
            then()
            terminal.on_return()

    def deliver(outcome: Any) -> None:
        outcomes.append(outcome.unwrap)
        done.set()
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(end)

    terminal.loan = Loan(end, back.wait)
    try:
        trio.lowlevel.start_thread_soon(work, deliver)
    except RuntimeError:
        terminal.loan = None
        work()
        then()


async def borrow(terminal: Terminal, work: Callable[[], None]) -> None:
    """Lends the terminal and waits for it. A failure is the caller's, and not the server's end."""
    failures: list[Exception] = []

    def attempt() -> None:
        try:
            work()
        except Exception as error:
            failures.append(error)

    lend(terminal, attempt, lambda: None)
    await returned(terminal)
    if failures:
        raise failures.pop()


async def in_thread(work: Callable[[], T]) -> T:
    """For work that touches no terminal."""
    began = False

    def begin() -> T:
        nonlocal began
        began = True
        return work()

    try:
        return await trio.to_thread.run_sync(begin)
    except RuntimeError:
        if began:
            raise
    return work()


async def returned(terminal: Terminal) -> None:
    while terminal.loan:
        await terminal.loan.over()


async def all_returned(terminals: Callable[[], Iterable[Terminal]]) -> None:
    """Until none of them is on loan. Which terminals those are may change meanwhile."""
    while lent := [terminal for terminal in terminals() if terminal.loan]:
        await returned(lent[0])
