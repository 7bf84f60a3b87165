"""What fuzzing has found, each in its smallest form."""

import json

import pytest
from harness.offline import OfflinePane
from harness.pictures import as_pixels, quarters
from mcp.server.mcpserver.exceptions import ToolError
from saved_targets import COMMAND, restore_and_use
from targets import new_pane, new_registry, over_the_wire
from terminal_targets import sorted_out

from muxctl.mcp.results import excerpt_of
from muxd import config
from muxd.base.events import EventStream
from muxd.base.pattern import Pattern
from muxd.base.records import BadState
from muxd.config.migrations import convert_options
from muxd.model import cells, layout
from muxd.model.registry import Registry
from muxd.recovery.sessions import session_from, session_record
from muxd.settings import Config
from muxd.view.cursor_row import row_of_screen
from muxproto.wire.errors import MuxError, UsageError


@pytest.mark.parametrize("line", ["history = {}", "mouse = {}", "shell = [{}]"])
def test_a_number_too_long_to_print_is_a_mistake_like_any_other(line, tmp_path):
    (path := tmp_path / "config.toml").write_text(line.format("0x" + "f" * 4000))
    with pytest.raises(MuxError, match="number is too long"):
        config.load(str(path))


def test_huge_weights_survive_the_removal_of_a_pane():
    row = [True, [2, 3], [1e308, 1]]
    tree = layout.from_data([True, [0, [False, [1, row], [1, 1]]], [1, 1e308]])
    assert list(layout.arrange(cells.without(tree, (80, 24), 1), (80, 24))[0]) == [0, 2, 3]


def test_a_share_that_is_halved_for_ever_can_still_be_restored():
    tree = cells.split(0, (80, 24), 0, 1, 0, False, None)
    for last in range(1, 1100):
        tree = cells.split(tree, (80, 24), last, last + 1, 0, False, None)
        tree = cells.without(tree, (80, 24), last)
    assert layout.from_data(over_the_wire(tree)) == tree


def restored(**changes):
    """The session `main`, with changes to the record of its second window."""
    record = over_the_wire(session_record(new_registry().sessions["main"]))
    record["windows"][1] |= changes
    registry = Registry(Config(), EventStream())
    return session_from(record, registry, {number: new_pane(number) for number in range(3)})


def test_a_damaged_session_record_is_refused_or_mended_before_anything_uses_it():
    with pytest.raises(BadState, match="index"):
        restored(index=[])
    assert restored(size=[-1, 1 << 40]).windows[1].size == (1, 1000)
    twice = restored(tree=[True, [0, 2], [1, 1]])
    assert [pane.number for pane in twice.panes()] == [0, 2]


@pytest.mark.parametrize("mark", ["\u0301", "\u200d", "\ufe0f", "\u1160", "\u0301" + "\0" * 2000])
def test_a_mark_that_comes_after_its_row_was_read_is_drawn(mark):
    base = "\u1100" if mark == "\u1160" else "\u2600"
    pane = OfflinePane().print(base)
    assert pane.terminal.screen()[0].text() == base
    pane.print(mark)
    assert pane.terminal.screen()[0].text() == base + mark[0]


@pytest.mark.parametrize(
    "row", ["x" * 20, "日" * 10, "\t\t\tx", "\x1b[31mx\x1b[m" * 20, "x\x1b[19b", "\x1b[20Gx"]
)
@pytest.mark.parametrize("start", ["\x1b[?1049h", "\x1b[2;6r"])
def test_an_image_follows_text_that_scrolls_by_wrapping_however_that_is_cut(start, row):
    def placed(parts):
        pane = OfflinePane(20, 6).print(f"{start}\x1b[6H")
        pane.print(as_pixels(quarters(4, 4), "a=T,r=1,c=9,C=1"))
        for part in parts:
            pane.print(part)
        return [each[1:] for each in pane.screen.placements.images(with_history=True).placed]

    for count in range(1, 8):
        assert placed([row * count]) == placed([row] * count)


