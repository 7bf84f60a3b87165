"""The server under soak, its typist, and the means that all the actions share."""

import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from harness import MUXCTL, Terminal, killing, processes, wait_for, wait_until_equal
from harness.upgrading import steady_typing
from keys import PATIENCE, Keys

from muxctl import Client

PREFIX = "\x02"
# Histories are small, so that they are full long before memory is judged.
_CONFIG = """
    history = 500
    ring = "256 KiB"
    copy_keys = "vi"
    save_history = true
    bindings.P = "popup -c 'echo in-$((1 + 1))-popup; read word; echo $word > popped'"
    bindings.A = "float --name afloat"
    hooks.pane_created = "shell -c 'echo #{pane_id} >> hooked'"
"""
_TICKER = """
    import itertools, time
    for number in itertools.count():
        print(f"\\x1b[3{number % 8}mtick {number} é漢\\x1b[m", flush=True)
        time.sleep(0.2)
"""


class Soak:
    """A typist moves between the windows of `typing`, whatever else is being done.

    Any terminal may be on the machine `near`, from which `far` leads here through ssh.
    `programs` are the pids of the panes that last from the start to the end, and `passing` are the
    other panes. `mishaps` counts what has been done on purpose that the log will tell of.
    """

    def __init__(self, mux, near, far, chance):
        self.mux, self.far, self.chance, self._near = mux, far, chance, near
        self.keys, self.ticker = Keys(mux), mux.python(_TICKER)
        self.programs, self.passing, self.mishaps = {}, set(), Counter()
        self._terminals = []

    def start(self):
        self.mux.configure(_CONFIG)
        self._typing = self.recorders("typing", 2)
        self.server, self.keeper = self.server_and_keeper()
        self.seat_typist()

    def stop(self):
        for terminal in list(self._terminals):
            self.close(terminal)

    def perform(self, action, turn):
        """Do one action under steady typing, and check what it left."""
        with steady_typing(self.typist) as words:
            time.sleep(0.03)
            detail = action()
            time.sleep(0.03)
        # The typist's link may still be down, so these keys often wait together.
        self.typist.type(f"{PREFIX}n<{turn}>")
        typed = [b"".join(words), f"<{turn}>".encode()]
        self.keys.check("typist", dict(zip(self._typing, typed, strict=True)))
        self._typing.reverse()
        self.keys.check_no_strays()
        self._check_processes()
        return detail

    def seat_typist(self):
        self.typist = self.open(self._typing[0])

    # Checks

    def _check_processes(self):
        panes = {pane["id"]: pane["pid"] for pane in self.call("panes")}
        expected = {*self.programs, *self.passing}
        assert panes.keys() == expected, f"the panes are {set(panes)}, not {expected}"
        assert self.programs.items() <= panes.items(), f"{self.programs} became {panes}"
        assert all(map(processes.alive, panes.values())), f"a program of {panes} died"
        pids = self.server_and_keeper()
        assert pids == (self.server, self.keeper), "the server or the keeper was replaced unasked"
        for terminal in self._terminals:
            assert terminal.process.poll() is None, f"a client ended:\n{terminal.describe()}"

    def check_nothing_else_runs(self):
        """A dead keeper's children have left the family, so they are found by their directory."""
        ours = {self.server, *self.programs.values()}
        wait_until_equal(lambda: set(processes.children(self.keeper)) - ours, set(), PATIENCE)

        def others():
            started = set(processes.started_in(self.mux.directory)) - ours - {self.keeper}
            return {pid: processes.command_line(pid) for pid in started if _is_of_muxd(pid)}

        wait_until_equal(others, {}, PATIENCE)

    # Panes

    def lasting(self, session, *argv, windows=1):
        """A new session that stays to the end. Returns its panes, the focused one first."""
        for command in ["new"] + ["window"] * (windows - 1):
            self.ctl(command, session, "-d", "--", *argv)
        pids = {row["id"]: row["pid"] for row in self.call("panes") if row["session"] == session}
        self.programs |= pids
        return list(pids)

    def recorders(self, session, windows=1, words=()):
        panes = self.lasting(session, *self.keys.recorder, *words, windows=windows)
        for pane in panes:
            self.keys.watch(pane)
        return panes

    # Commands

    def ctl(self, *words):
        return self.mux.run(*words, timeout=PATIENCE).stdout

    def call(self, command):
        with Client(self.mux.socket) as client:
            return client.call(command)

    def server_and_keeper(self):
        status = killing.status(self.mux)
        return status["pid"], status["keeper_pid"]

    # Choices

    def size(self):
        return {"cols": self.chance.randrange(60, 200), "rows": self.chance.randrange(24, 60)}

    def word(self):
        return f"w{self.chance.randrange(10**9):09}"

    def take(self, items):
        return items.pop(self.chance.randrange(len(items)))

    # Terminals

    def open(self, *words, is_far=False, **options):
        # Not mux.attach, which keeps each terminal and its output until the end.
        is_far = is_far or self.chance.random() < 1 / 3
        machine, way = (self._near, ["-H", "far"]) if is_far else (self.mux, [])
        argv = [MUXCTL, *way, "attach", "--no-create", *words]
        terminal = Terminal(argv, env=machine.environment(), cwd=machine.home, **options)
        self._terminals.append(terminal)
        wait_for(lambda: terminal.is_raw, "raw mode", PATIENCE)
        wait_for(
            lambda: any(row["terminal"] == terminal.name for row in self.call("clients")),
            "the attach",
            PATIENCE,
        )
        return terminal

    def leave(self, terminal):
        terminal.unstall()
        terminal.type(PREFIX + "d")
        assert terminal.wait(PATIENCE) == 0, f"a detach failed:\n{terminal.describe()}"
        self.close(terminal)

    def close(self, terminal):
        self._terminals.remove(terminal)
        terminal.__exit__()


def _is_of_muxd(pid):
    """Whether it is a server, a keeper, or a program in a pane."""
    if processes.command_line(pid)[-1:] in ([b"muxd.server"], [b"muxd.keeper.replacement"]):
        return True
    with suppress(OSError):  # it has just ended, or is sshd, which hides its variables
        return b"\0MUXD_PANE=" in b"\0" + Path(f"/proc/{pid}/environ").read_bytes()
    return False
