"""What a program is sent for a paste, whichever command it comes from."""

import re

from muxproto.ui.keys import PASTE_END, PASTE_START

_WOULD_END_IT = re.compile(rb"(?<!\x1b)\x1b++(?=\[201~)")


class Paste:
    """Text as a paste, which is `bracketed` if the program has asked for that.

    A long paste comes in parts, of which only the first `opens` it and only the last `closes` it.
    The text cannot end its own brackets.
    """

    def __init__(
        self, text: bytes, bracketed: bool, opens: bool = True, closes: bool = True
    ) -> None:
        self._bracketed = bracketed
        self._start = PASTE_START if bracketed and opens else b""
        self._end = PASTE_END if bracketed and closes else b""
        self.data = self._start + _WOULD_END_IT.sub(b"", text) + self._end if bracketed else text

    def ending_after(self, written: int) -> bytes:
        """What lets the program out of the paste, if only so many bytes of `data` reach it."""
        if not self._bracketed or (self._start and not written):
            return b""
        if self._end and written >= len(self.data) - len(self._end):
            return self.data[written:]
        return self._start[written:] + PASTE_END
