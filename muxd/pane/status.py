"""What a pane's program is doing, as far as the user's attention goes. No I/O happens here."""

from typing import NamedTuple

from muxproto.commands.table.common import STATES
from muxproto.text import printable
from muxproto.ui.entries import sign

BLOCKED, ERROR, DONE, WORKING, IDLE = STATES
# These tell how some work has ended. They outlive their job, and last until someone looks.
OUTCOMES = (ERROR, DONE)
MAX_MESSAGE = 500


class Status(NamedTuple):
    """A state, with a line of text and a percentage. `since` is the Unix time of its start."""

    state: str = IDLE
    message: str = ""
    progress: int | None = None
    since: float = 0.0
    # For `done`: the work is over, but nobody has said how it went.
    is_result_unknown: bool = False

    @property
    def sign(self) -> str:
        return sign(self.state, self.is_result_unknown)

    @property
    def rank(self) -> tuple[int, float]:
        """The most urgent sorts first, and of two in one state, the one that has waited longer."""
        return STATES.index(self.state), self.since

    def as_fields(self) -> dict[str, object]:
        """Under the names that listings and formats use."""
        return {
            "program_state": self.state,
            "program_message": self.message,
            "program_progress": self.progress,
            "program_since": round(self.since, 3),
            "program_result_unknown": self.is_result_unknown,
        }


def one_line(text: str) -> str:
    """Text from outside, made short and harmless to a terminal."""
    line = printable(text[: MAX_MESSAGE + 1].replace("\n", " ").replace("\t", " ").strip())
    return line if max(len(line), len(text)) <= MAX_MESSAGE else line[: MAX_MESSAGE - 1] + "…"
