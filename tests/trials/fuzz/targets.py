"""One function of bytes for each parser. It raises if the parser breaks a promise."""

import math
import os
import random
import re
import tempfile
from contextlib import suppress
from types import SimpleNamespace

import far_targets  # noqa: F401
import grammar
import image_targets  # noqa: F401  (it adds its targets)
import mark_targets  # noqa: F401
import msgpack
import query_targets  # noqa: F401
import saved_targets  # noqa: F401
import terminal_targets  # noqa: F401
import trio
import trio.testing
import web_targets  # noqa: F401
import word_targets
from harness import streams
from harness.offline import new_pane, new_world
from pane_output import pane_output, rows_of
from shared import TARGETS, assert_safe_to_print, built_from, cut_up, over_the_wire

from muxd import config as settings
from muxd.base.events import EventStream
from muxd.base.records import decode
from muxd.features.consoles.prompt import PROMPT, ConsolePrompt, PromptOutput
from muxd.features.workspaces.plans import reader as workspace_files
from muxd.formats.drawing import drawn, drawn_over
from muxd.formats.inert import inert
from muxd.frontends.tmux import grammar as tmux_grammar
from muxd.frontends.tmux.targets import Finder
from muxd.input import mouse
from muxd.model import cells, layout_strings
from muxd.model import layout as layouts
from muxd.model.grants import OWNER
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.model.targets import in_session, resolve
from muxd.operations import arranging, creating, viewing
from muxd.pane import checkpoint as checkpoints
from muxd.pane.evidence import Evidence
from muxd.pane.notifications import MAX_BYTES, Notifications
from muxd.pane.pane import Pane
from muxd.pane.pieces import PieceKind
from muxd.pane.reports import Bar, Claim, read_report
from muxd.pane.sieve import Sieve
from muxd.pane.status import MAX_MESSAGE
from muxd.recovery.sessions import session_from
from muxd.recovery.sessions import session_record as record_of
from muxd.screen.answers import Appearance
from muxd.screen.engine import Terminal
from muxd.screen.library import EngineError
from muxd.screen.line import BLANK
from muxd.screen.screen import Screen
from muxd.screen.steps import at_once
from muxd.screen.style import PLAIN
from muxd.settings import DEFAULTS, Config
from muxd.view.expansion import FormatExpansion, Formats
from muxd.view.format_context import FormatContext
from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.parsing import parse_line
from muxproto.commands.table.common import STATES
from muxproto.text import printable
from muxproto.ui.keynames import NAMED_KEYS, parse_key
from muxproto.ui.keys import MOUSE, legacy_bytes
from muxproto.ui.line_editor import MAX_LINE, LineEditor
from muxproto.ui.prefix import PrefixReader
from muxproto.wire import messages as wire
from muxproto.wire.errors import MuxError, NotFound, ProtocolError, UsageError
from muxproto.wire.framing import FrameReader, pack

built_from(grammar.BYTES)(pane_output)
__all__ = ["TARGETS", "word_targets"]


@built_from(grammar.FRAMES)
def framing(data):
    """Where the stream is cut makes no difference."""

    def read(parts):
        reader, frames = FrameReader(), []
        try:
            for part in parts:
                reader.feed(part)
                frames += iter(reader.take, None)
        except ProtocolError as error:
            frames.append(error)
        return repr(frames)

    for stream in (data, len(data).to_bytes(4) + data):
        assert read([stream]) == read(cut_up(stream))


@built_from(grammar.BYTES)
def messages(data):
    """What is accepted has the declared types, and can be sent on unchanged."""
    for rng in grammar.steps(data):
        kind = rng.choice(wire.Message.__subclasses__())
        whole = wire.encode(kind(**{name: getattr(kind, name) for name in kind._types}))
        fields = grammar.damaged(msgpack.unpackb(whole[4:]), rng)
        with suppress(ProtocolError):
            if isinstance(fields, dict) and (message := wire.decode(fields)):
                for name, expected in kind._types.items():
                    assert expected in (None, type(getattr(message, name)))
                frame = wire.encode(message)
                assert wire.encode(wire.decode(msgpack.unpackb(frame[4:]))) == frame
        command = rng.choice(list(COMMANDS.values()))
        given = {arg.name: grammar.value(rng) for arg in command.args if rng.random() < 0.4}
        with suppress(UsageError):
            checked = command.check(given)
            assert list(checked) == [arg.name for arg in command.args]
            assert over_the_wire(checked) == checked


