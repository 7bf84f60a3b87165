"""The columns. To add one, subclass `Peer` and list it in `PEERS`.

An instance serves one run, in a private directory, and starts with no server. Every multiplexer
is set up alike: 10,000 lines of history, and the whole terminal for the pane.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from processes import end_descendants
from terminal import PATIENCE, NoFigureError, Terminal

from muxctl import Client, TimedOut

sys.path.insert(1, str(Path(__file__).parents[1]))

import released

IDLE = ["sleep", "600"]


class Peer:
    name = program = ""
    version_flag = "--version"
    multiplexes = True
    for_scale = False  # measured once, and only when installed

    def __init__(self):
        self.directory = Path(tempfile.mkdtemp(prefix="bench-", dir="/tmp"))
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.directory),
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
        }
        self._terminals = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_descendants()
        for terminal in self._terminals:
            terminal.hang_up()
        shutil.rmtree(self.directory)

    @classmethod
    def version(cls):
        words = subprocess.run([cls.program, cls.version_flag], capture_output=True, text=True)
        return words.stdout.strip()

    def terminal(self, argv):
        self._terminals.append(Terminal(argv, self.environment))
        return self._terminals[-1]

    def run(self, argv):
        return subprocess.run(
            argv,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
        ).stdout

    def file(self, name, content):
        (self.directory / name).write_bytes(content)
        return str(self.directory / name)

    def create(self, session, argv):
        """A terminal attached to a new session that runs `argv`."""
        raise NotImplementedError

    def attach(self, session):
        """Another terminal on the session."""
        raise NotImplementedError

    def tile(self, session):
        """Add three idle panes, in two rows of two. The first stays at the top left, in focus."""
        raise NoFigureError("not measured")

    def halve(self, session):
        """Add an idle pane on the right. The first stays in focus."""
        raise NoFigureError("not measured")

    def float(self, session, argv):
        """Run a program in a pane that floats over most of the first, and has the focus."""
        raise NoFigureError("not measured")

    def list(self):
        raise NotImplementedError

    def history(self, session):
        """The pane's history and screen, as text."""
        raise NotImplementedError

    def script(self, session):
        """A context with `ask(line, answer)`: type, wait for the answer, return the screen."""
        raise NoFigureError("not measured")


class Muxd(Peer):
    name = "muxd"
    program = str(Path(sys.executable).with_name("muxctl"))

    def __init__(self):
        super().__init__()
        self.environment["MUXD_SOCKET"] = str(self.directory / "socket")
        self.environment["XDG_CONFIG_HOME"] = str(self.directory)
        (self.directory / "muxd").mkdir()
        self.file("muxd/config.toml", b'status = "off"\npane_border_status = "off"\n')

    def create(self, session, argv):
        return self.terminal([self.program, "attach", session, "--", *argv])

    def attach(self, session):
        return self.terminal([self.program, "attach", session])

    def tile(self, session):
        for _ in range(3):
            self.run([self.program, "split", session, "-d", "--", *IDLE])
        self.run([self.program, "layout", session, "tiled"])

    def halve(self, session):
        self.run([self.program, "split", session, "-d", "--right", "--", *IDLE])

    def float(self, session, argv):
        self.run([self.program, "float", session, "--", *argv])

    def list(self):
        return self.run([self.program, "list"])

    def history(self, session):
        return self.run([self.program, "capture", session, "--history"])

    @contextmanager
    def script(self, session):
        def ask(line, answer):
            pane.wait(answer, after=pane.send(line, enter=True), timeout=PATIENCE)
            return pane.capture()

        with Client(self.environment["MUXD_SOCKET"]) as client:
            pane = client.pane(session)
            try:
                yield ask
            except TimedOut:
                raise NoFigureError(f"over {PATIENCE} s") from None


class Released(Muxd):
    """muxd's last release, once `build` has made it."""

    name, program = "released muxd", ""
    float = Peer.float

    @classmethod
    def build(cls, folder):
        cls.program = str(released.build(folder) / "muxctl")


