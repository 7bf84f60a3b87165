"""A muxd of the test's own, and the terminals and commands that reach it."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import commands, processes
from harness.terminal import Terminal
from harness.tmux import Tmux
from harness.waiting import TIMEOUT, wait_for
from muxctl import Client, MuxError
from muxproto.commands import parsing
from muxproto.commands.report import report

_SCRIPTS = sysconfig.get_path("scripts")
MUXD, MUXCTL = f"{_SCRIPTS}/muxd", f"{_SCRIPTS}/muxctl"
PROMPT = "sh>"
_LOG_SHOWN = 8000


class Mux:
    """Commands run in `home` with `env`, in which a keyword `env=` changes single variables."""

    def __init__(self):
        # Not pytest's tmp_path, which can be too long for a socket.
        self.directory = Path(tempfile.mkdtemp(prefix="mux", dir="/tmp"))
        self.home = self.directory / "home"
        self.home.mkdir()
        self.state = self.directory / "state"
        self.state.mkdir()
        (self.directory / "run").mkdir(mode=0o700)
        self.socket = self.directory / "run" / "socket"
        self.env = {
            "PATH": f"{_SCRIPTS}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_STATE_HOME": str(self.state),
            "XDG_RUNTIME_DIR": str(self.directory),
            "MUXD_SOCKET": str(self.socket),
            "SHELL": "/bin/sh",
            "PS1": f"{PROMPT} ",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
        }
        # A login shell reads /etc/profile, which replaces these two.
        (self.home / ".profile").write_text(f"PS1='{PROMPT} '\nPATH='{self.env['PATH']}'\n")
        self.crashes_expected = self.is_borrowed = False
        self._log_skipped = 0
        self._opened = ExitStack()
        self._numbers = itertools.count()

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        if isinstance(error, Exception):
            error.add_note(f"The end of the log:\n{self.log[-_LOG_SHOWN:]}")
        self._opened.close()
        while pids := processes.started_in(self.directory):
            processes.kill_all(pids)
        shutil.rmtree(self.directory)

    def close_terminals(self):
        """And end what `spawn` started, for a test that leaves the server to the next."""
        self._opened.close()

    @contextmanager
    def for_a_while(self):
        """Within the block, `close_terminals` spares what was opened before it."""
        earlier, self._opened = self._opened, ExitStack()
        try:
            yield
        finally:
            self._opened.close()
            self._opened = earlier

    def environment(self, changes=None):
        """`env` with changes; None removes a variable."""
        merged = self.env | (changes or {})
        return {name: str(value) for name, value in merged.items() if value is not None}

    def configure(self, text):
        path = self.home / ".config/muxd/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        if self.is_borrowed and not self.json("list"):  # as if the server were yet to start
            self.run("reload")

    # Commands

    def run(self, *words, check=True, input="", env=None, cwd=None, timeout=TIMEOUT):
        """Run muxctl with no terminal. The output is bytes if `input` is, and otherwise text."""
        __tracebackhide__ = True
        done = commands.run(self, [MUXCTL, *map(_word, words)], input, env, cwd, timeout)
        assert not check or done.returncode == 0, f"muxctl {words}: {done.stderr}"
        return done

    def json(self, *words):
        return json.loads(self.read(*words, "--json"))

    def read(self, *words):
        """What muxctl would print for a command that only reads, without the cost of a process.

        Waits ask again and again, and a Python for each time took much of the suite's CPU.
        """
        command, args = parsing.parse([os.fsdecode(_word(word)) for word in words])
        output = bytearray()
        with Client(self.env["MUXD_SOCKET"]) as client:
            if command.name == "list":
                value = client.saved() if "saved" in args else client.list(args.get("format"))
            else:
                value = client.call(command.name, output.extend, **args)
        return output.decode() + report(command.name, args, value)

    def new(self, name, *argv, size=None):
        """Create a detached session that runs `argv`, or a shell."""
        self.run("new", name, "-d", *(["--size", size] if size else []), "--", *argv)

    def capture(self, *words):
        return self.read("capture", *words)

    def expect(self, target, text, timeout=TIMEOUT):
        """Wait until the pane's screen contains `text`."""
        __tracebackhide__ = True
        wait_for(
            lambda: text in self.capture(target),
            lambda: f"{text!r} in:\n{self.capture(target)}",
            timeout,
        )

    def spawn(self, argv, env=None, **options):
        """A `Popen` that ends with the test."""
        options = {
            "cwd": self.home,
            "stdin": subprocess.DEVNULL,
            "start_new_session": True,
        } | options
        process = subprocess.Popen(list(map(_word, argv)), env=self.environment(env), **options)
        self._opened.enter_context(process)
        self._opened.callback(
            lambda: process.poll() is None and processes.kill_all(processes.family(process.pid))
        )
        return process

    def python(self, source):
        """The argv of a Python program with this source."""
        path = self.directory / f"program{next(self._numbers)}.py"
        path.write_text(textwrap.dedent(source))
        return [sys.executable, "-S", str(path)]

    def written(self, name):
        """The text of a file in `home`, which is empty until there is one."""
        return (self.home / name).read_text() if (self.home / name).exists() else ""

    @property
    def log(self):
        """What a server in the background has logged."""
        path = Path(f"{self.socket}.log")
        return path.read_text(errors="replace")[self._log_skipped :] if path.is_file() else ""

    def skip_log(self):
        """Leave what has been logged so far out of `log`."""
        self._log_skipped += len(self.log)

    # Terminals

    def terminal(self, *argv, env=None, **options):
        """A `Terminal` that runs any program, and closes with the test."""
        terminal = Terminal(argv, env=self.environment(env), cwd=self.home, **options)
        return self._opened.enter_context(terminal)

    def attach(self, *words, **options):
        """A `Terminal` that runs `muxctl attach WORDS`, once the server lists it as a client."""
        __tracebackhide__ = True
        terminal = self.terminal(MUXCTL, "attach", *words, **options)
        wait_for(lambda: terminal.is_raw or terminal.process.poll() is not None, "raw mode")
        wait_for(lambda: terminal.process.poll() is not None or self.client(terminal), "the attach")
        return terminal

    def client(self, terminal):
        """The terminal's row in `muxctl clients`, or None."""
        try:
            rows = self.json("clients")
        except MuxError:
            return None
        return next((row for row in rows if row["terminal"] == terminal.name), None)

    def tmux(self, *argv, env=None, **options):
        """A `Tmux` that runs any program, and closes with the test."""
        socket = self.directory / f"tmux{next(self._numbers)}"
        outer = Tmux(argv, socket=socket, env=self.environment(env), cwd=self.home, **options)
        return self._opened.enter_context(outer)


def _word(word):
    return word if isinstance(word, bytes) else str(word)
