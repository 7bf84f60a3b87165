"""The sessions under soak, and the things that are done to them."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from checks import check_input
from harness import MUXCTL, Terminal, killing, processes, wait_for, wait_until_equal
from harness.dialect import Dialect
from harness.upgrading import Usage, steady_typing

from muxctl import Client

PATIENCE = 120
# Those that are there from the start to the end.
PANES = 7
PREFIX = "\x02"
_MOST_VISITORS, _MOST_EXTRA_PANES = 4, 3
# Histories are small, so that they are full long before memory is judged.
_CONFIG = """
    history = 500
    ring = "256 KiB"
    copy_keys = "vi"
    save_history = true
    bindings.P = "popup -c 'echo in-$((1 + 1))-popup; read word; echo $word > popped'"
    hooks.pane_created = "shell -c 'echo #{pane_id} >> hooked'"
"""
_RECORDER = """
    import os, tty
    tty.setraw(0)
    with open("received" + os.environ["MUXD_PANE"], "ab", buffering=0) as received:
        while data := os.read(0, 65536):
            received.write(data)
            os.write(1, data)
"""
_TICKER = """
    import itertools, time
    for number in itertools.count():
        print(f"\\x1b[3{number % 8}mtick {number} é漢\\x1b[m", flush=True)
        time.sleep(0.2)
