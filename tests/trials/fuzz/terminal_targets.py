"""Targets for what a user's terminal sends, and for the echo that is predicted from it."""

import random
import re
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

import grammar
from harness.offline import OfflinePane, new_pane
from shared import as_received, built_from, cut_up

from muxctl import keyboard
from muxctl.input_queue import UnacknowledgedInput
from muxctl.prediction import Prediction
from muxd.clients.attachment import _appearance
from muxd.clients.echo_check import EchoCheck
from muxd.input.translating import as_named, as_sent_to
from muxd.screen.style import sgr
from muxd.view.cursor_row import row_of_screen
from muxproto.text import printable
from muxproto.ui import keys
from muxproto.ui.edited_row import EMPTY, keys_in, row_in
from muxproto.wire import messages
from muxproto.wire.errors import ProtocolError

REPLIES = grammar.words(
    ("\x1b]10;rgb:", "\x1b]11;rgba:", "ffff/0/80", "\x1bP>|", "kitty(1)", "\x1b_Gi=31;", "OK"),
    ("\x1b[?62;4c", "\x1b[?1u", "\x1b[?997;1n", "\x1b[6;20;10t", "\x1b[?1;0;256S", "\x1b[?2;0;"),
    ("\x1b]52;c;", "aGk=", "\x1b\\", "\x1b[?", "\x1b[6;", "\x1b[", "\x1b[", "\x1b[27;", "\x1bO"),
    ("\x1b[105;5u", "\x1b[97:65;6u", "\x1b[27;5;13~", "\x1b[57399u", "\x1b[1;2P", "\x1b[[A"),
    ("\x1b[1089::99;5u", "\x1b[97;;229u", "\x1b[200~", "\x1b[201~", "127", "160", "304", "1114111"),
    "\x02\x1b\a\x7f\r;;::/ cdtunS~A023569",
    grammar.ODD,
)
_KEY_MODES = (b"", b"\x1b[>4;1m", b"\x1b[>4;2m", b"\x1b[>1u", b"\x1b[>31u", b"\x1b[?1h\x1b=")
_QUERIES = b"\x1b]10;?\a\x1b]11;?\a\x1b[?996n\x1b[14t\x1b[16t\x1b[?2;1S"
_ANSWERS = re.compile(rb"(?:\x1b\]1[01];rgb:[0-9a-f/]+\a|\x1b\[\??[\d;]+[ntS]){6}")
_ONE_KEY = re.compile(rb"|\x1b\[[\d;:]*[A-Z~u]|\x1bO[A-Za-z]")


def sorted_out(parts):
    """What muxctl queues, keeps and learns, if no time passes between the reads."""
    with patch.object(keyboard, "time", SimpleNamespace(monotonic=lambda: 1.0)):
        reader, own = keyboard.Keyboard(), []
        reader.next_probes(is_first=True)
        for part in filter(None, parts):
            while found := reader.take(part):
                own.append(found[0])
                part = b""
    return bytes(reader.queue.data), own, reader.clipboard, reader.report


@built_from(REPLIES)
def terminal_replies(data):
    """Cuts make no difference, no text of a reply reaches a program, and a key stays one key."""
    data += b"\x1b[?62c"
    queued, _, clipboard, report = whole = sorted_out([data])
    assert whole == sorted_out(cut_up(data))
    assert len(queued) <= len(data)
    assert clipboard is None or re.fullmatch(rb"[\w+/=]*", clipboard.data)
    pane, replies = new_pane(0), []
    pane.screen.answer_through(replies.append)
    appearance = _appearance(as_received(report or messages.Report()))
    assert appearance.version == printable(appearance.version)
    pane.look_like(appearance)
    pane.print(_QUERIES + random.Random(data).choice(_KEY_MODES))
    assert _ANSWERS.fullmatch(b"".join(replies))
    (decoder := keys.KeyDecoder()).feed(queued)
    while event := decoder.take():
        for sent in (as_sent_to(pane, event, pane, was_asked=True), as_named(pane, event)):
            is_character = len(sent.removeprefix(b"\x1b").decode(errors="replace")) <= 1
            assert sent == event.raw or is_character or _ONE_KEY.fullmatch(sent)


ECHOES = grammar.words(
    ("$ ", "ls", "abc", "  ", "\x1b[2m", "\x1b[0m", "\x1b[31;44m", "\x1b[4m", "\x1b[90m", "\x1b[K"),
    ("\x1b[D", "\x1b[D", "\x1b[C", "\x1b[3D", "\x1b[15G", "\x1b[I", "\x1b[P", "\x1b[@", "\r\n"),
    ("\0a\0a", "\0b\0b", "\0\x7f\0\b\x1b[K", "\0\x1b[D\0\b", "\x1b]8;;a\al\x1b]8;;\a", "\x1b[200~"),
    ("\x1b(0", "\x1b(B", "\x1b)0", "\x0e", "\x1b[?6h", "\x1b[?7l", '\x1b[1"q', "\x1b[4:3;58;5;1m"),
    "\0\0\0\0\x7f\x7f\r\b\t\x02\x1b alxé日\u0301☀\ufe0f\udcc3",
)


def _cells(screen):
    """The text and style of each cell. The engine shows an erased one as it does a space."""
    rows = (line.padded(screen.cols) for line in screen.visible_lines())
    return [
        (row.text(x, x + 1).replace(EMPTY, " ") or " ", sgr(style))
        for row in rows
        for start, end, style in row.spans()
        for x in range(start, end)
    ]


def _guess_and_withdraw(screen, message, typed):
    """A guess stays in its row, shows nothing that follows Enter, and leaves no trace."""

    def guesses(typed):
        drawn, queue = [], UnacknowledgedInput()
        queue.acknowledged = message.input
        queue.add(typed, is_key=True)
        terminal = SimpleNamespace(guess=lambda *both: drawn.append(both))
        Prediction(terminal, message).draw(queue, messages.Bindings())
        return drawn

    assert guesses(typed) == guesses(typed + b"\rpassword")
    for guess, withdrawal in guesses(typed):
        before = _cells(screen), screen.cursor, screen.pen
        screen.feed(guess)
        assert screen.cursor[1] == before[1][1] and not screen.is_wrap_pending
        screen.feed(withdrawal)
        assert (_cells(screen), screen.cursor, screen.pen) == before


@built_from(ECHOES)
def predicted_echo(data):
    """Output and keys take turns. Any row that the server reports is one that muxctl accepts."""
    pane, check, offset = OfflinePane(20, 3, history=0, ring=4096), EchoCheck(0, 0), 0
    rng, parts = random.Random(data), data.split(b"\0")[:16]
    for now, (output, typed) in enumerate(zip(parts[::2], [*parts[1::2], b"a"], strict=False)):
        shown = row_of_screen(pane.print(output).screen)
        is_known = check.compare(shown, settled_up_to=now - rng.randrange(3))
        assert 0 <= check.reflected <= offset
        if is_known:
            message = as_received(check.row.as_message(check.reflected, shown.pen))
            assert row_in(message) == check.row
            _guess_and_withdraw(pane.screen, message, typed[:200])
            fields = grammar.damaged(vars(message), rng)
            with suppress(ProtocolError):
                if isinstance(fields, dict):
                    row = row_in(messages.CursorRow.from_wire(fields))
                    for key, _ in keys_in(typed):
                        row = row and row.after(key)
                        assert not row or row_in(row.as_message(0, "")) == row
        assert [0, *(end for _, end in keys_in(typed))][-1] == len(typed)
        check.typed(typed, offset, now, is_for_the_pane=True)
        offset += len(typed)
