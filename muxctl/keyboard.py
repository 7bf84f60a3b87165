"""Sorts what the terminal sends: input for the server, our own keys, and answers to probes."""

from __future__ import annotations

import re
import time

from muxctl.input_queue import UnacknowledgedInput
from muxctl.link import NEVER
from muxctl.probes import note_answer, probes
from muxproto.ui import keys, prefix
from muxproto.wire.messages import Bindings, Clipboard, Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_CLIPBOARD = b"\x1b]52;"
_THEMES = {b"\x1b[?997;1n": "dark", b"\x1b[?997;2n": "light"}
# How long to wait for the rest of what can only be an unfinished sequence.
_SEQUENCE_SECONDS = 1.0
# Twice as long as keys wait for a binding.
_STUCK_SECONDS = 2.0
# A longer answer would not fit in a message.
_MAX_CLIPBOARD = 2 << 20
# After the prefix, while the link is lost, this drops the keys that wait.
DROP_KEY = "BSpace"
# The prefixes with which a remote server's bindings may open a list. A list reaches other hosts, so
# this excludes keys of everyday typing, and keys that a server can make the terminal send.
_DELIBERATE = r"C-[^cdhijlmruwz\[]|[CM]-Space|M-[a-z]|`|F(?!3$)\d+"
_TYPED = (keys.KEY, keys.TEXT, keys.PASTE)
# What the `lists` of the bindings call the key that goes to the next pane that needs the user.
NEXT_WAITING = "next-waiting"
# What a key that is not for the server is for.
DETACH = "detach"
SUSPEND = "suspend"
LIST = "list"
CLICK = "click"
_DIVERTED = "diverted"


