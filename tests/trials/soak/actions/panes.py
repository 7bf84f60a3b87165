"""Panes and sessions that scripts make, flood, save and kill."""

from harness import wait_for, wait_until_equal
from harness.dialect import Dialect
from keys import PATIENCE

_MOST_EXTRA_PANES = 3


class Panes:
    """It splits only the panes that there are when it is made."""

    def __init__(self, soak):
        self._soak, self._chance, self._tmux = soak, soak.chance, Dialect(soak.mux)
        (self._shell,) = soak.lasting("shell")
        soak.lasting("work", *soak.ticker, windows=2)
        self._targets, self._extra = list(soak.programs), []

    def tidy(self):
        while self.kill_pane():
            pass

    def split(self):
        if len(self._extra) == _MOST_EXTRA_PANES:
            return None
        soak, target = self._soak, self._chance.choice(self._targets)
        way = self._chance.choice(["--right", "--down"])
        pane = soak.ctl("split", target, way, "-d", "--", *soak.ticker).strip()
        self._extra.append(pane)
        soak.passing.add(pane)
        wait_for(lambda: pane in soak.mux.written("hooked").split(), "the hook", PATIENCE)
        assert soak.mux.written("hooked").split().count(pane) == 1, "a hook ran twice"
        return f"{target} {way}, giving {pane}"

    def kill_pane(self):
        if not self._extra:
            return None
        self._soak.ctl("kill", pane := self._soak.take(self._extra))
        self._soak.passing.remove(pane)
        return pane

    def flood(self):
        """It goes on into the next actions."""
        lines = self._chance.randrange(2_000, 30_000)
        text = self._chance.choice(["plain " * 8, "\\033[1;35mé漢\\033[m " * 4])
        command = f"yes \"$(printf '{text}')\" | head -n {lines}\r"
        self._soak.ctl("send", self._shell, command)
        return f"{lines} lines"

    def run(self):
        """The shell must first have finished its floods."""
        soak, number = self._soak, self._chance.randrange(10**6)
        soak.ctl("send", self._shell, f"touch idle{number}\r")
        wait_for((idle := soak.mux.home / f"idle{number}").exists, "the shell", PATIENCE)
        idle.unlink()
        soak.ctl("wait", self._shell, "--idle", "0.2")
        output = soak.ctl("run", self._shell, "-c", f"echo $(({number} + 1))")
        assert output == f"{number + 1}\n", f"run printed {output!r} for {number} + 1"
        return str(number)

    def dialect(self):
        """A window's life in tmux's commands, with a control client watching."""
        tmux, word = self._tmux, self._soak.word()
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
        ctl, name = self._soak.ctl, self._soak.word()
        ctl("new", name, "-d")
        ctl("split", name, self._chance.choice(["--right", "--down"]), "-d")
        wait_for(lambda: name in ctl("list", "--saved"), "the save", PATIENCE)
        ctl("save", name, file := self._soak.mux.home / f"{name}.toml")
        sizes = self._sizes_in(name)
        ctl("kill", name)
        ctl("up", file, "-d")
        assert self._sizes_in(name) == sizes, f"{sizes} came back as {self._sizes_in(name)}"
        ctl("kill", name)
        file.unlink()
        return name

    def _sizes_in(self, session):
        rows = self._soak.call("panes")
        return [(row["cols"], row["rows"]) for row in rows if row["session"] == session]