@pytest.mark.parametrize(
    "source",
    [
        "(" * 20 + "a" + ")+" * 20,
        "(" * 13 + "a" + "){2}" * 13,
        "(?:" + "a." * 500 + "){999}",
        "(a{999}){00000000000999}",
        "(a{999}[)]){999}",
        "(a{999}(?#[)){999}]",
        "(?x)(a{9 99}){9 99}",
        "(?x)(a{999}#)(\n)#\n{999}",
        "(?x:(a{9#\n99}){999})",
        "(?V1)(a{999}[[a])]){999}",
        "(?fi)[\0-\uffff]{9999}",
    ],
)
def test_a_pattern_that_would_compile_to_a_million_parts_is_refused(source):
    with pytest.raises(UsageError, match="multiply"):
        Pattern(source)


@pytest.mark.parametrize(
    "source", [r"(\w+ )+" * 30, "(a{99})(b{99})(c){99}", "(?x)" + "\\d{4} # a year (or so\n" * 9]
)
def test_repeats_that_follow_one_another_do_not_multiply(source):
    assert not Pattern(source).search("")


@pytest.mark.parametrize("source", ["a{9999999999}", "(?a)(?u)", "(" * 999], ids=len)
def test_an_agent_is_told_of_any_bad_filter(source):
    with pytest.raises(ToolError, match="bad filter"):
        excerpt_of(source)


@pytest.mark.parametrize(
    "damage",
    [
        {"started": float("nan")},
        {"started": 1e308},
        {"seconds": float("inf")},
        {"seconds": None},
        {"end": [2, 2**64 - 1]},
        {"status": 10**30},
        {"line": "\ud800"},
    ],
)
def test_a_saved_command_that_cannot_be_is_left_out_of_its_log(damage):
    (kept,) = restore_and_use(json.dumps([COMMAND | damage, COMMAND]).encode())
    assert kept.line == "ls"


@pytest.mark.parametrize(
    "saved", ["[" * 9999, json.dumps([COMMAND | {"started": 10**400}])], ids=len
)
def test_a_saved_log_that_is_too_much_for_python_is_refused(saved):
    assert not restore_and_use(saved.encode())


def test_a_match_in_a_line_never_ends_before_it_starts():
    assert Pattern(r"a(?=b\K)").matching_lines("ab\n", 1, patient=True) == [(2, 2)]


@pytest.mark.parametrize("sequence", [b"\x1b[?1;0;25&S", b"\x1b[6;20;10 t"])
def test_a_sequence_that_only_looks_like_a_reply_is_passed_on_however_it_is_cut(sequence):
    for at in range(len(sequence)):
        assert sorted_out([sequence[:at], sequence[at:]])[0] == sequence


def test_what_follows_a_key_of_muxctls_own_is_not_held_behind_a_clipboard():
    queued, _, clipboard, _ = sorted_out([b"\x02\x1a\x1b]52;c;aGk=\als"])
    assert (queued, clipboard.data) == (b"\x02ls", b"aGk=")


@pytest.mark.parametrize("screen", ["", "\x1b[?1049h"])
@pytest.mark.parametrize(
    ("start", "end"), [("\x1b(0", "\x1b(B"), ("\x1b)0\x0e", "\x0f"), ("\x1b*0\x1bN", "q")]
)
def test_no_echo_is_predicted_while_letters_print_as_lines(screen, start, end):
    pane = OfflinePane().print(f"{screen}$ {start}")
    assert row_of_screen(pane.screen) is None
    assert row_of_screen(pane.print(end).screen)


@pytest.mark.parametrize("value", [1e308, "9" * 30])
def test_an_old_option_that_is_out_of_range_can_be_saved_again(value):
    convert_options(options := {"tmux:history-limit": value})
    assert over_the_wire(options) == options
