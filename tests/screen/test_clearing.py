"""A cleared screen's lines go to the history, unless they are one frame of many."""

import pytest
from harness.offline import OfflinePane

from muxd.pane.plain import plain

CLEAR = "\x1b[H\x1b[2J"
WAYS_TO_CLEAR = [
    *(CLEAR, "\x1b[2J\x1b[H", "\x1b[H\x1b[J", "\x1b[1;1H\x1b[m\x1b[0J", "\x1b[99A\r\x1b[J"),
    *("\x1b[1J\x1b[H", "\x1b[?2J\x1b[H", "\x1b[22J\x1b[H", "\x1b[02J\x1b[H", "\x1b[2;0J\x1b[H"),
    *("\x1b[H\x1b[24M", "\x1b[H\x1b[99L", "\x1b[24T\x1b[H", "\x1b[24S\x1b[H", "\x1b[?40h\x1b[?3l"),
    *("\x1bc", "\x1b[?1049h\x1bc", "\x1b[?2004h\x1b[H\x1b[J", "\x1b[5;9r\x1b[2J\x1b[r"),
]


def numbered(start, stop):
    return "".join(f"{n}\r\n" for n in range(start, stop))


def everything(pane):
    terminal = pane.terminal
    lines = terminal.lines(0, terminal.history + terminal.rows)
    return [text for line in lines if (text := line.text().rstrip())]


@pytest.mark.parametrize("clear", WAYS_TO_CLEAR, ids=repr)
def test_each_way_to_clear_keeps_every_line_once(clear):
    pane = OfflinePane().print(numbered(0, 40) + clear + "after")
    assert everything(pane) == [*map(str, range(40)), "after"]
    assert pane.rows == ["after"] + [""] * 23
    replayed = OfflinePane()
    replayed.output.replay(pane.in_ring)
    assert everything(replayed) == everything(pane)
    assert plain(pane.in_ring).decode().split() == everything(pane)


@pytest.mark.parametrize("erase", ["\x1b[3J", "\x1b[03J"])
def test_erasing_the_history_still_does(erase):
    assert everything(OfflinePane().print(numbered(0, 40) + CLEAR + erase + "after")) == ["after"]


def test_a_clear_leaves_the_cursor_margins_and_saved_cursor_alone():
    pane = OfflinePane().print("old\x1b[2;3H\x1b7\x1b[5;7r\x1b[?6h\x1b[2;4H\x1b[2Ja\r\nb\r\nc")
    assert pane.rows[4:8] == ["   a", "b", "c", ""]
    assert pane.print("\x1b8").terminal.cursor == (2, 1)
    assert everything(pane)[0] == "old"


@pytest.mark.parametrize(
    "output",
    [
        "\x1b[?1049hfull screen\x1b[2J\x1b[?1049l",
        "one\r\ntwo\x1b[1;2H\x1b[J",
        "one\r\ntwo\x1b[H\x1b[1J",
        "\x1b[?2004hprompt\r\n$ \r\x1b[A\x1b[Jprompt\r\n$ ",
        '\x1b[1"qkept\x1b[0"q\x1b[?2J',
        "one\x1b[1;5r\x1b[99M",
    ],
    ids=repr,
)
def test_what_is_no_clear_adds_nothing(output):
    assert OfflinePane().print(output).terminal.history == 0


@pytest.mark.parametrize(
    ("frame", "most"),
    [
        (lambda n: "the same", 1),
        (lambda n: f"frame {n}\r\n" * 24, 3),
        (lambda n: "abcdefg"[n % 7] * (n % 50 + 1), 6),
    ],
    ids=["identical", "a counter", "all different"],
)
def test_a_redraw_loop_keeps_a_few_frames_at_most(frame, most):
    pane = OfflinePane().print("before")
    for number in range(500):
        pane.print(CLEAR + frame(number))
    # Frames of 24 lines scroll by one, as they would anywhere.
    height = frame(0).count("\n") or 1
    assert pane.terminal.history <= 1 + most * height + 500 * (height > 1)
    assert everything(pane)[0] == "before"


def test_every_screen_is_kept_that_the_user_asked_for():
    pane = OfflinePane()
    for _ in range(20):
        pane.screen.redraws.start_again()
        pane.print("the same" + CLEAR)
    assert everything(pane) == ["the same"] * 20


def test_output_longer_than_the_screen_keeps_its_end_however_often():
    pane = OfflinePane(ring=1 << 20)
    for start in range(0, 1200, 60):
        pane.print(numbered(start, start + 60) + CLEAR)
    assert everything(pane) == list(map(str, range(1200)))


def test_column_mode_does_nothing_until_it_is_allowed():
    pane = OfflinePane().print("keep\r\n\x1b[!p\x1b[?3;4l\x1b[?3h")
    assert (pane.rows[0], pane.terminal.cursor) == ("keep", (0, 1))
    assert pane.print("\x1b[?40h\x1b[?40l\x1b[?3l").rows[0] == "keep"


def test_a_full_reset_leaves_a_screen_like_a_new_one():
    changes = (
        "\x1b[?1;6;66;69;1003;1016;1006;2004;2027;2031h\x1b[?7;25l\x1b[4h\x1b[3g\x1b[>1u\x1b[3;9r"
        "\x1b[31m\x1b(0\x1b[5 q\x1b]8;;x\a\x1b[2;2H\x1b7\x1b[?1049h\x1b[>3u\x1b[>4;2m"
    )
    pane, new = OfflinePane().print(changes + "\x1bc"), OfflinePane()
    assert b"\x1bc" not in pane.in_ring
    assert [pane.terminal.mode(mode) for mode in (1016, 2031)] == [False] * 2
    for output in ("", "\x1b[?1049h"):
        assert pane.print(output).repaint() == new.print(output).repaint()
