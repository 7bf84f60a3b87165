"""Cuts and stalls a link at random, while a user types and a program floods."""

import random
import time
from typing import NamedTuple

from harness.far import attach
from harness.waiting import wait_for, wait_until_equal

# It records and echoes its input. After a `+` it also floods, until a `-`.
_PROGRAM = """
import os, select, tty

tty.setraw(0)
os.write(1, b"\\033[?2004h")  # as a line editor does, so that its echo is predicted
record, floods, line = open("received", "wb", 0), False, 0
while True:
    if select.select([0], [], [], 0.002 if floods else None)[0]:
        data = os.read(0, 4096)
        record.write(data)
        floods = max(data.rfind(b"+"), -0.5 if floods else -2) > data.rfind(b"-")
        os.write(1, data.replace(b"\\r", b"\\r\\n"))
    for _ in range(40 if floods else 0):
        line += 1
        os.write(1, b"\\033[3%dmline %d\\033[m %s\\r\\n" % (line % 8, line, b"." * (line % 50)))
"""
QUICK = ("cut", "lost answers", "half open", "stall")
# These take as long as the heartbeats do to notice.
SLOW = ("silence", "long stall")


class Mishap(NamedTuple):
    """`noticed` is how long the client took to say so, if it had to find out by itself."""

    kind: str
    flooded: bool
    noticed: float | None
    healed: float


def cut_at_random(mux, far, near, count, kinds=QUICK, seed=1):
    """Yields a `Mishap` for each, once every key has arrived once and the screen is exact."""
    chance, typed = random.Random(seed), []
    mux.new("work", *mux.python(_PROGRAM))
    wait_for((mux.home / "received").exists, "the program to start")
    terminal = attach(near, mux, "work")

    def press(keys):
        typed.append(keys)
        terminal.type(keys)

    def type_for(seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            press(chance.choice("abcdefghij é漢\r"))
            time.sleep(chance.uniform(0, 0.02))

    def until_noticed():
        started, seen = time.monotonic(), len(terminal.raw)
        while b"reconnecting" not in terminal.raw[seen:]:
            assert time.monotonic() < started + 30, "the silence goes unnoticed"
            type_for(0.05)
        return time.monotonic() - started

    for turn in range(count):
        kind, flooded, noticed = chance.choice(kinds), turn % 2 == 1, None
        press("+" if flooded else "")
        type_for(chance.uniform(0, 0.1))
        if kind == "lost answers":
            far.network.lose_answers()
            type_for(chance.uniform(0, 0.1))
        notices = {"near_notices": kind != "silence", "far_notices": kind in QUICK[:2]}
        with far.network.stalled() if "stall" in kind else far.network.cut(**notices):
            noticed = until_noticed() if kind in SLOW else None
            type_for(chance.uniform(0, 0.3))
        restored = time.monotonic()
        type_for(chance.uniform(0, 0.1))
        press(f"-\r<{turn}>")
        terminal.expect_raw(f"<{turn}>".encode())
        healed = time.monotonic() - restored
        wait_until_equal(lambda: (mux.home / "received").read_bytes(), "".join(typed).encode())
        terminal.skip_to_last(30_000)
        wait_until_equal(lambda: terminal.text, lambda: mux.capture("work").rstrip("\n"))
        yield Mishap(kind, flooded, noticed, healed)
