"""Holds the terminal and the signals of an attached client, and lends them to a shell or ssh."""

from __future__ import annotations

import os
import signal
import time

from muxctl.keyboard import DETACH
from muxctl.streams import wait_until_ready
from muxproto.wire.errors import MuxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from muxctl.keyboard import Keyboard
    from muxctl.link import Link
    from muxctl.terminal import UserTerminal

ENDING_SIGNALS = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT}
# How long to wait for the terminal's answers to our probes, before giving it up.
_ANSWER_SECONDS = 0.5
# The scrollback is erased too, since the direct view leaves a pane's text there.
_BLANK = b"\x1b[H\x1b[2J\x1b[3J\x1b[?1049h\x1b[H\x1b[2J"


class Foreground:
    """While it has the terminal, a signal only makes `wakeup` readable."""

    def __init__(self, terminal: UserTerminal, keyboard: Keyboard) -> None:
        self._terminal = terminal
        self._keyboard = keyboard
        self.wakeup, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)

    def signals(self) -> set[int]:
        """The signals that have arrived, once `wakeup` is readable."""
        return set(os.read(self.wakeup, 4096))

    def take(self) -> None:
        """In the background this stops the process, until the shell brings it forward."""
        _catch_signals(False)
        self._terminal.take_over()
        _catch_signals(True)

    def give_back(self, last_line: str = "") -> None:
        self._await_answers()
        self._terminal.give_back(last_line)

    def suspend(self) -> None:
        """Returns when the user's shell has continued us."""
        self.give_back()
        _catch_signals(False)
        os.kill(0, signal.SIGTSTP)
        self.take()

    def lock(self, line: bytes) -> int:
        """Blank the terminal and run this shell line. Returns its status."""
        import subprocess

        self.give_back()
        os.write(self._terminal.fd, _BLANK)
        # Ctrl-Z would stop the lock and show the user's shell.
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        # Without the trap, a key's signal would end the shell while the locking program ran on.
        status = subprocess.call(b"trap : INT QUIT\n" + line, shell=True)
        self._terminal.put(b"\x1b[?1049l")
        self.take()
        if wait_until_ready([self.wakeup], [], 0):
            for number in self.signals() & {signal.SIGTERM, signal.SIGHUP}:
                signal.raise_signal(number)
        self._keyboard.skip_the_rest()
        return status

    def become(self, argv: list[bytes]) -> None:
        """Replace this process, once the terminal has been given back."""
        _catch_signals(False)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(argv[0], argv)

    def log_in(self, link: Link) -> str:
        """Lets ssh ask the user. Returns why that failed, if it did."""
        self.give_back(f"logging in to {link.name}")
        _catch_signals(False)
        self._terminal.hide_typing()
        problem = ""
        last_words = []
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            link.log_in()
        except MuxError as error:
            problem = str(error)
            last_words = [*error.detail.splitlines(), problem]
        except KeyboardInterrupt:
            last_words = ["the login was given up"]
        self.take()
        if wait_until_ready([self.wakeup], [], 0):
            self.signals()  # Ctrl-C has ended the login, and must not end us
        self._terminal.end_login(last_words)
        self._keyboard.skip_the_rest()
        return problem

    def finish_output(self) -> None:
        """Write all queued output, however slowly, unless a signal or the detach key comes."""
        terminal = self._terminal
        while terminal.unwritten and not terminal.gone:
            readable = wait_until_ready([self.wakeup, terminal.fd], [terminal.fd])
            if self.wakeup in readable and self.signals() & ENDING_SIGNALS:
                return
            found = self._keyboard.take(terminal.read()) if terminal.fd in readable else None
            if found and found[0] == DETACH:
                return
            terminal.write()

    def _await_answers(self) -> None:
        """Answers that came after we left would be typed at the user's shell."""
        terminal, keyboard = self._terminal, self._keyboard
        while keyboard.probed_at and not terminal.gone:
            left = keyboard.probed_at + _ANSWER_SECONDS - time.monotonic()
            if left <= 0:
                return
            wait_until_ready([terminal.fd], [terminal.fd] if terminal.unwritten else [], left)
            terminal.write()
            keyboard.take(terminal.read())


def _catch_signals(catch: bool) -> None:
    """With the terminal given back there is nothing to tidy, so signals may act by themselves."""
    for number in (*ENDING_SIGNALS, signal.SIGWINCH, signal.SIGCONT, signal.SIGTSTP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:
            signal.signal(number, (lambda *_: None) if catch else signal.SIG_DFL)
