"""Predicted echo: draws the keys that are on their way to a distant server. No I/O happens here.

The server sends the cursor's row after its output, and says how much input that row reflects. It
sends an empty one unless it has reason to believe that the next key will echo. This applies the
later keys to the row, up to the first whose effect is unknown. So nothing that follows Enter shows
until the server has seen what Enter led to, and a password stays hidden even if it is typed ahead.

A guess is drawn with relative moves inside one row, and the terminal takes it back before it shows
any more output. So the server's output always meets the screen that it expects.
"""

from muxctl.input_queue import UnacknowledgedInput
from muxctl.terminal import UserTerminal
from muxproto.ui.edited_row import EMPTY, EditedRow, keys_in, row_in
from muxproto.wire.messages import Bindings, CursorRow


class Prediction:
    """The guesses for one `cursor_row`. It is dropped when anything else is drawn."""

    def __init__(self, terminal: UserTerminal, message: CursorRow) -> None:
        self._terminal = terminal
        self._true = self._shown = row_in(message)
        self._reflected = message.input
        self._pen = message.pen

    def draw(self, queue: UnacknowledgedInput, bindings: Bindings) -> None:
        if not (self._true and self._shown):
            return
        guess = self._true
        for key, _ in keys_in(queue.since(self._reflected)):
            is_prefix = key.replace(" ", "Space") in (bindings.prefix, bindings.prefix2)
            if is_prefix or (following := guess.after(key)) is None:
                break
            guess = following
        if guess != self._shown:
            change = self._repaint(self._shown, guess)
            self._terminal.guess(change, self._repaint(guess, self._true))
            self._shown = guess

    def _repaint(self, old: EditedRow, new: EditedRow) -> bytes:
        """It leaves the terminal with the program's pen."""
        parts, column, style = [], old.cursor, self._pen
        for at, cell in enumerate(zip(new.text, new.styles, strict=True)):
            if cell == (old.text[at], old.styles[at]):
                continue
            parts.append(_move(at - column))
            if cell[1] != style:
                parts.append(style := cell[1])
            parts.append("\x1b[X" if cell[0] == EMPTY else cell[0])
            column = at + (cell[0] != EMPTY)
        parts += (_move(new.cursor - column), self._pen if style != self._pen else "")
        return "".join(parts).encode()


def _move(columns: int) -> str:
    return f"\x1b[{abs(columns)}{'C' if columns > 0 else 'D'}" if columns else ""
