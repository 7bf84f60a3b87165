"""The target for what another host answers, which muxctl shows to the user. It runs no ssh."""

import io
import json
import re
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

import grammar
from shared import as_received, assert_safe_to_print, built_from

from muxctl.remote import following, installing, survey
from muxctl.remote.asker import Answer
from muxctl.remote.failures import why_no_relay
from muxctl.remote.notifications import Notifications
from muxctl.remote.picker import Picker
from muxctl.remote.sidebar import Sidebar
from muxctl.remote.watch import ClientRow, Watch
from muxproto.commands.report import report
from muxproto.files.hosts import Host
from muxproto.text import printable
from muxproto.ui import keys
from muxproto.wire import messages
from muxproto.wire.errors import MuxError, ProtocolError

FAR_TEXT = grammar.words(
    (
        "\x1b]52;c;aGk\a",
        "\x1b[2J",
        "\x9b",
        "\u202e",
        "blocked",
        "running",
        "main",
        "%1",
        "--",
        "-h",
    ),
    ('{"event":', '{"progress":', '{"done":[', '{"failed":', '{"wanted":[', '"a"', "NaN", "}\n"),
    ('{"wanted":["a"]}\n', '{"progress":"a"}\n', '{"ready":true}\n', '{"done":[1]}\n'),
    ("Permission denied (", "unknown command 'relay'", "👩\u200d🔬", "x" * 30),
    '\n\r\t[]{}":, ',
    grammar.ODD,
)
_HOST = Host("far")
_PRESSES = ("Down", "Down", "Right", "Left", "Enter", "C-x", "y", "C-r", "a")
# All that muxctl itself draws with.
_OWN = re.compile(
    r"\x1b\[(?:\d+[HGXm]|2K|\?25h|\?2026[hl])|\x1b[78\\]|\x1b\](?:9;|99;i=|777;notify;)"
)


def _good_answers(text):
    """What a server could answer to each command, with this text wherever there can be any."""
    size = {"cols": 80, "rows": 24}
    status = {"program_state": "blocked", "program_message": text, "program_since": 1.0}
    session = {"name": text, "clients": 1, "windows": 1, "state": "running", "created": 1}
    saved = {"name": text, "windows": 1, "panes": 1, "state": "saved", "saved_at": 1, "age": 1}
    pane = dict.fromkeys(("id", "session", "window_name", "cwd", "command", "title"), text)
    pane |= dict.fromkeys(("window", "index", "pid", "bytes_in", "bytes_out"), 0)
    pane |= {"question": text, "input_unread_seconds": 1.5, "published": None, **size, **status}
    place = {"pane": text, "session": text}
    logged = {"id": 1, "command": text, "cwd": text, "started": 1.0, "seconds": 2.0, "status": 0}
    news = {"mark": text, "has_changed": True, "notifications": [{"title": text, "body": text}]}
    return {
        "list": [session | size | status, saved],
        "panes": [pane, pane | {"id": "%2", "index": 1, "program_progress": 5}],
        "log": [place | logged],
        "search": [place | {"line": 1, "text": text, "time": 1.0}],
        "notifications": news,
    }


class _Link:
    """It is connected, and keeps the requests that have yet to be answered."""

    place, hello, welcome = _HOST, messages.Hello(), messages.Welcome()
    lost_at = problem = None
    cause, needs_user = "", False

    def __init__(self):
        self.requests = []

    def send(self, message):
        self.requests.append(as_received(message))

    def hurry(self):
        pass


def _assert_inert(lines):
    assert all(line == printable(line) for line in lines.split("\n"))


def _watched(answers, text, rng):
    """All that is drawn of the host: its notifications, its rows in the sidebar, and a list."""
    drawn, link, size = [], _Link(), (rng.choice((1, 9, 80)), rng.choice((1, 3, 14)))
    terminal = SimpleNamespace(put=drawn.append, draw=drawn.append, size=lambda: size, outputs=0)
    terminal.is_mid_sequence = terminal.held_until = terminal.unwritten = False
    notifications, sidebar = Notifications(terminal), Sidebar(terminal)
    watch = Watch(link, lambda: None, notifications.add, lambda: 0)

    def answer():
        while link.requests:
            id, command = (request := link.requests.pop(0)).id, request.command
            watch.take([messages.Chunk(id=id, data=text.encode())])
            if rng.random() < 0.1:
                watch.take([messages.Failure(id=id, code="failed", message=text)])
            else:
                watch.take([messages.Result(id=id, value=answers.get(command))])

    watch.look_soon(for_saved=True)
    watch.ask_if_due()
    answer()
    notifications.show(None, rng.choice(("osc9", "osc99", "osc777")))
    sidebar.update([watch])
    sidebar.draw(messages.SidebarRoom(cols=rng.choice((1, 5, 30, 1 << 62)), rows=1 << 62))
    hosts = SimpleNamespace(own=watch, watches=[watch], own_client=ClientRow())
    hosts.list_opened = hosts.hold_keys = hosts.stir = lambda *_: None
    picker = Picker(terminal, None, hosts, rng.choice(("overview", "sessions", "panes")))
    for key in rng.choices(_PRESSES, k=4):
        picker.draw()
        answer()
        picker.press(keys.Event(keys.KEY, b"", key))
    return b"".join(drawn).decode()


def _install(said):
    stream = SimpleNamespace(readline=io.BytesIO(said).readline, write=len, flush=lambda: None)
    with patch.multiple(installing, _offer=lambda *_: {}, _archive=lambda _: b""):
        return installing._converse(stream, _HOST, {}, lambda text: printable(text).encode())


@built_from(FAR_TEXT)
def far_answers(data):
    """Nonsense marks one host as failed, and nothing that it says can act on the terminal."""
    text = data.decode(errors="replace")
    for rng in grammar.steps(data[-4:]):
        answers = _good_answers(name := text[:24])
        for command in rng.choices(list(answers), k=rng.randrange(4)):
            answers[command] = grammar.damaged(answers[command], rng)
        shown = _OWN.sub("", _watched(answers, name, rng))
        assert shown == printable(shown)
        for command in ("list", "panes", "log", "search"):
            rows = survey._rows(command, {}, Answer(answers[command]), _Link())
            assert all(row["host"] == "far" for row in rows)
            if command == "list" or not any("error" in row for row in rows):
                _assert_inert(report(command, {"all": True}, rows))
    with suppress(ProtocolError):
        _assert_inert(json.dumps(following._events_in(messages.Chunk(data=data))))
    with suppress(MuxError):
        assert all(type(note) is str for note in _install(b"muxd-installer\n" + data) or ())
    for status in (1, 127, 255):
        assert_safe_to_print(why_no_relay(_HOST, status, text))
