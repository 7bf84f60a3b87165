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


class Excerpt:
    """The beginning and the end of one run's output, which is given to `add` as it comes."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        self._head += data[: MAX_RESULT - len(self._head)]
        self._tail = (self._tail + data)[-_TAIL:]

    def last_line(self) -> str:
        return printable(b"".join(self._tail.rstrip().splitlines()[-1:])[-_LONGEST_PROGRESS:])

    def text(self, id: str, end: int) -> str:
        """`end` is where in the run's output this ends."""
        if self._size <= MAX_RESULT:
            return self._head.decode(errors="replace")
        head = self._head[: _character_start(self._head, _HEAD)]
        tail = self._tail[_character_start(self._tail, 0) :]
        cut = (
            f"\n[{self._size - len(head) - len(tail)} bytes were cut here. To read them, call "
            f"output with id={id} and start={end - self._size + len(head)}]\n"
        )
        return head.decode(errors="replace") + cut + tail.decode(errors="replace")

    def first_page(self, end: int) -> tuple[str, int]:
        """As much of the beginning as fits, and where in the run's output that ends."""
        whole = self._size <= MAX_RESULT
        page = self._head if whole else self._head[: _character_start(self._head, MAX_RESULT - 3)]
        return page.decode(errors="replace"), end - self._size + len(page)

    def loss(self, start: int, end: int) -> str:
        """What to say if less came than lies between these offsets."""
        lost = end - start - self._size
        return f"{lost} earlier bytes are no longer kept: redirect to a file" if lost else ""


def how_many_fit(sizes: Iterable[int]) -> int:
    """How many items of these sizes fit in a result, in order. The first always does."""
    total = fitting = 0
    for size in sizes:
        total += size
        if fitting and total > MAX_RESULT:
            break
        fitting += 1
    return fitting


def _character_start(data: bytes, offset: int) -> int:
    found = _LAST_BYTES_OF_A_CHARACTER.match(data, offset)
    return found.end() if found else offset
