"""The stack of copied texts."""

import time
from collections.abc import Iterator
from string import digits
from typing import NamedTuple

from muxd.base.events import EventStream
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import LimitExceeded, NotFound, UsageError

MAX_NAMED = 100  # each is a file that the keeper holds open
# The characters of a buffer in `buffer_sample`, and the bytes in `buffer_full`.
_SAMPLE = 200
_MOST_IN_A_FORMAT = 64 << 10
MAX_LOADED = 16 << 20


class Buffer(NamedTuple):
    """One text. A later one has a higher `serial`. An `automatic` one was not named by the user."""

    name: str
    serial: int
    created: int
    automatic: bool
    data: bytes

    @property
    def sample(self) -> str:
        return self._start(50)

    def _start(self, length: int) -> str:
        start = self.data[: 4 * length].decode(errors="replace")[:length]  # up to 4 bytes each
        return start.replace("\n", "\\n").replace("\t", "\\t")

    @property
    def variables(self) -> dict[str, str]:
        """For formats."""
        return {
            "buffer_name": self.name,
            "buffer_size": str(len(self.data)),
            "buffer_created": str(self.created),
            "buffer_sample": self._start(_SAMPLE) + "..." * (len(self.data) > _SAMPLE),
            "buffer_full": self.data[:_MOST_IN_A_FORMAT].decode(errors="replace"),
        }


class BufferAdded(NamedTuple):
    """A buffer has been made or renamed."""

    buffer: Buffer


class BufferRemoved(NamedTuple):
    """The buffer has been deleted, replaced or pushed out."""

    buffer: Buffer


class Buffers:
    """Every buffer, newest first. The registry owns this."""

    def __init__(self, events: EventStream) -> None:
        self._events = events
        self._by_name: dict[str, Buffer] = {}
        self._next_number = 0

    def __iter__(self) -> Iterator[Buffer]:
        return reversed(self._by_name.values())

    def newest(self) -> Buffer | None:
        return next(iter(self), None)

    def newest_unnamed(self) -> Buffer | None:
        return next((each for each in self if each.automatic), None)

    def find(self, name: str | None) -> Buffer:
        if found := self.newest() if name is None else self._by_name.get(name):
            return found
        if name is None:
            raise NotFound("nothing has been copied yet: the prefix and [ open copy mode")
        guess = did_you_mean(name, self._by_name)
        raise NotFound(f"no buffer {quoted(name)}: {guess}'buffers' lists them")

    def add(
        self, data: bytes, limit: int, name: str | None = None, prefix: str = "buffer"
    ) -> Buffer:
        """Without a name, this pushes out the oldest unnamed buffers past the `limit`."""
        newest = self.newest()
        serial = newest.serial + 1 if newest else 0
        if name is None:
            while f"{prefix}{self._next_number}" in self._by_name:
                self._next_number += 1
            for oldest in [each for each in self if each.automatic][limit - 1 :]:
                self.remove(oldest)
            name = f"{prefix}{self._next_number}"
            automatic = True
        elif replaced := self._by_name.get(name):
            self.remove(replaced)
            automatic = replaced.automatic
        else:
            self._check_new(name)
            automatic = False
        buffer = Buffer(name, serial, int(time.time()), automatic, data)
        self.adopt(buffer)
        self._events.announce(BufferAdded(buffer))
        return buffer

    def load(self, data: bytes, limit: int, name: str | None) -> Buffer:
        """As `add`, for text that a command was given and that nobody copied."""
        if len(data) > MAX_LOADED:
            raise LimitExceeded(f"a buffer can be filled with at most {MAX_LOADED >> 20} MiB")
        return self.add(data, limit, name)

    def rename(self, buffer: Buffer, name: str) -> None:
        """The buffer keeps its place in the stack."""
        if name != buffer.name:
            if replaced := self._by_name.get(name):
                self.remove(replaced)
            self._check_new(name)
            self.remove(buffer)
            self.adopt(renamed := buffer._replace(name=name, automatic=False))
            self._by_name = dict(sorted(self._by_name.items(), key=lambda each: each[1].serial))
            self._events.announce(BufferAdded(renamed))

    def adopt(self, buffer: Buffer) -> None:
        self._by_name[buffer.name] = buffer
        if buffer.automatic:
            number = buffer.name[len(buffer.name.rstrip(digits)) :]
            self._next_number = max(self._next_number, int(number[-9:] or 0) + 1)

    def remove(self, buffer: Buffer) -> None:
        del self._by_name[buffer.name]
        self._events.announce(BufferRemoved(buffer))

    def _check_new(self, name: str) -> None:
        if not (0 < len(name) <= 128 and name.isprintable()):
            raise UsageError(f"bad buffer name {quoted(name)}: use 1 to 128 printable characters")
        if sum(not each.automatic for each in self) >= MAX_NAMED:
            raise LimitExceeded(f"there are {MAX_NAMED} named buffers: delete one first")
