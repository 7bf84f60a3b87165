"""`muxd-tmux`, run as a script, a terminal or a control client would run it."""

import os
import select
import subprocess
import textwrap

from harness import commands
from harness.mux import MUXCTL
from harness.waiting import TIMEOUT, wait_for

MUXD_TMUX = MUXCTL.replace("muxctl", "muxd-tmux")


class Dialect:
    """Calling it runs a command line, which must succeed, and returns what that printed."""

    def __init__(self, mux):
        self.mux = mux

    def __call__(self, *words, **options):
        __tracebackhide__ = True
        done = self.run(*words, **options)
        assert (done.returncode, done.stderr) == (0, ""), (words, done.stderr)
        return done.stdout.removesuffix("\n")

    def run(self, *words, input="", env=None):
        return commands.run(self.mux, [MUXD_TMUX, *map(str, words)], input, env, None, TIMEOUT)

    def error(self, *words, **options):
        __tracebackhide__ = True
        done = self.run(*words, **options)
        assert done.returncode == 1, done
        return done.stderr.removesuffix("\n")

    def value(self, format, target=""):
        return self("display", "-p", "-t", target, format)

    def configure(self, text, name=".tmux.conf"):
        (self.mux.home / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def attach(self, *words, **options):
        terminal = self.mux.terminal(MUXD_TMUX, *words, **options)
        wait_for(lambda: terminal.is_raw and self.mux.client(terminal), "the attach")
        return terminal

    def control(self, *words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        return Control(self.mux.spawn([MUXD_TMUX, "-C", *words], **pipes))


class Control:
    """A control client. `lines` are all that it has been read so far."""

    def __init__(self, process):
        self.process, self.lines, self._unread = process, [], b""
        self._seen = 0

    def send(self, line):
        self.process.stdin.write(f"{line}\n".encode())

    def until(self, start):
        """The lines since the last call, up to the first that starts so."""
        first = self._seen
        while True:
            while self._seen < len(self.lines):
                self._seen += 1
                if self.lines[self._seen - 1].startswith(start):
                    return self.lines[first : self._seen]
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], self.lines[-20:]
            data = os.read(self.process.stdout.fileno(), 1 << 20)
            assert data, f"it ended before {start!r}: {self.lines[-20:]}"
            *lines, self._unread = (self._unread + data).split(b"\n")
            self.lines += (line.decode() for line in lines)

    def ask(self, line):
        """The lines inside the command's block, and whether it succeeded."""
        self.send(line)
        while not self.until("%begin")[-1].endswith(" 1"):
            pass
        *inside, last = self.until(("%end", "%error"))
        return inside, last.startswith("%end")

    def output(self, pane):
        parts = (line.split(" ", 2) for line in self.lines if line.startswith("%output"))
        return "".join(data for _, id, data in parts if id == pane)
