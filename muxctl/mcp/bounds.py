"""Keeps a tool's result small enough for a model to read, and says how to get what was cut."""

import re
from collections.abc import Iterable

from muxproto.text import printable

# In bytes of a command's output, and in characters of anything else.
MAX_RESULT = 16_000
# A failure is most often explained at the end, so that gets the larger part.
_HEAD = MAX_RESULT // 4
_TAIL = MAX_RESULT - _HEAD
_LAST_BYTES_OF_A_CHARACTER = re.compile(rb"[\x80-\xbf]{0,3}")
_LONGEST_PROGRESS = 200
# A line that has no end is taken as it is at this length.
_LONGEST_LINE = 1 << 20
_LINES = re.compile(rb"[^\n]*\n|[^\n]+")


class Excerpt:
    """The beginning and the end of some output, which is given to `add` as it comes.

    With a `pattern`, only the lines that match count. Of a line that a carriage return has written
    over, as a progress bar does, only what was left counts.
    """

    def __init__(self, pattern: re.Pattern[str] | None = None) -> None:
        self._pattern = pattern
        self._head = bytearray()
        self._tail = b""
        # How much has come, how much of that counts, and the last line if it is unfinished.
        self._given = self._size = 0
        self._line = b""
        # Pairs of a length of the head, and how much had come for that. Between two, none was lost.
        self._offsets = [(0, 0)]

    def add(self, data: bytes) -> None:
        start = self._given - len(self._line)
        self._given += len(data)
        lines, newline, self._line = (self._line + data).rpartition(b"\n")
        self._take(lines + newline, start)
        if len(self._line) > _LONGEST_LINE:
            self._finish()

    @property
    def fits(self) -> bool:
        return self._size + len(self._line) <= MAX_RESULT

    def last_line(self) -> str:
        last = (self._tail + self._line).rstrip().splitlines()[-1:]
        return printable(b"".join(last)[-_LONGEST_PROGRESS:])

    def text(self, id: object, end: int) -> str:
        """`end` is where in the whole output this ends."""
        self._finish()
        if self._size <= MAX_RESULT:
            return self._head.decode(errors="replace")
        head, start = self._beginning(_HEAD, end)
        tail = self._tail[_character_start(self._tail, 0) :]
        cut = (
            f"\n[{self._size - len(head) - len(tail)} bytes were cut here. To read them, call "
            f"output with id={id} and start={start}]\n"
        )
        return head.decode(errors="replace") + cut + tail.decode(errors="replace")

    def first_page(self, end: int) -> tuple[str, int]:
        """As much of the beginning as fits, and where in the whole output that ends."""
        self._finish()
        if self._size <= MAX_RESULT:
            return self._head.decode(errors="replace"), end
        page, stop = self._beginning(MAX_RESULT - 3, end)
        return page.decode(errors="replace"), stop

    def loss(self, start: int, end: int) -> str:
        """What to say if less came than lies between these offsets."""
        lost = end - start - self._given
        return f"{lost} earlier bytes are no longer kept: redirect to a file" if lost else ""

    def _finish(self) -> None:
        self._take(self._line, self._given - len(self._line))
        self._line = b""

    def _take(self, lines: bytes, start: int) -> None:
        if not (self._pattern or b"\r" in lines):
            self._keep(lines, start)
            return
        for line in _LINES.findall(lines):
            shown = _overwritten(line)
            if not self._pattern or self._pattern.search(shown.decode(errors="replace")):
                self._keep(shown, start)
            start += len(line)

    def _keep(self, data: bytes, start: int) -> None:
        if len(self._head) < MAX_RESULT:
            self._offsets.append((len(self._head), start))
            self._head += data[: MAX_RESULT - len(self._head)]
        self._size += len(data)
        self._tail = (self._tail + data)[-_TAIL:]

    def _beginning(self, size: int, end: int) -> tuple[bytearray, int]:
        """About so many bytes, and the offset in the whole output from which to read on."""
        if self._pattern or self._size != self._given:  # only a whole line can be read on from
            size = self._head.rfind(b"\n", 0, size) + 1 or size
        size = _character_start(self._head, size)
        kept, given = max(each for each in self._offsets if each[0] <= size)
        return self._head[:size], end - self._given + given + size - kept


def _overwritten(line: bytes) -> bytes:
    """The last frame. One that was shorter than another has most likely erased the rest."""
    frames = [each for each in line.removesuffix(b"\n").split(b"\r") if each]
    last = b"".join(frames[-1:])
    return (last.rstrip(b" ") if b"\r" in line else last) + b"\n" * line.endswith(b"\n")


def how_many_fit(sizes: Iterable[int]) -> int:
    """How many items of these sizes fit in a result, in order. The first always does."""
    total = fitting = 0
    for size in sizes:
        total += size
        if fitting and total > MAX_RESULT:
            break
        fitting += 1
    return fitting


def _character_start(data: bytes | bytearray, offset: int) -> int:
    found = _LAST_BYTES_OF_A_CHARACTER.match(data, offset)
    return found.end() if found else offset
