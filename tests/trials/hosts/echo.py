"""Types into real programs over a slow link, through muxd, mosh and tmux, and judges the echo.

The same keys first go to the program on a bare PTY. That gives the truth after each key: the text
before the cursor. A key is *shown* if the terminal has that within 10 ms. A *wrong guess* is any
other text there, lasting 20 ms, that the bare PTY never had.
"""

import argparse
import heapq
import random
import re
import select
import shlex
import socket
import subprocess
import sys
import threading
import time
from bisect import bisect_right
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from harness import MUXCTL, Mux, wait_for
from harness.far import far_host
from harness.recording import RecordingTerminal
from harness.shells import write_rc

SHOWN_SECONDS, VISIBLE_SECONDS, LEAST_SHARE = 0.01, 0.02, 0.85
LEFT, RIGHT, BACKSPACE, ESCAPE = "\x1b[D", "\x1b[C", "\x7f", "\x1b"
SUGGESTIONS = "/usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh"
WORDS = re.findall(
    r"\w+", "build cache deploy error files index logs merge notes query release server test users"
)
COMMANDS = ["echo {} {}", "ls", "test -d {}/{} || echo none", "cd .", "printf '%s' {} | wc -c"]
STATEMENTS = ["{} = '{}'.upper()", "len('{} {}')", "import os", "sorted(['{}', '{}'])", "2 ** 10"]
PROSE = ["the {} and the {} are done", "- {}", "    return {}({})", "see {} for more on {}."]
PROGRAMS = {
    "bash": (["bash"], COMMANDS),
    "zsh with suggestions": (["zsh"], COMMANDS),
    "Python's REPL": ([sys.executable, "-q"], STATEMENTS),
    "vim": (["vim", "-n", "-u", "DEFAULTS", "-i", "NONE", "-c", "set noruler noshowcmd"], PROSE),
}
PEERS = ("muxd", "muxd in a split", "mosh", "tmux")


class Press(NamedTuple):
    key: str
    pause: float
    # A command of vi's normal mode has no echo to predict.
    prints: bool = False


def script(program, lines, seed, thinking=0.5):
    """About 80 words a minute, with typos, edits inside a line, and `thinking` after it."""
    chance, presses = random.Random(seed), []

    def press(key, prints=False, pause=0.0):
        presses.append(Press(key, pause + max(chance.lognormvariate(-2, 0.35), 0.06), prints))

    if program == "vim":
        press("i")
    for number in range(lines):
        line = chance.choice(PROGRAMS[program][1]).format(*chance.sample(WORDS, 2))
        for at, character in enumerate(line):
            if chance.random() < 0.04:
                press(chance.choice("qzjk"), prints=True, pause=0.15)
                press(BACKSPACE)
            press(character, prints=True)
            if at == len(line) - 1 > 6 and chance.random() < 0.25:
                for key in (LEFT, LEFT, LEFT, BACKSPACE, line[-4], RIGHT, RIGHT, RIGHT):
                    press(key, prints=key == line[-4])
        if program == "vim" and number % 4 == 3:
            press(ESCAPE, pause=0.3)
            press("o", pause=0.2)
        else:
            press("\r", pause=thinking * chance.uniform(0.4, 1.6))
    return presses


def delayed_datagrams(stack, port, delay):
    """Returns a port on loopback that passes datagrams on to this one, and back, late."""
    near, far = (stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(2))
    near.bind(("127.0.0.1", 0))
    far.connect(("127.0.0.1", port))

    def relay():
        queue, client = [], None
        while near.fileno() >= 0:
            with suppress(OSError, ValueError):
                wait = max(queue[0][0] - time.monotonic(), 0) if queue else 0.1
                for end in select.select([near, far], [], [], wait)[0]:
                    data, sender = end.recvfrom(1 << 16)
                    client = sender if end is near else client
                    heapq.heappush(queue, (time.monotonic() + delay, end is near, data))
                while queue and queue[0][0] <= time.monotonic():
                    _, is_outward, data = heapq.heappop(queue)
                    far.send(data) if is_outward else near.sendto(data, client)

    threading.Thread(target=relay, daemon=True).start()
    return near.getsockname()[1]


