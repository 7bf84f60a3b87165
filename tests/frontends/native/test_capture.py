import pytest
from harness import Emulator
from harness.player import Player

pytestmark = pytest.mark.any_server


def test_text_is_the_screen_without_styles(mux):
    Player(mux, size="20x4").print("gone\r\n\x1b[1;31m日e\u0301\x1b[m  \r\n\r\n\ta\r\nb")
    assert mux.capture() == "日e\u0301\n\n        a\nb\n"


def test_ansi_draws_the_same_cells(mux):
    output = "a\x1b[1;4;38;2;1;2;3mb\x1b[0;44m\x1b[K\x1b[m\r\n\x1b]8;;http://a.test\ac\x1b]8;;\a"
    Player(mux, size="20x4").print(output)
    captured, original, copy = mux.capture("--format", "ansi"), Emulator(20, 9), Emulator(20, 9)
    original.feed(output.encode())
    copy.feed(captured.replace("\n", "\r\n").encode())
    assert copy.cells() == original.cells()
    assert "\x1b]8;;http://a.test\x1b\\c\x1b]8;;\x1b\\" in captured


def test_history_holds_ten_thousand_lines(mux):
    lines = [f"{n:x<79}" for n in range(14_000)]
    Player(mux).print("\r\n".join(lines))
    captured = mux.capture("--history").splitlines()
    assert len(captured) >= 10_000
    assert captured == lines[-len(captured) :]


def test_a_full_screen_program_is_captured_and_left_undisturbed(mux):
    player = Player(mux, size="20x2")
    player.print("1\r\n2\r\n3\x1b[?1049h\x1b[Hfull")
    assert mux.capture().split() == ["full"]
    assert mux.capture("--history").split()[-1] == "full"
    player.print("\x1b[?1049l4")
    assert mux.capture("--history").split() == ["1", "2", "34"]


def test_an_exited_session_keeps_its_screen(mux):
    mux.new("main", "echo", "last words")
    mux.expect("main", "last words")
    assert mux.capture("--history").split() == ["last", "words"]
