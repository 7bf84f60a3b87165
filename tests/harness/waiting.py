"""Waits for conditions, and shows what was on the screens when one never holds."""

import time

TIMEOUT = 20
# Every open terminal. Each has a `describe()`.
screens = []


def is_hopeless():
    """`missing.py` replaces this, to end a wait for a program that is not installed."""
    return False


def wait_for(condition, what="the condition", timeout=TIMEOUT):
    """Return the first true result of `condition()`. `what` is text, or a function giving it."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (result := condition()):
        if time.monotonic() > deadline or is_hopeless():
            heading = f"waited {timeout} s for {what() if callable(what) else what}"
            raise AssertionError("\n".join([heading, *(each.describe() for each in screens)]))
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return result


def wait_until_equal(observe, expected, timeout=TIMEOUT):
    """Wait until `observe()` gives `expected`, which may be a function too."""
    __tracebackhide__ = True
    wanted = expected if callable(expected) else lambda: expected
    wait_for(lambda: observe() == wanted(), lambda: f"{wanted()!r}\nbut saw {observe()!r}", timeout)


def framed(title, lines):
    return "\n".join([f"┌─ {title}", *(f"│{line}" for line in lines), "└─"])
