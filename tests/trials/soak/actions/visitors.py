"""Terminals that come and go, stall, change their size and lose their links."""

import signal
import time

from harness import wait_until_equal
from keys import PATIENCE
from soak import PREFIX

_MOST_VISITORS = 4
_VISITS = [["shell"], ["work"]] * 2 + [[name, "-r"] for name in ("shell", "work", "pictures")]


class Visitors:
    def __init__(self, soak):
        self._soak, self._chance, self._visitors = soak, soak.chance, []
        self._remote = soak.recorders("remote", 2)
        soak.ctl("set", "shared_focus", "on", "remote")

    def tidy(self):
        while self.detach():
            pass

    def attach(self):
        if len(self._visitors) == _MOST_VISITORS:
            return None
        words = self._chance.choice(_VISITS)
        self._visitors.append(self._soak.open(*words, **self._soak.size()))
        return " ".join(words)

    def detach(self):
        if not self._visitors:
            return None
        self._soak.leave(visitor := self._soak.take(self._visitors))
        return visitor.name

    def stall(self):
        """The visitor stays stalled through later actions."""
        if not self._visitors:
            return None
        (visitor := self._chance.choice(self._visitors)).stall()
        return visitor.name

    def unstall(self):
        for visitor in self._visitors:
            visitor.unstall()
        return "all" if self._visitors else None

    def kill_client(self):
        if not self._visitors:
            return None
        visitor = self._soak.take(self._visitors)
        how = self._chance.choice(["SIGKILL", "SIGTERM", "hang-up"])
        if how == "hang-up":
            visitor.hang_up()
        else:
            visitor.process.send_signal(signal.Signals[how])
            visitor.unstall()
        visitor.wait(PATIENCE)
        self._soak.close(visitor)
        return f"{visitor.name} by {how}"

    def resize(self):
        terminal = self._chance.choice([self._soak.typist, *self._visitors])
        size = self._soak.size()
        terminal.skip_to_last(0)
        terminal.resize(**size)
        return f"{terminal.name} to {size['cols']}x{size['rows']}"

    def copy_mode(self):
        terminal = self._soak.open("work", **self._soak.size())
        terminal.type(PREFIX + "[")
        terminal.expect_raw(b"COPY", PATIENCE)
        keys = self._chance.choices(["\x1b[5~", "k", "g", "G", "?tick\r", "v", "w"], k=6)
        terminal.type("".join(keys) + "q")
        self._soak.leave(terminal)
        return repr(keys)

    def popup(self):
        """Its program either gets a line and ends, or loses its client."""
        soak = self._soak
        terminal, word = soak.open("work", **soak.size()), soak.word()
        terminal.type(PREFIX + "P")
        terminal.expect_raw(b"in-2-popup", PATIENCE)
        if self._chance.random() < 0.3:
            terminal.hang_up()
            terminal.wait(PATIENCE)
            soak.close(terminal)
            return "left open"
        terminal.enter(word)
        wait_until_equal(lambda: soak.mux.written("popped").strip(), word, PATIENCE)
        soak.leave(terminal)
        return word

    def cut_links(self):
        with self._soak.far.network.cut():
            time.sleep(0.1)
        return "all"

    def move_focus_unseen(self):
        """Keys that are typed on a dead link stay with the pane that was on the screen."""
        soak, (seen, other) = self._soak, self._remote
        terminal, word = soak.open(seen, is_far=True), soak.word()
        terminal.type(line := f"\r\n{word}-first")
        soak.keys.check("cut link", {seen: line.encode(), other: b""})
        terminal.expect(line.strip(), PATIENCE)
        with soak.far.network.cut():
            terminal.type(word)
            terminal.expect("keys are waiting", PATIENCE)
            soak.ctl("focus", other)
        soak.keys.check("cut link", {seen: word.encode(), other: b""})
        self._remote.reverse()
        soak.leave(terminal)
        return f"{seen} to {other}"
