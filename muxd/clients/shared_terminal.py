"""A local client's terminal, to which the server may write an echo by itself.

That saves the echo a process and a wake-up. It is only ever a few plain characters, which leave
nothing to undo, so muxctl alone still answers for the terminal's state.
"""

import os
from contextlib import suppress


class SharedTerminal:
    """Takes nothing until it has been given a descriptor. Its transport owns it."""

    def __init__(self) -> None:
        self.fd: int | None = None

    def adopt(self, passed: int) -> None:
        """Opens the terminal afresh, since the client could make its own descriptor block."""
        self.close()
        with suppress(OSError):  # as after su, or if it is no terminal
            self.fd = os.open(os.ttyname(passed), os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)

    def write(self, data: bytes) -> int:
        """Returns how many bytes the terminal took at once."""
        try:
            return 0 if self.fd is None else os.write(self.fd, data)
        except OSError:
            return 0

    def close(self) -> None:
        if self.fd is not None:
            os.close(self.fd)
            self.fd = None
