"""What a feature implements in order to be told of a pane's output and input."""

from typing import TYPE_CHECKING

import trio

from muxd.pane.pieces import Piece

if TYPE_CHECKING:
    from muxd.pane.pane import Pane


class Follower:
    """Follows a pane's output and input. Those are hot paths, which the event stream is not for.

    Each method is called by the task that reads or writes the PTY, and so must not wait. A failure
    in following output is only logged, since the end of that task would be the end of the program.
    """

    # Whether it draws the pane, and so needs the screen to keep its cache of rows.
    reads_rows = False

    def output_arriving(self, pane: "Pane", data: bytes) -> None:
        """These whole sequences have entered the ring. The screen has yet to take them."""

    def piece_noticed(self, pane: "Pane", piece: Piece) -> None:
        """The sieve found something that is more than text, at this point in the output."""

    def output_shown(self, pane: "Pane") -> None:
        """The reader has finished a slice, and the screen is up to date with the ring."""

    def output_ended(self, pane: "Pane") -> None:
        """No more output will come."""

    def input_queued(self, pane: "Pane") -> None:
        """Input is on its way to the program, from anyone."""

    def user_typed(self, pane: "Pane") -> None:
        """Some of that input came from an attached client."""


class Waker(Follower):
    """Wakes one task that is waiting for a pane's output."""

    def __init__(self) -> None:
        self.woken = trio.Event()

    def output_shown(self, pane: "Pane") -> None:
        self.woken.set()

    def output_ended(self, pane: "Pane") -> None:
        self.woken.set()