class Tmux(Peer):
    name = program = "tmux"
    version_flag = "-V"

    def __init__(self):
        super().__init__()
        config = self.file("config", b"set -g status off\nset -g history-limit 10000\n")
        self.tmux = ["tmux", "-S", str(self.directory / "socket"), "-f", config, "-T", "RGB"]

    def create(self, session, argv):
        return self.terminal([*self.tmux, "new", "-s", session, *argv])

    def attach(self, session):
        return self.terminal([*self.tmux, "attach", "-t", session])

    def tile(self, session):
        for _ in range(3):
            self.run([*self.tmux, "split-window", "-d", "-t", session, *IDLE])
        self.run([*self.tmux, "select-layout", "-t", session, "tiled"])

    def halve(self, session):
        self.run([*self.tmux, "split-window", "-d", "-h", "-t", session, *IDLE])

    def float(self, session, argv):
        popup = shlex.join(["popup", "-E", "-w", "80%", "-h", "80%", *argv])
        self.run([*self.tmux, "run-shell", "-bC", "-t", session, popup])

    def list(self):
        return self.run([*self.tmux, "ls"])

    def history(self, session):
        return self.run([*self.tmux, "capture-pane", "-p", "-S", "-", "-t", session])

    @contextmanager
    def script(self, session):
        def ask(line, answer):
            self.run([*self.tmux, "send-keys", "-t", session, line, "Enter"])
            deadline = time.monotonic() + PATIENCE
            while time.monotonic() < deadline:
                screen = self.run([*self.tmux, "capture-pane", "-p", "-t", session]).decode()
                if answer in screen:
                    return screen
            raise NoFigureError(f"over {PATIENCE} s")

        yield ask


class Bare(Peer):
    name = "bare PTY"
    program = sys.executable
    multiplexes = False

    def create(self, session, argv):
        return self.terminal(argv)


class Zellij(Peer):
    name = program = "zellij"
    for_scale = True

    def __init__(self):
        super().__init__()
        config = b"show_startup_tips false\nshow_release_notes false\nsession_serialization false\n"
        self.environment |= {
            "ZELLIJ_CONFIG_FILE": self.file("config.kdl", config + b"mirror_session true\n"),
            "ZELLIJ_SOCKET_DIR": str(self.directory),
            "TMPDIR": str(self.directory),
        }

    def create(self, session, argv):
        command, *words = map(json.dumps, argv)
        layout = (
            f"layout {{\npane borderless=true command={command} {{\nargs {' '.join(words)}\n}}\n}}"
        )
        path = self.file(f"{session}.kdl", layout.encode())
        return self.terminal(["zellij", "-s", session, "-n", path])

    def attach(self, session):
        return self.terminal(["zellij", "attach", session])

    def list(self):
        return self.run(["zellij", "list-sessions"])

    def history(self, session):
        dump = self.file("dump", b"")
        self.run(["zellij", "-s", session, "action", "dump-screen", "--full", dump])
        return Path(dump).read_bytes()


class Screen(Peer):
    name = program = "screen"
    for_scale = True

    def __init__(self):
        super().__init__()
        self.environment["SCREENDIR"] = str(self.directory / "sockets")
        config = self.file("config", b"startup_message off\ndefscrollback 10000\ndefflow off\n")
        self._screen = ["screen", "-U", "-c", config]

    def create(self, session, argv):
        return self.terminal([*self._screen, "-S", session, *argv])

    def attach(self, session):
        return self.terminal([*self._screen, "-x", session])

    def list(self):
        return self.run([*self._screen, "-ls"])

    def history(self, session):
        dump = self.file("dump", b"")
        self.run([*self._screen, "-S", session, "-X", "hardcopy", "-h", dump])
        # -X does not wait for its command; a query behind it does.
        self.run([*self._screen, "-S", session, "-Q", "number"])
        return Path(dump).read_bytes()


PEERS = [Muxd, Released, Tmux, Bare, Zellij, Screen]