def connect(stack, peer, argv, delay):
    """A terminal on which the user sees that program."""
    mux, near = stack.enter_context(Mux()), stack.enter_context(Mux())
    write_rc(mux, "bash")
    write_rc(mux, "zsh", f"source {SUGGESTIONS}")
    env, cols = near.env, 80
    if peer == "bare":
        words, env = argv, mux.env
    elif peer == "mosh":
        server = ["mosh-server", "new", "-i", "127.0.0.1", "-c", "256", "--"]
        server += ["sh", "-c", 'clear; exec "$@"', "sh", *argv]  # it prints a greeting first
        said = mux.spawn(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
        port, key = next(line for line in said if b"CONNECT" in line).decode().split()[2:]
        words = ["mosh-client", "127.0.0.1", str(delayed_datagrams(stack, int(port), delay))]
        env = env | {"MOSH_KEY": key}
    else:
        far = stack.enter_context(far_host(mux))
        far.reach_from(near)
        far.network.delay = delay
        if peer == "tmux":
            tmux = ["tmux", "-u", "-S", str(mux.directory / "tmux"), "-f", "/dev/null"]
            mux.spawn([*tmux, "new", "-d", *argv, ";", "set", "status", "off"]).wait()
            words = [*far.ssh, "-t", "far", shlex.join([*tmux, "attach"])]
        else:
            cols = 161 if "split" in peer else 80
            mux.configure('status = "off"\npane_border_status = "off"')
            mux.new("main", *argv, size=f"{cols}x24")
            if "split" in peer:
                mux.run("split", "main", "--right", "-d", "--", "cat")
            words = [MUXCTL, "-H", "far", "attach"]
    return stack.enter_context(RecordingTerminal(words, env=env, cwd=mux.home, cols=cols))


def session(peer, program, presses, round_trip):
    """When each key was pressed, the terminal's history, and its last screen."""
    with ExitStack() as stack:
        terminal = connect(stack, peer, PROGRAMS[program][0], round_trip / 2)
        wait_for(lambda: re.search("[>~]", terminal.text), "the program")
        time.sleep(3)
        times = []
        for press in presses:
            is_application = 1 in terminal.screen.private_modes
            times.append(time.monotonic())
            terminal.type(press.key.replace("\x1b[", "\x1bO") if is_application else press.key)
            time.sleep(press.pause)
        time.sleep(1 + round_trip)
        rows = [row[:80].rstrip() for row in terminal.lines]
        return times, list(terminal.history()), (rows, terminal.cursor)


def text_at(history, when):
    return history[bisect_right(history, when, key=lambda each: each[0]) - 1][1]


def judge(presses, truth, run):
    """The keys that were shown, the printable ones among them, and the wrong guesses."""
    (true_times, true_history, _), (times, history, _) = truth, run
    ends = [*true_times[1:], float("inf")]
    shown = [
        text_at(history, at + SHOWN_SECONDS) == text_at(true_history, end) != text_at(history, at)
        for at, end in zip(times, ends, strict=True)
    ]
    real = {None, "", *(text for _, text in true_history)}
    typing = [each for each in history if each[0] > times[0]]
    lasting = (text for (at, text), (end, _) in pairwise(typing) if end - at > VISIBLE_SECONDS)
    wrong = {text for text in lasting if text not in real}
    printed = [is_shown for is_shown, press in zip(shown, presses, strict=True) if press.prints]
    return sum(shown), sum(printed) / len(printed), wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=16)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--round-trip", type=float, default=0.2)
    parser.add_argument("--thinking", type=float, default=0.5, help="seconds after a line")
    given = parser.parse_args()
    failed = False
    print("| program | through | keys shown | printable shown | wrong guesses | last screen |")
    print("|---" * 6 + "|")
    for program in PROGRAMS:
        presses = script(program, given.lines, given.seed, given.thinking)
        with ProcessPoolExecutor(len(PEERS) + 1) as pool:
            truth, *runs = (
                each.result()
                for each in [
                    pool.submit(session, peer, program, presses, given.round_trip)
                    for peer in ("bare", *PEERS)
                ]
            )
        found = {peer: judge(presses, truth, run) for peer, run in zip(PEERS, runs, strict=True)}
        for peer, run in zip(PEERS, runs, strict=True):
            (shown, share, wrong), is_exact = found[peer], run[2] == truth[2]
            cells = [f"{shown} of {len(presses)}", f"{share:.0%}", len(wrong)]
            print(f"| {program}", peer, *cells, "exact |" if is_exact else "differs |", sep=" | ")
            is_ahead = shown > found["mosh"][0] and len(wrong) <= len(found["mosh"][2])
            if peer.startswith("muxd") and not (is_ahead and is_exact and share >= LEAST_SHARE):
                print(f"this falls short; its wrong guesses: {wrong}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