@built_from(grammar.COMMAND_LINES)
def command_lines(data):
    """The server accepts whatever the client's parser does."""
    name = random.Random(data).choice(list(COMMANDS))
    for line in (os.fsdecode(data), f"{name} {os.fsdecode(data)}"):
        try:
            command, given = parse_line(line)
        except UsageError as error:
            assert_safe_to_print(error)
        else:
            command.check(msgpack.unpackb(pack(given)[4:]))


@built_from(grammar.OUTPUT)
def sieve(data):
    """Cuts make no difference, and what reaches terminals is UTF-8 that asks them nothing."""

    def sifted(parts):
        sieve = Sieve()
        pieces = [piece for part in parts for piece in sieve.sift(part)]
        relayed = (
            PieceKind.SHOWN,
            PieceKind.CLEAR,
            PieceKind.FRAME,
            PieceKind.FLASH,
            PieceKind.EFFECT,
            PieceKind.COMMAND_MARK,
        )
        shown = b"".join(p.data for p in pieces if p.kind in relayed)
        return shown, [piece for piece in pieces if piece.kind is not PieceKind.SHOWN]

    shown, others = sifted([data])
    assert sifted(cut_up(data)) == (shown, others)
    assert not re.search("[\x05\x80-\x9f]", shown.decode())
    assert sifted([shown])[0] == shown
    terminal, replies = Terminal.blank(10, 3), []
    terminal.answer_through(replies.append)
    terminal.feed(shown)
    assert not replies
    assert terminal.number("VT_GROUND")


@built_from(grammar.REPORTS)
def reports(data):
    """Whatever a program reports, its status and notifications are short, and can be saved."""
    evidence, notifications = Evidence(), Notifications()
    for body in data.split(b"\0"):
        for piece in Sieve().sift(b"\x1b]%s\a" % body):
            if piece.kind is PieceKind.NOTIFICATION and (texts := notifications.read(piece.data)):
                assert max(map(len, over_the_wire(texts))) <= MAX_BYTES
            report = read_report(piece.data)
            if isinstance(report, Claim):
                evidence.claim(*report)
            elif isinstance(report, Bar):
                evidence.bar = report.status
        evidence.conclude()
        state, message, progress, *_ = evidence.status
        assert state in STATES and progress in (None, *range(101))
        assert message == printable(message)[:MAX_MESSAGE]
    assert decode(Evidence, over_the_wire(vars(evidence))) == evidence


@built_from(grammar.KEYS)
def keys(data):
    """No byte is lost or repeated, and a mouse report survives translation."""
    screen = Screen.blank(10, 3, 0)
    screen.feed(b"\x1b[?1003h\x1b[?1006h")
    for each_key, flush in ((False, False), (True, False), (False, True), (True, True)):
        reader, events = PrefixReader("C-b"), []
        for part in cut_up(data):
            reader.decoder.feed(part)
            while taken := reader.take(each_key=each_key, flush=flush):
                events.append(taken[1])
        assert b"".join(event.raw for event in events) + reader.decoder.held == data
        assert len(reader.decoder.held) < 128
        for event in events:
            assert event.raw
            event.key.encode()
            if event.kind == MOUSE and (report := mouse.decode(event.whole)):
                assert mouse.decode(mouse.encode(report, screen.modes.mouse)) == report


@built_from(grammar.KEY_NAMES)
def key_names(data):
    """A canonical name is its own canonical name, and can be a prefix."""
    try:
        name = parse_key(os.fsdecode(data))
    except UsageError as error:
        assert_safe_to_print(error)
    else:
        assert parse_key(name) == name
        assert legacy_bytes(name)


def new_registry():
    """`main` has two windows, three panes and a client. `other` has one pane."""
    registry = Registry(Config(), EventStream())
    session = creating.create(registry, "main", new_pane(0))
    window = creating.add_window(registry, session, new_pane(1), (12, 4))
    arranging.rename(registry, window, "a.1")
    arranging.put_beside(registry, new_pane(2), window.focus, arranging.Placement(across=True))
    viewing.join(registry, Client("c", window, window.focus, (12, 4)))
    session.clients[0].appearance = Appearance()
    creating.create(registry, "other", new_pane(3))
    return registry


_REGISTRY = new_registry()


