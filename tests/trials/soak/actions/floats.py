"""A floating pane, which is opened, typed in, moved, hidden and closed."""

from harness import wait_until_equal
from keys import PATIENCE
from soak import PREFIX

_TOGGLE = PREFIX + "A"


class Floats:
    """It may stay through other actions, shown or hidden."""

    def __init__(self, soak):
        self._soak = soak
        (self._beneath,) = soak.recorders("floats")
        # Where its frame's top left corner is.
        self._pane, self._place, self._is_shown = None, None, False

    def tidy(self):
        if self._pane:
            self._soak.ctl("kill", self._pane)
            self._soak.passing.remove(self._pane)
            self._soak.keys.forget(self._pane)
            self._pane, self._is_shown = None, False

    def floating(self):
        soak, steps = self._soak, []
        terminal = soak.open("floats")
        self._expect(terminal)
        for _ in range(4):
            choices = [self._toggle, self._toggle, self._move, self._close]
            step = soak.chance.choice(choices) if self._pane else self._open
            step(terminal)
            self._expect(terminal)
            terminal.type(word := soak.word())
            soak.keys.check("floating pane", self._nothing() | {self._focused(): word.encode()})
            steps.append(step.__name__[1:])
        soak.leave(terminal)
        return ", ".join(steps)

    def _open(self, _):
        soak = self._soak
        how = "--name", "afloat", "--size", "30x8", "--at", self._new_place()
        self._pane = soak.ctl("float", "floats", *how, "--", *soak.keys.recorder).strip()
        self._is_shown = True
        soak.passing.add(self._pane)
        soak.keys.watch(self._pane)

    def _toggle(self, terminal):
        """The keys on either side of the one that hides or shows it go to different panes."""
        before, after = self._soak.word(), self._soak.word()
        typed = {self._focused(): before.encode()}
        terminal.type(before + _TOGGLE + after)
        self._is_shown = not self._is_shown
        self._soak.keys.check("floating pane", typed | {self._focused(): after.encode()})

    def _move(self, _):
        self._soak.ctl("move-pane", self._pane, "--at", self._new_place())

    def _close(self, _):
        self.tidy()

    def _new_place(self):
        self._place = self._soak.chance.randrange(45), self._soak.chance.randrange(1, 12)
        return "{},{}".format(*self._place)

    def _focused(self):
        return self._pane if self._is_shown else self._beneath

    def _nothing(self):
        return {pane: b"" for pane in (self._beneath, self._pane) if pane}

    def _expect(self, terminal):
        def corners():
            return [(row.index("╭"), y) for y, row in enumerate(terminal.lines) if "╭" in row]

        wait_until_equal(corners, [self._place] if self._is_shown else [], PATIENCE)
