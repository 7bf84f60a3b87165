"""The rows. To add one, write a function from a peer to a `Figure` and list it in `TABLE`."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from operator import sub
from pathlib import Path
from typing import NamedTuple

import processes
import workloads
from terminal import COLS, PATIENCE, ROWS, NoFigureError, screen_after, wait_for_all
from workloads import CHECKPOINTS, END, TAG

PROGRAM = str(Path(__file__).with_name("program.py"))
PAGER = str(Path(__file__).with_name("pager.py"))
PROMPT = b"PROMPT:"
SHELL = ["env", f"PS1={PROMPT.decode()}", "sh", "-i"]
ECHO = ["sh", "-c", "stty raw -echo; printf READY; exec cat"]
KEY = b"&"  # in no escape sequence, so only its echo holds it
HISTORY_CHECKED = 5000
LINK_RATE = 100_000
ROUND_TRIPS = 300
PAGES = 30
# About the rate at which a key repeats.
PAGE_SECONDS = 0.03


class Figure(NamedTuple):
    value: float
    shown: float | None = None  # the share of the lines or frames that the terminal was sent
    sent: int | None = None  # the bytes that the terminal was sent


def throughput(kind, peer, clients=1):
    workload = workloads.build(kind)
    terminals = [_start(peer, workload)]
    for _ in range(clients - 1):
        terminals.append(peer.attach("main"))
        terminals[-1].wait_for(b"READY")
    for terminal in terminals:
        terminal.settle(0.1 / clients)
    started = terminals[0].type(b"g")
    wait_for_all(terminals, END)
    for terminal in terminals:
        terminal.settle()
    if peer.multiplexes:
        _check_pane(peer, workload, kind)
    finished = max(terminal.time_of(workload.screen, END) for terminal in terminals)
    shown = min(map(workload.share_shown, terminals))
    return Figure(len(workload.output) / 1e6 / (finished - started), shown)


def split(peer):
    workload = workloads.build(workloads.plain)
    terminal = _start(peer, workload)
    peer.tile("main")
    terminal.settle(0.5)  # tmux puts off resizing a pane for a quarter of a second
    started = terminal.type(b"g")
    terminal.wait_for(END)
    terminal.settle()
    _check_pane(peer, workload, workloads.plain)
    cols, rows = _report(peer)["size"]
    if cols not in (COLS // 2 - 1, COLS // 2) or rows not in (ROWS // 2 - 1, ROWS // 2):
        raise NoFigureError("not tiled", f"the pane is {cols}x{rows}")
    finished = terminal.time_of(screen_after(workload.output, (cols, rows)), END)
    sent = sum(len(data) for arrived, data in terminal.received if arrived > started)
    return Figure(len(workload.output) / 1e6 / (finished - started), sent=sent)


def stalled(peer):
    workload = workloads.build(workloads.plain)
    terminal = _start(peer, workload)
    terminal.settle()
    started = terminal.type(b"g")
    finished = _report(peer)["finished"]
    terminal.wait_for(END)
    terminal.settle()
    _check_pane(peer, workload, workloads.plain)
    terminal.time_of(workload.screen, END)
    return Figure(len(workload.output) / 1e6 / (finished - started))


def echo(peer):
    return Figure(statistics.median(_echo_times(peer, 150)))


def echo_in_split(peer):
    return Figure(statistics.median(_echo_times(peer, 150, in_split=True)))


def echo_in_floating_pane(peer):
    """Over a screen full of coloured text. In tmux, that pane is a popup."""
    line = "".join(f"\x1b[3{at % 7 + 1}mword{at} " for at in range(COLS // 8))
    page = peer.file("page", f"{line}\n".encode() * ROWS + b"BENEATH")
    terminal = peer.create("main", ["sh", "-c", 'cat "$0"; exec cat', page])
    terminal.wait_for(b"BENEATH")
    peer.float("main", ECHO)
    terminal.wait_for(b"READY")
    return Figure(statistics.median(_times_of_keys(terminal, 150)))


def repaint(colour_of, peer):
    cols = COLS // 2 - 1
    pages = workloads.pages(colour_of, PAGES, cols)
    terminal = peer.create("main", [sys.executable, PAGER, peer.file("pages", b"\0".join(pages))])
    terminal.wait_for(b"READY")
    _halve(peer, terminal)
    typed = []
    for _ in pages:
        typed.append(terminal.type(KEY))
        terminal.wait_for(END)
        terminal.settle(PAGE_SECONDS)
    shown = terminal.times_of([screen_after(page, (cols, ROWS)) for page in pages], END)
    return Figure(statistics.median(map(sub, shown, typed)) * 1000)


def echo_beside_flood(peer):
    flood = peer.create("flood", ["yes", "FLOOD"])
    flood.wait_for(b"FLOOD")
    flood.hang_up()
    times = _echo_times(peer, 300)
    if "yes" not in processes.descendants().values():
        raise NoFigureError("yes ended")
    return Figure(statistics.quantiles(times, n=100)[98])


def interrupt(peer):
    terminal = peer.create("main", SHELL)
    terminal.wait_for(PROMPT)
    terminal.settle()
    terminal.type(b"yes\r")
    terminal.read_slowly(LINK_RATE, 1)
    if "yes" not in processes.descendants().values():
        raise NoFigureError("yes ended")
    typed = terminal.type(b"\x03")
    prompted = terminal.read_slowly(LINK_RATE, 5, PROMPT)
    if prompted is None:
        raise NoFigureError("over 5 s")
    return Figure((prompted - typed) * 1000)


def script(peer):
    terminal = peer.create("main", SHELL)
    terminal.wait_for(PROMPT)
    terminal.hang_up()
    with peer.script("main") as ask:
        started = time.monotonic()
        for number in range(ROUND_TRIPS):
            # The shell works the answer out, so the echo of the line cannot pass for it.
            answer = f"={number * 7}="
            if answer not in ask(f"echo =$(({number} * 7))=", answer):
                raise NoFigureError("wrong answer", f"{answer} is not on the screen")
        return Figure(ROUND_TRIPS / (time.monotonic() - started))


def memory(peer):
    workload = workloads.build(workloads.plain, 10_000)
    for number in range(20):
        _fill_and_leave(peer, f"s{number:02}", workload)
    time.sleep(2)
    running = processes.descendants()
    programs = [pid for pid, name in running.items() if name == "sleep"]
    if len(programs) != 20:
        raise NoFigureError("lost sessions")
    used = processes.memory(running.keys() - programs)
    peer.attach("s00").wait_for(END)  # zellij shows a history only to an attached client
    _check_history(peer, "s00", workload, 9000)
    return Figure(used / 1e6)


def list_sessions(peer):
    peer.create("main", SHELL).wait_for(PROMPT)

    def once():
        started = time.monotonic()
        if b"main" not in peer.list():
            raise NoFigureError("not listed")
        return time.monotonic() - started

    return _median_ms(once)


def attach(peer):
    workload = workloads.build(workloads.short, 5000)
    _fill_and_leave(peer, "main", workload)

    def once():
        time.sleep(0.05)  # for the last client to be gone
        terminal = peer.attach("main")
        terminal.wait_for(END)
        terminal.settle(0.05)
        terminal.hang_up()
        return terminal.time_of(workload.screen, END) - terminal.started

    return _median_ms(once)


def cold_start(peer):
    terminal = peer.create("main", SHELL)
    return Figure((terminal.wait_for(PROMPT) - terminal.started) * 1000)


def interpreter(peer):
    def once():
        started = time.monotonic()
        peer.run([peer.program, "-c", "pass"])
        return time.monotonic() - started

    return _median_ms(once)


def _median_ms(once):
    return Figure(statistics.median(once() for _ in range(5)) * 1000)


def _start(peer, workload):
    files = [peer.file("output", workload.output), str(peer.directory / "report")]
    terminal = peer.create("main", [sys.executable, PROGRAM, *files])
    terminal.wait_for(b"READY")
    return terminal


def _fill_and_leave(peer, session, workload):
    script = 'stty raw -echo; cat "$0"; exec sleep 600'
    terminal = peer.create(session, ["sh", "-c", script, peer.file("output", workload.output)])
    terminal.wait_for(END)
    terminal.hang_up()


def _report(peer):
    path = peer.directory / "report"
    deadline = time.monotonic() + PATIENCE
    while not path.exists():
        if time.monotonic() > deadline:
            raise NoFigureError(f"over {PATIENCE} s")
        time.sleep(0.02)
    report = json.loads(path.read_text())
    if report["blocked"]:
        raise NoFigureError("blocks")
    return report


def _check_pane(peer, workload, kind):
    if (answers := _report(peer)["answers"]) != CHECKPOINTS:
        raise NoFigureError("lost output", f"{answers} of {CHECKPOINTS} queries answered")
    if kind is not workloads.redraw:
        _check_history(peer, "main", workload, HISTORY_CHECKED)


def _check_history(peer, session, workload, lines):
    if TAG.findall(peer.history(session))[-lines:] != TAG.findall(workload.output)[-lines:]:
        raise NoFigureError("lost history")


def _halve(peer, terminal):
    peer.halve("main")
    terminal.wait_for("│".encode())
    terminal.settle(0.5)  # tmux puts off resizing a pane for a quarter of a second


def _echo_times(peer, keys, in_split=False):
    terminal = peer.create("main", ECHO)
    terminal.wait_for(b"READY")
    if in_split:
        _halve(peer, terminal)
    return _times_of_keys(terminal, keys)


def _times_of_keys(terminal, keys):
    terminal.settle()
    times = []
    for _ in range(keys):
        typed = terminal.type(KEY)
        times.append((terminal.wait_for(KEY) - typed) * 1000)
        terminal.settle(0.003)
    return times


class Row(NamedTuple):
    title: str
    unit: str
    measure: Callable
    bare: Callable | None  # what fills the bare PTY's column
    against: str = "tmux"


def _throughput_row(title, kind):
    measure = partial(throughput, kind)
    return Row(title, "MB/s", measure, measure)


TABLE = {
    "plain": _throughput_row("plain log", workloads.plain),
    "colour": _throughput_row("true colour on every word", workloads.colour),
    "unicode": _throughput_row("CJK, accents and emoji", workloads.unicode),
    "tabs": _throughput_row("tab-separated text", workloads.tabbed),
    "links": _throughput_row("hyperlinks on every line", workloads.linked),
    "emoji": _throughput_row("emoji on every line", workloads.emoji),
    "build": _throughput_row("a real build's output", workloads.built),
    "redraw": _throughput_row("cursor-addressed redraws", workloads.redraw),
    "split": Row("plain log in one of four panes", "MB/s", split, None),
    "stalled": Row("plain log, the only client stalled", "MB/s", stalled, stalled),
    "clients": Row(
        "plain log, 8 clients", "MB/s", partial(throughput, workloads.plain, clients=8), None
    ),
    "echo": Row("key to echo, median", "ms", echo, echo),
    "echo-split": Row("key to echo in a split", "ms", echo_in_split, None),
    "echo-float": Row("key to echo in a floating pane", "ms", echo_in_floating_pane, None),
    "page": Row(
        "key to a page of code in a split", "ms", partial(repaint, workloads.syntax_colour), None
    ),
    "page-colours": Row(
        "the same, with a colour for every word", "ms", partial(repaint, workloads.own_colour), None
    ),
    "echo-flood": Row("key to echo, 99th percentile, beside `yes`", "ms", echo_beside_flood, None),
    "interrupt": Row("Ctrl-C to the prompt under `yes`, 100 kB/s", "ms", interrupt, interrupt),
    "script": Row("a script's send, wait and capture", "round trips/s", script, None),
    "memory": Row("memory, 20 sessions of 10,000 lines", "MB", memory, None),
    "list": Row("list (bare: `python -c pass`)", "ms", list_sessions, interpreter, "bare PTY"),
    "attach": Row(
        "attach, 5,000 lines (bare: `python -c pass`)", "ms", attach, interpreter, "bare PTY"
    ),
    "cold": Row(
        "cold start to a prompt (bare: `python -c pass`)", "ms", cold_start, interpreter, "bare PTY"
    ),
}
