"""What the sieve cuts a program's output into."""

import re
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

CLIPBOARD = b"\x1b]52;"
# Each part of an image's string but the first starts with this, in place of its real opening.
IMAGE_GOES_ON = b"_+"
CURSOR_POSITION = re.compile(rb"\x1b\[(\d{0,9})(?:;(\d{0,9}))?[Hf]")


class PieceKind(Enum):
    """Where a piece of output may go."""

    SHOWN = auto()  # for terminals and the screen
    QUERY = auto()  # for the screen alone, which answers
    ANSWER = auto()  # for the program: the answer to a query that the screen knows nothing of
    REWRITTEN = auto()  # shown, as muxd.screen.rewrites has it
    CLEAR = auto()  # shown, as muxd.screen.clearing has it, since it may clear the screen
    EFFECT = auto()  # for terminals alone: the clipboard, a progress bar
    NOTIFICATION = auto()  # for muxd alone, which passes its text on
    STATUS = auto()  # for muxd alone: the program says what it is doing
    COMMAND_MARK = auto()  # shown; a shell says where a prompt or a command starts or ends
    FRAME = auto()  # shown; the program starts a synchronized update
    FLASH = auto()  # shown; the program reverses the screen, which is the visual bell
    TITLE = auto()  # a push or pop of the title
    WINDOW_NAME = auto()  # for muxd alone: a name for the program's window
    CLIPBOARD_QUERY = auto()  # for muxd alone, which answers from a buffer
    FOR_ITERM2 = auto()  # for control clients alone: iTerm2's shell integration and the like
    IMAGE = auto()  # for muxd alone: a string with an image or a command for one, or its last part
    IMAGE_PART = auto()  # any other part of such a string
    IMAGE_CUT = auto()  # that string has been cut short
    TERMINAL_CURSOR = auto()  # shown, once its moves of the cursor are made relative to the pane
    OWN_MARK = auto()  # for muxd alone: such a mark from its own integration, or from `run`


OF_IMAGES = (PieceKind.IMAGE, PieceKind.IMAGE_PART, PieceKind.IMAGE_CUT)


class Piece(NamedTuple):
    """Text, or one sequence, and where it may go."""

    kind: PieceKind
    data: bytes
    setting: str = ""  # the name under which muxd.screen.settings remembers it
    options: tuple[str, ...] = ()  # it is dropped unless each of these allows it

    def cut_after(self, sequence: re.Pattern[bytes]) -> list["Piece"]:
        """Text with everyday sequences, in parts that end at each match. Others stay whole."""
        if self.kind is not PieceKind.SHOWN or self.setting or self.options:
            return [self]
        ends = [0, *(found.end() for found in sequence.finditer(self.data)), len(self.data)]
        return [self._replace(data=self.data[a:b]) for a, b in pairwise(ends) if a < b]


def osc_parts(sequence: bytes) -> tuple[bytes, bytes]:
    """The number of an OSC that the sieve has passed, and what follows that."""
    body = sequence.removeprefix(b"\x1b]").removesuffix(b"\a").removesuffix(b"\x1b\\")
    return body.partition(b";")[::2]
