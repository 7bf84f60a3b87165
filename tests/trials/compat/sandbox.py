"""A home, sockets and a `tmux` of their own, for software that calls tmux."""

import os
import shlex
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from harness import PROMPT, Terminal, processes, wait_for

PATIENCE = 10
_COMMAND_TIMEOUT = 60


class Pair(NamedTuple):
    """Two of anything: one for real tmux, and one for the program that is compared with it."""

    tmux: object
    subject: object


class Answer(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Sandbox:
    """Runs things where `tmux` means `program`, and ends all that they started when it closes.

    The environment is built from nothing, so that no variable can lead to the user's own server.
    `folders` go on the PATH after the link, and `variables` are added to the environment.
    """

    def __init__(self, program, *folders, **variables):
        # The usual place for temporary files can be too long for a socket.
        self.directory = Path(tempfile.mkdtemp(prefix="c", dir="/tmp"))
        self.home = self.directory / "home"
        self.bin = self.directory / "bin"
        self.home.mkdir()
        self.bin.mkdir()
        self.program = program
        self.link = self.bin / "tmux"
        self.link.symlink_to(program)
        self.env = {
            "PATH": os.pathsep.join(map(str, [self.bin, *folders, os.environ["PATH"]])),
            "HOME": str(self.home),
            "TMPDIR": str(self.directory),
            "TMUX_TMPDIR": str(self.directory),
            "XDG_RUNTIME_DIR": str(self.directory),
            "MUXD_SOCKET": str(self.directory / "default"),
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            **variables,
        }
        # A login shell reads /etc/profile, which would put the system's tmux first again.
        self.write(".profile", f"PS1='{PROMPT} '\nPATH={shlex.quote(self.env['PATH'])}\n")
        self._terminals = ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._terminals.close()
        # A keeper can start a new server between the search and the signal.
        while pids := self.processes():
            processes.kill_all(pids)
        shutil.rmtree(self.directory)

    def processes(self):
        """All that was started here. Servers leave their parents, but keep their environment."""
        marker = f"XDG_RUNTIME_DIR={self.directory}".encode()
        found = processes.started_in(self.directory)
        for path in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if marker in (path / "environ").read_bytes().split(b"\0"):
                    found += processes.family(int(path.name))
        return [pid for pid in set(found) if processes.alive(pid)]

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name):
        """The text of a file in the home, which is empty until the file exists."""
        path = self.home / name
        return path.read_text() if path.exists() else ""

    def copy(self, folder, name="."):
        """Copies a clone into the home. Links are followed, so the clone is never written to."""

        def unwanted(parent, names):
            return [each for each in names if each == ".git" or not Path(parent, each).exists()]

        shutil.copytree(folder, self.home / name, ignore=unwanted, dirs_exist_ok=True)

    def ask(self, *words):
        """Runs `tmux WORDS…`, which may fail."""
        try:
            done = subprocess.run(
                [self.link, *words],
                env=self.env,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_COMMAND_TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            return Answer(-1, "", f"no answer in {_COMMAND_TIMEOUT} s\n")
        texts = (data.decode(errors="backslashreplace") for data in (done.stdout, done.stderr))
        return Answer(done.returncode, *texts)

    def tmux(self, *words):
        """Runs `tmux WORDS…`, which must succeed, and returns its output."""
        answer = self.ask(*words)
        assert answer.status == 0, f"tmux {shlex.join(words)}: {answer}"
        return answer.stdout.removesuffix("\n")

    def show(self, template):
        return self.tmux("display-message", "-p", template)

    def terminal(self, *argv):
        terminal = Terminal(argv, env=self.env, cwd=self.home, cols=100, rows=30)
        return self._terminals.enter_context(terminal)

    def attached(self):
        """A terminal on a new session named `work`, once its shell is ready."""
        terminal = self.terminal("tmux", "new-session", "-s", "work", "-n", "first")

        def has_ended():
            return terminal.process.poll() is not None

        wait_for(lambda: PROMPT in terminal.text or has_ended(), "a prompt", _COMMAND_TIMEOUT)
        assert not has_ended(), f"new-session exited with {terminal.wait()}: {terminal.text!r}"
        return terminal


def expect(observe, wanted, what, timeout=PATIENCE):
    """Waits until `observe()` gives `wanted`."""
    wait_for(
        lambda: observe() == wanted,
        lambda: f"{what} to be {wanted!r}, but it is {observe()!r}",
        timeout,
    )