class Keyboard:
    """Puts an attached client's input in `queue`, and picks out what is not for the server.

    While it `diverts`, every key is returned to the caller, and none is queued.
    `typed_at` is when the last keystroke was queued.
    """

    def __init__(self) -> None:
        self.report: Report | None = None
        # Set when the terminal must be asked again, as when its theme or its font has changed.
        self.probe_due = False
        # The terminal's answer to a query of its clipboard, until that is passed on.
        self.clipboard: Clipboard | None = None
        self._flush_at = self._forget_prefix_at = NEVER
        self.probed_at: float | None = None
        self.diverts = False
        # Says whether a mouse report is for something that muxctl has drawn.
        self.claims: Callable[[bytes], bool] | None = None
        self.typed_at = 0.0
        self._answers = Report()
        self._answering = False
        self._cell: tuple[int, int] | None = None
        self._clipboard_so_far = bytearray()
        self._reader = prefix.PrefixReader(Bindings.prefix)
        self._after_kitty_prefix = False
        self._given = Bindings()
        self._users_own: set[object] = {((Bindings.prefix,), "A", NEXT_WAITING)}
        self.start_afresh(trusts_server=False)

    def start_afresh(self, trusts_server: bool) -> None:
        """For a new attachment, which gets what has been read and not yet taken.

        The last server's bindings serve until the new one's come.
        """
        self.queue = UnacknowledgedInput()
        # How much input had been acknowledged when a key began to wait, and when that was.
        self._waiting = (0, NEVER)
        self._prefix_length = 0
        self._is_lost = False
        self._trusts_server = trusts_server
        self._use(self._given)

    @property
    def due(self) -> float:
        """The monotonic time at which `take` has something to do without more input."""
        return min(self._flush_at, self._forget_prefix_at)

    @property
    def undelivered(self) -> int:
        """After a detach: the input that never reached a program."""
        return max(self.queue.wanted - self._prefix_length, 0) if self.queue.has_keys else 0

    @property
    def prefix_delivered(self) -> bool:
        """Whether the server was last known to be waiting for the key after the prefix."""
        return self._reader.pending and not self.queue.data

    def bind(self, bindings: Bindings) -> None:
        """For those that the present server has sent."""
        self._use(bindings)
        if self._trusts_server:
            self._users_own |= {(tuple(self._prefixes), *each) for each in bindings.lists.items()}

    def _use(self, bindings: Bindings) -> None:
        self.bindings = self._given = bindings
        if self._is_lost and not bindings.detach:  # there is no server left to ask
            self.bindings = bindings = Bindings(prefix=bindings.prefix)
        self._prefixes = [key for key in (bindings.prefix, bindings.prefix2) if key]
        self._reader.use(self._prefixes, bound=bindings.detach + bindings.suspend)

    def link_is_lost(self, is_lost: bool) -> None:
        if is_lost != self._is_lost:
            self._is_lost = is_lost
            self._use(self._given)

    def next_probes(self, is_first: bool) -> bytes:
        self.probed_at = time.monotonic()
        self.probe_due = False
        return probes(self._answers, is_first)

    def note_cell(self, cell: tuple[int, int] | None) -> None:
        """The size of a cell as the kernel has it. The terminal's own word is more exact."""
        if cell and cell != self._cell:
            self._cell = self._answers.cell_width, self._answers.cell_height = cell
            self.probe_due = True

    def report_again(self) -> None:
        """A server that has crashed may not have saved what the terminal answered."""
        if self.probed_at is None:
            self.report = self._answers

    def take(self, data: bytes) -> tuple[str, keys.Event] | None:
        """Returns what a key of ours is for, and that key. Call again for what follows it."""
        if data and not self.diverts and self._reader.is_plain(data):
            self.queue.add(data, is_key=True)
            self._prefix_length = 0
            self.typed_at = time.monotonic()
            return None
        reader, now = self._reader, time.monotonic()
        overdue = not data and now >= self._flush_at
        if now >= self._forget_prefix_at:
            self._forget_prefix_at = NEVER
            reader.pending = False
            self.withhold()
        # With no more input, an answer may be whole already, and have waited behind a key of ours.
        is_growing = bool(data or self._clipboard_so_far) and not overdue
        if is_growing and reader.decoder.held.startswith(_CLIPBOARD):
            # Decoding a long answer afresh for each read would take quadratic time.
            self._clipboard_so_far += data
            self._flush_at = now + _SEQUENCE_SECONDS if data else self._flush_at
            if not re.search(rb"[^\w;+/=]", data):
                return None
            data = bytes(self._clipboard_so_far)
        self._clipboard_so_far.clear()
        reader.decoder.feed(data)
        while found := reader.take(each_key=self.diverts, flush=overdue):
            if purpose := self._sort(*found):
                return purpose, found[1]
        if not (unfinished := reader.decoder.held):
            self._flush_at = NEVER
        elif data or self._flush_at == NEVER:
            patient = len(unfinished) > (1 if self.probed_at else 2) or self._answering
            patient |= self._after_kitty_prefix  # there, Escape is never a lone byte
            self._flush_at = now + max(_SEQUENCE_SECONDS * patient, self._given.escape_time / 1000)
        return None

    def skip_the_rest(self) -> None:
        """Discard the input that has been read and not taken, and forget an unfinished paste."""
        self._reader.decoder = keys.KeyDecoder()

    def settle(self, event: keys.Event, is_ours: bool) -> None:
        """After a key that may open a list: pass it to the server, unless muxctl has used it."""
        if is_ours or self.diverts:
            self.withhold()
        else:
            self._queue(event.raw, is_key=True)

    def withhold(self) -> None:
        """The key after the prefix was ours, so the server must stop waiting for one."""
        self._queue(keys.NO_KEY, is_key=False)

    def _sort(self, role: int, event: keys.Event) -> str:
        """Returns what it is for, if it is ours."""
        bindings, key = self.bindings, event.key
        if event.kind == keys.REPLY:
            self._answer(event.whole)
            return ""
        if event.kind == keys.MOUSE and self.claims and self.claims(event.whole):
            return CLICK
        is_key = event.kind in _TYPED and role != prefix.PREFIX
        is_stuck = self._is_stuck()
        if role == prefix.PREFIX and bindings.prefix_timeout:
            self._forget_prefix_at = time.monotonic() + bindings.prefix_timeout / 1000
        elif not self._reader.pending:
            self._forget_prefix_at = NEVER
        if role == prefix.BOUND:
            if key in bindings.detach or (is_stuck and key in bindings.detach_if_stuck):
                return DETACH
            if key in bindings.suspend:
                return SUSPEND
            if key == DROP_KEY and self._is_lost:
                self.queue.drop()
                self._prefix_length = 0
                return ""
            if key in bindings.lists and self._may_list():
                return LIST
        if self.diverts:
            if role == prefix.BOUND:
                self.withhold()  # the prefix may have been queued before the diversion began
            return _DIVERTED if is_key and role == prefix.PASS else ""
        self._queue(event.raw, is_key)
        self._after_kitty_prefix = (
            self._reader.pending and event.whole.endswith(b"u") and len(event.whole) > 2
        )
        return ""

    def _is_stuck(self) -> bool:
        """Whether the server has taken no input for a while, as of this key."""
        acknowledged, since = self._waiting
        if not self.queue.data or self.queue.acknowledged != acknowledged:
            self._waiting = (self.queue.acknowledged, since := time.monotonic())
        return time.monotonic() > since + _STUCK_SECONDS

    def is_users_own(self, key: str) -> bool:
        """Whether the user has chosen the prefix and this key after it, and no far server has."""
        return (tuple(self._prefixes), key, self.bindings.lists.get(key)) in self._users_own

    def _may_list(self) -> bool:
        return self._trusts_server or all(re.fullmatch(_DELIBERATE, key) for key in self._prefixes)

    def _queue(self, raw: bytes, is_key: bool) -> None:
        self.queue.add(raw, is_key)
        if is_key:
            self.typed_at = time.monotonic()
        self._prefix_length = self._prefix_length + len(raw) if self._reader.pending else 0

    def _answer(self, reply: bytes) -> None:
        if reply.startswith(_CLIPBOARD):
            text = reply.rpartition(b";")[2].rstrip(b"\a\x1b\\")
            self.clipboard = Clipboard(data=text) if len(text) <= _MAX_CLIPBOARD else None
            return
        if reply.endswith(b"n"):
            theme, before = _THEMES.get(reply, self._answers.theme), self._answers.theme
            self._answers.theme = theme
            self.probe_due |= theme != before and bool(before or self.probed_at is None)
            return
        self._answering = self.probed_at is not None and not reply.endswith(b"c")
        had_sixel = self._answers.sixel_colors
        note_answer(self._answers, reply)
        if self._answers.sixel_colors and not had_sixel:
            self.probe_due = True  # for its limits, which the server must know before it draws
        elif not self._answering:
            self.report = self._answers
            self.probed_at = None