@built_from(grammar.TARGETS)
def targets(data):
    """The parts of a target belong together, and its pane's id names the same pane."""
    for client, calling in ((None, ""), (None, "%3"), (*_REGISTRY.clients(), "")):
        try:
            window, pane, *_ = resolve(_REGISTRY, os.fsdecode(data), OWNER, client, calling)
            session = window.session
        except NotFound as error:
            assert_safe_to_print(error)
        else:
            assert pane in window and window in session.windows
            assert resolve(_REGISTRY, pane.id, OWNER, None, "")[:2] == (window, pane)


@built_from(grammar.FORMATS)
def formats(data):
    """A format gives text that can be drawn, or one line that says why not."""
    window = _REGISTRY.sessions["main"].windows[1]
    world = new_world(_REGISTRY)
    jobs = SimpleNamespace(output=lambda source, command, place: (inert(command), math.inf))
    try:
        place = FormatContext(world, window, window.focus, None)
        text = FormatExpansion(Formats(world, jobs)).expand(
            os.fsdecode(data), place, with_time=True
        )
    except MuxError as error:
        assert_safe_to_print(error)
    else:
        assert "\x1b" not in drawn(text).text()
    with suppress(MuxError):  # as tmux reads it, which forgives mistakes
        text = FormatExpansion(Formats(world, jobs), in_tmux=True).expand(os.fsdecode(data), place)
        assert len(drawn_over(BLANK.padded(40), text, PLAIN, 40).line.cells) == 40


@built_from(grammar.TMUX_CONFIG)
def tmux_config(data):
    """A script that is read prints as one that reads the same, since that is how it is kept."""
    around = SimpleNamespace(
        variable=lambda name: name.lower(),
        assign=lambda *_: None,
        holds=lambda condition: len(condition) % 2,
        alias={"al": "next ; send x"}.get,
    )
    with suppress(MuxError):
        printed = tmux_grammar.parse(os.fsdecode(data), around, "file").printed()
        try:
            assert tmux_grammar.parse(printed, around).printed() == printed
        except MuxError as error:
            raise AssertionError(printed) from error


@built_from(grammar.TMUX_TARGETS)
def tmux_target(data):
    """A target of any kind gives a pane that is there, or tmux's error."""
    current = in_session(_REGISTRY.sessions["main"])
    for kind in ("session", "window", "pane", "index"):
        with suppress(NotFound):
            finder = Finder(_REGISTRY, current, lambda window: window.name or "")
            assert finder.find(os.fsdecode(data), kind).is_there


@built_from(grammar.TMUX_LAYOUTS)
def tmux_layout(data):
    """A layout string that is accepted tiles its area with the panes that it was given."""
    body = data.decode("latin-1")
    with suppress(MuxError):
        tree, area = layout_strings.read(f"{layout_strings.checksum(body):04x},{body}", [7])
        assert layouts.arrange(tree, area)[0][7].size == area


@built_from(grammar.BYTES)
def line_editor(data):
    """The cursor stays in the line, and the line within its limit."""
    editor = LineEditor()
    presses = [*NAMED_KEYS[:15], *(f"C-{letter}" for letter in "abdefhkuw"), *"a日"]
    for byte in data:
        if byte >= 250:
            editor.insert("word " * 300)
        elif (key := presses[byte % len(presses)]) == "Enter":
            line = editor.text
            assert (editor.accept(), editor.text) == (line, "")
        else:
            editor.press(key)
        assert 0 <= editor.cursor <= len(editor.text) <= MAX_LINE


@built_from(grammar.TYPING)
def prompt(data):
    """A terminal that follows the echo shows the line that the editor holds."""
    terminal = Terminal.blank(1000, 2)

    async def perform(*_):
        raise NotFound("there is no server")

    async def visit():
        output = PromptOutput("door", terminal.feed, trio.lowlevel.checkpoint, bytes.decode)
        prompt = ConsolePrompt(output, perform, [])
        async with trio.open_nursery() as nursery:
            nursery.start_soon(prompt.run, None)
            for part in cut_up(data[:100]):
                prompt.typed(part)
                await trio.testing.wait_all_tasks_blocked()
            prompt.left()
        return prompt.state()

    text, cursor, *_ = trio.run(visit)
    # Terminals disagree on the width of the rarer characters.
    if all(c < "\xa0" or c in "é日" for c in data.decode(errors="ignore")):
        x, y = terminal.cursor
        line = terminal.screen()[y].padded(1000)
        assert line.text().rstrip() == (PROMPT + printable(text)).rstrip()
        assert line.text(0, x) == PROMPT + printable(text[:cursor])


