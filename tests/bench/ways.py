"""The ways to give a server a piece of work. A call returns the seconds that it took."""

import json
import os
import select
import shlex
import subprocess
import time
from typing import NamedTuple

from terminal import PATIENCE, NoFigureError, Terminal

from muxctl import Client
from muxproto.commands.parsing import parse_line

# A key's work is over when the terminal has been sent nothing for this long.
QUIET_SECONDS = 0.06


class Work(NamedTuple):
    """One piece of work in each language that has it. `before` and `after` are tmux's, untimed."""

    title: str
    tmux: str = ""
    muxctl: str = ""
    mcp: tuple[str, dict] | None = None
    keys: bytes = b""
    before: str = ""
    after: str = ""
    is_far_too: bool = False


class Command:
    """A process for each piece of work. `line` gives its words, or nothing."""

    def __init__(self, argv, env, line):
        self._argv, self._env, self._line = argv, env, line

    def takes(self, work):
        return self._line(work)

    def __call__(self, work):
        words = self._line(work)
        started = time.monotonic()
        done = subprocess.run(
            [*self._argv, *words], env=self._env, stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode:
            raise NoFigureError("failed", words, done.stderr)
        return time.monotonic() - started


class ControlMode:
    """A control client, which is sent no output of panes."""

    def __init__(self, tmux, env, session):
        argv = [*tmux, "-C", "attach", "-f", "no-output,ignore-size", "-t", session]
        self._process = subprocess.Popen(
            argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.run("display -p")

    def run(self, line):
        self._process.stdin.write(f"{line}\ndisplay -p OVER\n".encode())
        self._process.stdin.flush()
        answer = bytearray()
        while b"\nOVER\n%end" not in answer[-(1 << 17) :]:
            if not select.select([self._process.stdout], [], [], PATIENCE)[0]:
                raise NoFigureError(f"over {PATIENCE} s", line)
            answer += os.read(self._process.stdout.fileno(), 1 << 16)
        if b"\n%error" in answer:
            raise NoFigureError("failed", line, answer[-300:])

    def takes(self, work):
        return work.tmux

    def __call__(self, work):
        return timed(self.run, work.tmux)


class Python:
    def __init__(self, socket):
        self._client = Client(socket)

    def takes(self, work):
        return work.muxctl

    def __call__(self, work):
        command, args = parse_line(work.muxctl)
        return timed(lambda: self._client.call(command.name, lambda _: None, **args))


class Mcp:
    def __init__(self, muxctl, env):
        self._process = subprocess.Popen(
            [muxctl, "mcp"], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        about = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self._send(method="notifications/initialized")

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def _ask(self, method, /, **params):
        self._send(id=1, method=method, params=params)
        while "id" not in (answer := json.loads(self._process.stdout.readline())):
            pass
        if "error" in answer or answer["result"].get("isError"):
            raise NoFigureError("failed", answer)

    def takes(self, work):
        return work.mcp

    def __call__(self, work):
        name, arguments = work.mcp
        return timed(lambda: self._ask("tools/call", name=name, arguments=arguments))


class Keys:
    """An attached terminal. The time is up to the last byte that the keys bring."""

    def __init__(self, tmux, env, session):
        self._terminal = Terminal([*tmux, "attach", "-t", session], env)
        self._terminal.wait_for(b"[")
        self._terminal.settle(0.5)

    def settle(self):
        self._terminal.settle(QUIET_SECONDS)

    def takes(self, work):
        return work.keys

    def __call__(self, work):
        typed = self._terminal.type(work.keys)
        if not select.select([self._terminal.master], [], [], PATIENCE)[0]:
            raise NoFigureError("nothing shown", work.keys)
        self.settle()
        return self._terminal.received[-1][0] - typed


def in_tmux(work):
    return shlex.split(work.tmux)


def in_muxctl(work):
    return shlex.split(work.muxctl)


def timed(function, *arguments):
    started = time.monotonic()
    function(*arguments)
    return time.monotonic() - started