"""


class Soak:
    """A typist moves between the windows of `typing`. Visitors come and go in `shell` and `work`.

    Any of them may be on the machine `near`, from which `far` leads here through ssh.

    Each action returns a few words for the action log, or None if it had nothing to act on.
    Choices depend on the seed alone, never on timing.
    """

    def __init__(self, mux, near, far, chance):
        self.mux, self.chance = mux, chance
        self._near, self._far, self._tmux = near, far, Dialect(mux)
        self.kills = self.typed_bytes = 0
        self._visitors, self._extra_panes, self._terminals = [], [], []
        self._ticker = mux.python(_TICKER)

    def start(self):
        self.mux.configure(_CONFIG)
        self._typing, self._remote = self._recorders("typing"), self._recorders("remote")
        self._ctl("set", "shared_focus", "on", "remote")
        self._ctl("new", "shell", "-d")
        self._ctl("new", "work", "-d", "--", *self._ticker)
        self._ctl("window", "work", "-d", "--", *self._ticker)
        self._programs = {pane["id"]: pane["pid"] for pane in self._call("panes")}
        self._shell = next(row["id"] for row in self._call("panes") if row["session"] == "shell")
        self._pids = self._server_and_keeper()
        assert len(self._programs) == PANES
        self._typist = self._open("typing")

    def stop(self):
        for terminal in list(self._terminals):
            self._close(terminal)

    def perform(self, action, turn):
        """Do one action under steady typing, and check what it left."""
        with steady_typing(self._typist) as words:
            time.sleep(0.03)
            detail = action(self)
            time.sleep(0.03)
        # The typist's link may still be down, so these keys often wait together.
        self._typist.type(f"{PREFIX}n<{turn}>")
        self._check_typing(self._typing, [b"".join(words), f"<{turn}>".encode()])
        self._typing.reverse()
        self._check_processes()
        return detail

    def usage(self):
        """The server's and the keeper's, with no clients and the first panes only."""
        while self.detach() or self.kill_pane():
            pass
        self._leave(self._typist)  # a Terminal keeps all that it has read
        wait_until_equal(lambda: self._call("status")["connections"], 1, PATIENCE)
        wait_until_equal(
            lambda: set(processes.children(self._pids[1])),
            {self._pids[0], *self._programs.values()},
            PATIENCE,
        )
        # A killed pane is freed a moment later, or some seconds after a change of server.
        maps = Path(f"/proc/{self._pids[0]}/maps")
        wait_until_equal(lambda: maps.read_text().count("muxd-ring"), len(self._programs), PATIENCE)
        readings = []
        for _ in range(10):  # a checkpoint's descriptor is open for a moment only
            time.sleep(0.03)
            readings.append([_without_journals(pid) for pid in self._pids])
        self._typist = self._open(self._typing[0])
        return [min(column) for column in zip(*readings, strict=True)]

    # Actions

    def attach(self):
        if len(self._visitors) == _MOST_VISITORS:
            return None
        words = [self.chance.choice(["shell", "work"]), *self.chance.choice([[], [], ["-r"]])]
        self._visitors.append(self._open(*words, **self._size()))
        return " ".join(words)

    def detach(self):
        if not self._visitors:
            return None
        self._leave(visitor := self._take(self._visitors))
        return visitor.name

    def stall(self):
        """The visitor stays stalled through later actions."""
        if not self._visitors:
            return None
        (visitor := self.chance.choice(self._visitors)).stall()
        return visitor.name

    def unstall(self):
        for visitor in self._visitors:
            visitor.unstall()
        return "all" if self._visitors else None

    def kill_client(self):
        if not self._visitors:
            return None
        visitor = self._take(self._visitors)
        how = self.chance.choice(["SIGKILL", "SIGTERM", "hang-up"])
        if how == "hang-up":
            visitor.hang_up()
        else:
            visitor.process.send_signal(signal.Signals[how])
            visitor.unstall()
        visitor.wait(PATIENCE)
        self._close(visitor)
        return f"{visitor.name} by {how}"

    def resize(self):
        terminal, size = self.chance.choice([self._typist, *self._visitors]), self._size()
        terminal.skip_to_last(0)
        terminal.resize(**size)
        return f"{terminal.name} to {size['cols']}x{size['rows']}"

    def split(self):
        if len(self._extra_panes) == _MOST_EXTRA_PANES:
            return None
        target = self.chance.choice(list(self._programs))
        way = self.chance.choice(["--right", "--down"])
        pane = self._ctl("split", target, way, "-d", "--", *self._ticker).strip()
        self._extra_panes.append(pane)
        wait_for(lambda: pane in self.mux.written("hooked").split(), "the hook", PATIENCE)
        assert self.mux.written("hooked").split().count(pane) == 1, "a hook ran twice"
        return f"{target} {way}, giving {pane}"

    def kill_pane(self):
        if not self._extra_panes:
            return None
        self._ctl("kill", pane := self._take(self._extra_panes))
        return pane

    def flood(self):
        """It goes on into the next actions."""
        lines = self.chance.randrange(2_000, 30_000)
        text = self.chance.choice(["plain " * 8, "\\033[1;35mé漢\\033[m " * 4])
        command = f"yes \"$(printf '{text}')\" | head -n {lines}\r"
        self._ctl("send", self._shell, command)
        return f"{lines} lines"

    def copy_mode(self):
        terminal = self._open("work", **self._size())
        terminal.type(PREFIX + "[")
        terminal.expect_raw(b"COPY", PATIENCE)
        keys = self.chance.choices(["\x1b[5~", "k", "g", "G", "?tick\r", "v", "w"], k=6)
        terminal.type("".join(keys) + "q")
        self._leave(terminal)
        return repr(keys)

    def run(self):
        """The shell must first have finished its floods."""
        number = self.chance.randrange(10**6)
        self._ctl("send", self._shell, f"touch idle{number}\r")
        wait_for((idle := self.mux.home / f"idle{number}").exists, "the shell", PATIENCE)
        idle.unlink()
        self._ctl("wait", self._shell, "--idle", "0.2")
        output = self._ctl("run", self._shell, "-c", f"echo $(({number} + 1))")
        assert output == f"{number + 1}\n", f"run printed {output!r} for {number} + 1"
        return str(number)

    def popup(self):
        """Its program either gets a line and ends, or loses its client."""
        terminal, word = self._open("work", **self._size()), str(self.chance.randrange(10**6))
        terminal.type(PREFIX + "P")
        terminal.expect_raw(b"in-2-popup", PATIENCE)
        if self.chance.random() < 0.3:
            terminal.hang_up()
            terminal.wait(PATIENCE)
            self._close(terminal)
            return "left open"
        terminal.enter(word)
        wait_until_equal(lambda: self.mux.written("popped").strip(), word, PATIENCE)
        self._leave(terminal)
        return word

    def dialect(self):
        """A window's life in tmux's commands, with a control client watching."""
        tmux, word = self._tmux, f"w{self.chance.randrange(10**6)}"
        control = tmux.control("attach", "-t", "work")
        control.until("%session-changed")
        pane = tmux("new-window", "-dPF", "#{pane_id}", "-t", "work:", "cat")
        tmux("set", "-pt", pane, "@word", word, ";", "send-keys", "-t", pane, word)
        control.until(f"%output {pane} ")
        wait_until_equal(lambda: tmux("capture-pane", "-pt", pane).strip(), word, PATIENCE)
        assert control.ask(f"display -pt {pane} '#{{@word}}'") == ([word], True)
        tmux("kill-window", "-t", pane)
        control.process.communicate(timeout=PATIENCE)
        return pane

    def save(self):
        """A new session reaches the server's own save, and comes back from a workspace file."""
        name = f"s{self.chance.randrange(10**6)}"
        self._ctl("new", name, "-d")
        self._ctl("split", name, self.chance.choice(["--right", "--down"]), "-d")
        wait_for(lambda: name in self._ctl("list", "--saved"), "the save", PATIENCE)
        self._ctl("save", name, file := self.mux.home / f"{name}.toml")
        sizes = self._sizes_in(name)
        self._ctl("kill", name)
        self._ctl("up", file, "-d")
        assert self._sizes_in(name) == sizes, f"{sizes} came back as {self._sizes_in(name)}"
        self._ctl("kill", name)
        file.unlink()
        return name

    def cut_links(self):
        with self._far.network.cut():
            time.sleep(0.1)
        return "all"

    def move_focus_unseen(self):
        """Keys that are typed on a dead link stay with the pane that was on the screen."""
        seen, other = self._remote
        word = f"w{self.chance.randrange(10**6)}"
        terminal = self._open(seen, is_far=True)
        terminal.type(line := f"\r\n{word}-first")
        self._check_typing(self._remote, [line.encode(), b""])
        terminal.expect(line.strip(), PATIENCE)
        with self._far.network.cut():
            terminal.type(word)
            terminal.expect("keys are waiting", PATIENCE)
            self._ctl("focus", other)
        self._check_typing(self._remote, [word.encode(), b""])
        self._remote.reverse()
        self._leave(terminal)
        return f"{seen} to {other}"

    def upgrade(self):
        self._ctl("upgrade")
        return self._adopt_new_server()

    def kill_server(self):
        self.kills += 1
        killing.kill(self._pids[0])
        return self._adopt_new_server()

    # Checks

    def _check_typing(self, panes, typed):
        """Each pane has got what was typed for it, and nothing else."""
        files = [self.mux.home / f"received{pane}" for pane in panes]
        count = sum(map(len, typed))
        wait_for(lambda: sum(file.stat().st_size for file in files) >= count, "the keys", PATIENCE)
        for pane, file, wanted in zip(panes, files, typed, strict=True):
            check_input(pane, wanted, file.read_bytes())
            file.write_bytes(b"")
        self.typed_bytes += count

    def _check_processes(self):
        panes = {pane["id"]: pane["pid"] for pane in self._call("panes")}
        expected = {*self._programs, *self._extra_panes}
        assert panes.keys() == expected, f"the panes are {set(panes)}, not {expected}"
        assert self._programs.items() <= panes.items(), f"{self._programs} became {panes}"
        assert all(map(processes.alive, panes.values())), f"a program of {panes} died"
        assert self._server_and_keeper() == self._pids, "the server was replaced unasked"
        for terminal in self._terminals:
            assert terminal.process.poll() is None, f"a client ended:\n{terminal.describe()}"

    def _adopt_new_server(self):
        server, keeper = self._server_and_keeper()
        assert server != self._pids[0] and keeper == self._pids[1], (server, keeper, self._pids)
        self._pids = server, keeper
        return f"now pid {server}"

    # Means

    def _recorders(self, session):
        """A new session of two windows. Returns their panes, the focused one first."""
        recorder = self.mux.python(_RECORDER)
        self._ctl("new", session, "-d", "--", *recorder)
        self._ctl("window", session, "-d", "--", *recorder)
        panes = [row["id"] for row in self._call("panes") if row["session"] == session]
        for pane in panes:
            wait_for((self.mux.home / f"received{pane}").exists, "the recorder", PATIENCE)
        return panes

    def _ctl(self, *words):
        return self.mux.run(*words, timeout=PATIENCE).stdout

    def _call(self, command):
        with Client(self.mux.socket) as client:
            return client.call(command)

    def _server_and_keeper(self):
        status = killing.status(self.mux)
        return status["pid"], status["keeper_pid"]

    def _sizes_in(self, session):
        rows = self._call("panes")
        return [(row["cols"], row["rows"]) for row in rows if row["session"] == session]

    def _size(self):
        return {"cols": self.chance.randrange(60, 200), "rows": self.chance.randrange(24, 60)}

    def _take(self, items):
        return items.pop(self.chance.randrange(len(items)))

    def _open(self, *words, is_far=False, **size):
        # Not mux.attach, which keeps each terminal and its output until the end.
        is_far = is_far or self.chance.random() < 1 / 3
        machine, way = (self._near, ["-H", "far"]) if is_far else (self.mux, [])
        argv = [MUXCTL, *way, "attach", "--no-create", *words]
        terminal = Terminal(argv, env=machine.environment(), cwd=machine.home, **size)
        self._terminals.append(terminal)
        wait_for(lambda: terminal.is_raw, "raw mode", PATIENCE)
        wait_for(
            lambda: any(row["terminal"] == terminal.name for row in self._call("clients")),
            "the attach",
            PATIENCE,
        )
        return terminal

    def _leave(self, terminal):
        terminal.unstall()
        terminal.type(PREFIX + "d")
        assert terminal.wait(PATIENCE) == 0, f"a detach failed:\n{terminal.describe()}"
        self._close(terminal)

    def _close(self, terminal):
        self._terminals.remove(terminal)
        terminal.__exit__()


def _without_journals(pid):
    """A pane gets a journal at its first input, whenever that comes, so those are judged apart."""
    usage, journals = Usage.of(pid), 0
    for fd in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # it has just been closed
            journals += "muxd-input" in os.readlink(fd)
    assert journals <= PANES, f"{pid} holds {journals} journals for {PANES} panes"
    return usage._replace(descriptors=usage.descriptors - journals)
