"""Compares one client's keys with what they did to the cursor's row. No I/O happens here.

That tells how much input the row reflects, and whether the next key can be expected to echo.
"""

from collections import deque
from typing import NamedTuple

from muxd.view.cursor_row import ShownRow
from muxproto.ui.edited_row import NOT_A_KEY, EditedRow, is_character, keys_in

_ENTER = ("Enter", "C-j")
# After these, a line editor starts afresh.
_NEW_LINE = (*_ENTER, "C-c", "C-l")
# After these, a shell's line editor still inserts what is typed. Tab is not one of them, since a
# completion may run ssh, which may ask for a password.
_EDITING = (
    *("Up", "Down", "Left", "Right", "Home", "End", "Delete", "BSpace"),
    *("C-a", "C-e", "C-k", "C-u", "C-w", "C-y", "C-n", "C-p", "C-f", "C-Left", "C-Right"),
)
# Stands for a key that muxd has kept, such as the prefix, and for input that was never looked at.
_MUXDS_OWN = "(muxd's)"
# Longer input is a paste, whose keys are not looked at one by one.
_MOST_TYPED_BYTES = 64
# A password prompt may print these for any key. Other masks, such as *, are no letters. Digits do
# not count either, since a form may move on from a full field of them to a PIN.
_MASKS = "xX"


class Key(NamedTuple):
    """A key that the row may not reflect yet: where it ends in the input, and when it came."""

    name: str
    end: int
    time: float


class EchoCheck:
    """`shown` reflects the input up to `reflected`, and the keys after that are `pending`.

    `echoes` counts the characters that have echoed since the last surprise. `has_doubts` means that
    a key may have put a line editor into another mode, as Escape does with vi keys.
    """

    def __init__(self, offset: int, now: float) -> None:
        self.reflected = offset
        # Earlier input may still be at work.
        self.pending = deque([Key(_MUXDS_OWN, offset, now)])
        self.shown: ShownRow | None = None
        self.echoes = 0
        self.has_doubts = False
        # Whether the last key was one that may have left a mode, with nothing to show for it yet.
        self.is_between_modes = False
        # Whether a character has failed to echo though it was vouched for, and none has since.
        self.was_misled = self._is_vouched_for = False
        # Whether keys were echoing before one that leaves the prompt where it is.
        self._was_echoing = False
        # What is before the first column that the user has been seen to edit, and its place.
        self.prompt = ""
        self._prompt_place: tuple[int, int] | None = None
        # Where Enter was pressed, until the cursor has left. A late echo there proves nothing.
        self._entered_on: ShownRow | None = None
        self._misses_echoes = False

    @property
    def row(self) -> EditedRow | None:
        """With a `start` that keeps Backspace out of the prompt."""
        return self.shown and self.shown.row._replace(start=len(self.prompt))

    def typed(self, data: bytes, offset: int, now: float, is_for_the_pane: bool) -> None:
        """After a reconnection, the start of it may be a repeat."""
        known = self.pending[-1].end if self.pending else self.reflected
        data = data[known - offset :]
        keys = keys_in(data) if len(data) <= _MOST_TYPED_BYTES else [("", len(data))]
        for name, at in keys:
            is_own = not is_for_the_pane and name != NOT_A_KEY
            self.pending.append(Key(_MUXDS_OWN if is_own else name, known + at, now))

    def vouch(self) -> None:
        """There is other evidence that keys will echo, which is as good as one echo."""
        self.echoes = 1
        self._is_vouched_for = True
        self._was_echoing = False

    def compare(self, shown: ShownRow | None, settled_up_to: float) -> bool:
        """Keys that came before that time have had their effect, if they have any.

        Returns False if it is too soon to say which keys the row reflects.
        """
        explained = self._explained(shown) if shown else None
        for _ in range(explained or 0):
            self._confirm(self.pending.popleft())
        overdue = False
        while self.pending and self.pending[0].time <= settled_up_to:
            overdue = True
            self._give_up_on(self.pending.popleft())
        if explained is None and not overdue:
            if self.pending or shown is None:
                return False
            self.echoes = 0
            self._was_echoing = False
        self._adopt(
            shown, is_same_line=self._was_echoing or (explained is not None and not overdue)
        )
        return shown is not None

    def _explained(self, shown: ShownRow) -> int | None:
        """The most keys that would lead to this row."""
        if self.shown is None or self.shown.place != shown.place:
            return None
        row, wanted = self.shown.row, shown.row.before_cursor
        found = 0 if row.before_cursor == wanted else None
        for count, key in enumerate(self.pending, 1):
            if (following := row.after(key.name)) is None:
                break
            row = following
            found = count if row.before_cursor == wanted else found
        return found

    def _confirm(self, key: Key) -> None:
        assert self.shown
        row = self.shown.row
        # In vi, `l` moves over an l just as if it had printed one.
        was_there = row.cursor < row.end and row.text[row.cursor] == key.name
        is_telling = is_character(key.name) and key.name.isalpha() and key.name not in _MASKS
        if is_telling and not (was_there or self._entered_on):
            self.echoes += 1
            self.has_doubts = self._was_echoing = False
        if is_character(key.name) and not was_there:
            self.was_misled = self._is_vouched_for = False
        self.shown = self.shown._replace(row=row.after(key.name) or row)
        self.reflected = key.end

    def _give_up_on(self, key: Key) -> None:
        self.reflected = key.end
        if key.name == NOT_A_KEY:
            return
        if key.name == _MUXDS_OWN:
            self.echoes = 0
            self._was_echoing = False
            return
        row = self.shown and self.shown.row
        wraps = is_character(key.name) and row is not None and row.cursor == len(row.text)
        only_edits = key.name in _EDITING or wraps
        is_tab, is_missed = key.name == "Tab", is_character(key.name) and not wraps
        self._was_echoing = (only_edits or is_tab) and (self._was_echoing or self.echoes > 0)
        self.was_misled |= is_missed and self._is_vouched_for
        self.echoes = 0
        self._is_vouched_for = False
        self.is_between_modes = not (only_edits or is_tab or is_missed or key.name in _ENTER)
        if not only_edits:
            self.has_doubts = key.name not in _NEW_LINE
        if key.name in _ENTER and self._misses_echoes:
            self._entered_on = self.shown
        self._misses_echoes = is_character(key.name)

    def _adopt(self, shown: ShownRow | None, is_same_line: bool) -> None:
        self.shown = shown
        if shown is None:
            return
        before = shown.row.before_cursor
        is_same_line &= shown.place == self._prompt_place
        if not (is_same_line and before.startswith(self.prompt)):
            self.prompt = before
            self._prompt_place = shown.place
        if (entered := self._entered_on) and not (
            entered.place == shown.place and before.startswith(entered.row.before_cursor)
        ):
            self._entered_on = None
