"""A terminal that notes when each piece of output came, to judge what a typist saw and when."""

import time

from harness.emulator import Emulator
from harness.terminal import Terminal


class RecordingTerminal(Terminal):
    """`arrivals` has the time of each read, and the length of `raw` after it."""

    def __init__(self, *arguments, **options):
        self.arrivals = []
        super().__init__(*arguments, **options)

    def _read(self, limit):
        if count := super()._read(limit):
            self.arrivals.append((time.monotonic(), len(self._raw)))
        return count

    def history(self):
        """Each time, with the text that was then before the cursor on its row."""
        screen, raw, start = Emulator(self.screen.columns, self.screen.lines), self.raw, 0
        for at, end in self.arrivals.copy():
            screen.feed(raw[start:end])
            start = end
            row = screen.buffer[screen.cursor.y]
            text = "".join(row[x].data for x in range(min(screen.cursor.x, screen.columns)))
            yield at, None if screen.cursor.hidden else text