@built_from(grammar.CONFIG)
def config(data):
    """A file gives usable settings, or one line that names it."""
    name = random.Random(data).choice([*grammar.SETTINGS, "bindings.x"]).encode()
    for content in (data, b"%s = %s" % (name, data), b"%s = '''%s'''" % (name, data)):
        with tempfile.NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            try:
                loaded = settings.load(file.name)
            except MuxError as error:
                assert_safe_to_print(error)
                assert str(error).startswith(file.name)
            else:
                in_force = DEFAULTS.beneath(loaded)
                PrefixReader("C-b").use(in_force.prefixes())
                assert decode(Config, over_the_wire(vars(loaded))) == loaded
                assert 0 <= in_force.option("history") <= 1_000_000


@built_from(grammar.WORKSPACE)
def workspace(data):
    """A file gives plans whose layouts hold their panes, or one line that says what is wrong."""
    for around in (b"%s", b"name='s'\n[[windows]]\n%s", b"name='s'\nwindows=[{rows=[{%s}]}]"):
        try:
            plans = workspace_files.read_text(around % data, b"/project/file", (80, 24))
        except MuxError as error:
            assert_safe_to_print(error)
            continue
        for window in (window for plan in plans for window in plan.windows):
            assert layouts.arrange(window.tree, window.size)[0].keys() == window.panes.keys()
            assert all(os.path.isabs(pane.directory) for pane in window.panes.values())


@built_from(grammar.BYTES)
def layout(data):
    """A tree that is accepted tiles its window, down to the last pane."""
    saved = [True, [0, [False, [1, [True, [2, 4], [1, 1]], 5], [1, 2.5, 1]]], [1.0, 3.0]]
    for rng in grammar.steps(data):
        candidate = grammar.damaged(saved, rng)
        try:
            tree = layouts.from_data(candidate)
        except ValueError:
            continue
        saved = candidate if isinstance(candidate, list) else saved
        assert layouts.from_data(over_the_wire(tree)) == tree
        while len(leaves := layouts.leaves(tree)) > 1:
            cols, rows = (least + rng.randrange(9) for least in layouts.minimum(tree))
            panes, dividers = layouts.arrange(tree, (cols, rows))
            rects = [*panes.values(), *(divider.rect for divider in dividers)]
            assert all(min(rect.cols, rect.rows) > 0 for rect in rects)
            assert sum(rect.cols * rect.rows for rect in rects) == cols * rows
            tree = cells.without(tree, (80, 24), rng.choice(leaves))


@built_from(grammar.BYTES)
def session_record(data):
    """A damaged record is refused while that is tolerated, or else gives a working session."""
    for rng in grammar.steps(data[:16]):
        record = grammar.damaged(record_of(_REGISTRY.sessions["main"]), rng)
        registry = Registry(Config(), EventStream())
        try:
            session = session_from(record, registry, {n: new_pane(n) for n in range(3)})
        except Exception:
            continue
        if session:
            registry.adopt(session)
            panes = list(session.panes())
            assert len(panes) == len(set(panes))
            over_the_wire(record_of(session))
            creating.add_window(registry, session, new_pane(9), (12, 4))
            assert all(1 <= side <= 1000 for pane in panes for side in pane.size)


@built_from(grammar.BYTES)
def checkpoint(data):
    """A checkpoint and the ring give the screen back. A damaged snapshot is refused."""
    pane, rng = new_pane(0), random.Random(data)
    pieces = [streams.exotic(step, 12, 4).encode() for step in grammar.steps(data[:120])]
    moment = rng.randint(0, len(pieces))
    pane.output.take(b"".join(pieces[:moment]))
    saved = at_once(checkpoints.checkpoint(pane, lambda: 0, portable=False))
    pane.output.take(b"".join(pieces[moment:]))
    kept = over_the_wire(checkpoints.packed(saved))
    opened = checkpoints.Opened.of(decode(checkpoints.Checkpoint, kept))
    again = Pane(0, pane.program, pane.ring, opened.loaded.screen(100), EventStream())
    assert checkpoints.catch_up(again, opened.offset, [], {"served": [], "titles": []})
    assert rows_of(again.screen) == rows_of(pane.screen)
    assert again.screen.cursor == pane.screen.cursor

    snapshot = bytearray(saved["snapshot"])
    snapshot[rng.randrange(len(snapshot))] ^= rng.randrange(1, 256)
    try:
        checkpoints.Opened.of(checkpoints.packed(saved | {"snapshot": snapshot}))
    except EngineError:
        return
    raise AssertionError("a damaged snapshot was accepted")
