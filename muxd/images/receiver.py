"""Takes a pane's image strings from the sieve, part by part, to the protocol of each."""

import re
import time
from collections.abc import Callable

from muxd.base.image_file import BadImage
from muxd.images.iterm2 import InlineFile
from muxd.images.kitty import KittyProtocol
from muxd.images.sixel import Sixel
from muxd.images.store import ImageStore
from muxd.screen.screen import Screen
from muxd.screen.steps import Steps

# What comes before the data, in a string that has some and in one that may have none.
_HEADER = re.compile(
    rb"_G(?P<kitty>[^;]*);|P(?P<sixel>[\d;]*)q|\]1337;(?:File=(?P<file>[^:]*):|(?P<part>FilePart=))"
)
_WHOLE_HEADER = re.compile(
    rb"_G(?P<kitty>[^;]*)|\]1337;(?:MultipartFile=(?P<parts>.*)|(?P<end>FileEnd))", re.DOTALL
)
_LONGEST_HEADER = 8 << 10
# An unfinished image is dropped once this much other output has followed it.
_MOST_BETWEEN_PARTS = 4 << 10
# A video that is refused would otherwise say so for each of its frames.
_QUIET_SECONDS = 10.0


class Refusals:
    """Why images were refused, until the pane has told its user."""

    def __init__(self) -> None:
        self.untold: list[str] = []
        self._quiet_until = 0.0

    def add(self, failure: Exception) -> None:
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + _QUIET_SECONDS
            self.untold.append(str(failure) or "the server is out of memory")


class Receiver:
    """A bad image is dropped with the rest of its string, and changes nothing."""

    def __init__(self, screen: Screen) -> None:
        self.store = ImageStore(screen)
        self.refusals = Refusals()
        self._kitty = KittyProtocol(self.store, self.refusals.add)
        # The start of the present string, until its header is whole.
        self._header: bytes | None = None
        # Where its data goes, and what to do at its end.
        self._take: Callable[[bytes], None] | None = None
        self._end: Callable[[], Steps[bytes] | None] | None = None
        self._multipart: InlineFile | None = None
        self._offset = 0
        self._is_adjacent = False

    def is_mid_image(self, offset: int) -> bool:
        """Not if other output has followed its last part, as a prompt does after Ctrl-C."""
        has_more = bool(self._take or self._multipart) or self._kitty.is_mid_image
        return has_more and offset == self._offset

    def give_up_if_left(self, offset: int) -> None:
        if offset > self._offset + _MOST_BETWEEN_PARTS:
            self.abandon()

    def begin(self, offset: int) -> None:
        """A string starts, at this offset in all the rest of the pane's output."""
        self._header = b""
        self._take = self._end = None
        self._is_adjacent = offset == self._offset
        self._offset = offset

    def take(self, text: bytes, is_last: bool) -> Steps[bytes] | None:
        """Returns a job if this completes an image. That returns the output that is to follow.

        A job that needs time yields None first. Any other ends in its first step.
        """
        try:
            if self._header is not None:
                text = self._after_header(self._header + text, is_last)
            if self._take:
                self._take(text)
        except (BadImage, OSError) as failure:
            self.refusals.add(failure)
            self.abandon()
        if not is_last:
            return None
        end = self._end
        self._take = self._end = None
        job = end and end()
        return job and self._refusing(job)

    def abandon(self) -> None:
        """The string was cut short."""
        self._kitty.abandon()
        self._header = self._take = self._end = self._multipart = None

    def _after_header(self, text: bytes, is_last: bool) -> bytes:
        self._header = None
        found = _HEADER.match(text, 0, _LONGEST_HEADER)
        if found is None and len(text) < _LONGEST_HEADER:
            found = _WHOLE_HEADER.fullmatch(text) if is_last else None
            self._header = None if is_last else text
        if found is None:
            return b""
        reader: KittyProtocol | InlineFile | Sixel | None = None
        match found.lastgroup:
            case "kitty":
                self._kitty.begin(found["kitty"], self._is_adjacent)
                reader = self._kitty
            case "file":
                reader = InlineFile(self.store, found["file"])
            case "parts":
                self._multipart = InlineFile(self.store, found["parts"])
            case "part":
                self._take = self._multipart.take if self._multipart else None
            case "end":
                reader = self._multipart
                self._multipart = None
            case "sixel":
                reader = Sixel(self.store, found["sixel"])
        if reader:
            self._take = reader.take
            self._end = reader.end
        return text[found.end() :]

    def _refusing(self, job: Steps[bytes]) -> Steps[bytes]:
        try:
            return (yield from job)
        except (BadImage, OSError, MemoryError) as failure:
            self.refusals.add(failure)
            return b""
