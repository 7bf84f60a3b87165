"""What the user's own terminal is told: nothing untrue, and nothing that it would misread."""

import re

import pytest
from harness import MUXCTL, Puppet, wait_for, wait_until_equal
from harness.desk import without_titles
from harness.killing import crash
from harness.terminal import DEVICE_ATTRIBUTES, KITTY_KEYBOARD

pytestmark = pytest.mark.any_server

KITTY_MODES = re.compile(rb"\x1b\[[<=>][\d;]*u")
VIEWS = pytest.mark.parametrize("composed", [False, True], ids=["direct", "composed"])
INTERRUPTIONS = pytest.mark.parametrize(
    "interrupt",
    [lambda mux: None, lambda mux: mux.run("upgrade"), crash],
    ids=["uninterrupted", "upgrade", "crash"],
)


def start(mux, composed):
    puppet = Puppet(mux).start()
    if composed:
        without_titles(mux)
        mux.run("split", "main", "--down", "-d", "--", "cat")
    return puppet


def shown(terminal, puppet, output):
    """Prints it, and returns once the terminal has had all of it."""
    word = f"<{len(terminal.raw)}>"
    puppet.print(output + word)
    terminal.expect(word)


def numbered(word, count):
    return [f"{word}{number}" for number in range(count)]


def test_a_hidden_cursor_is_still_put_in_its_place(mux):
    puppet, terminal = start(mux, composed=True), mux.attach()
    puppet.print("\x1b[?25l\x1b[9;20Hdrawn\x1b[5;7H")
    terminal.expect("drawn")
    wait_until_equal(lambda: (terminal.cursor, terminal.screen.cursor.hidden), ((6, 4), True))
    puppet.print("\x1b[2;3H")
    wait_until_equal(lambda: (terminal.cursor, terminal.screen.cursor.hidden), ((2, 1), True))


@pytest.mark.parametrize("line", ["0123456789" * 10, "x" + "é日" * 60, "x" + "日" * 50], ids=len)
def test_a_line_that_wraps_in_a_full_width_pane_stays_one_line(mux, line):
    puppet, outer = start(mux, composed=True), mux.tmux(MUXCTL, "attach")

    def joined():
        return [row.rstrip() for row in outer.capture(joined=True)[:2]]

    puppet.print(f"{line}\r\nnext")
    wait_until_equal(joined, [line, "next"])
    puppet.print("\x1b[2H\x1b[Japart")
    wait_for(lambda: joined()[1] == "apart", "the wrap to end")


@pytest.mark.own_server
@INTERRUPTIONS
def test_history_that_was_erased_and_printed_again_is_not_doubled(mux, interrupt):
    puppet, terminal = start(mux, composed=False), mux.attach()
    lines = numbered("line", 60)
    shown(terminal, puppet, "\r\n".join([*lines, ""]))
    other = mux.run("split", "main", "-d", "--", "cat").stdout.strip()
    wait_for(lambda: terminal.screen.alternate, "the composed view")
    shown(terminal, puppet, "\x1b[H\x1b[2J\x1b[3J" + "\r\n".join([*lines, ""]))
    interrupt(mux)
    mux.run("kill", other)
    wait_for(lambda: not terminal.screen.alternate, "the direct view")
    wait_until_equal(lambda: [x for x in terminal.all_lines if x.startswith("line")], lines)


@pytest.mark.own_server
@INTERRUPTIONS
@pytest.mark.parametrize("away", ["split", "window", "switch"])
def test_no_line_comes_twice_after_a_time_elsewhere(mux, interrupt, away):
    puppet, terminal = start(mux, composed=False), mux.attach()
    lines = numbered("line", 60)
    shown(terminal, puppet, "\r\n".join([*lines, ""]))
    elsewhere = ["sh", "-c", "echo elsewhere; cat"]
    if away == "switch":
        mux.new("other", *elsewhere)
        mux.run("switch", "other")
    else:
        mux.run(away, "main", "--", *elsewhere)
    terminal.expect("elsewhere")
    interrupt(mux)
    terminal.type("back")
    terminal.expect("back")
    mux.run(*(["switch", "main"] if away == "switch" else ["kill", "%1"]))
    shown(terminal, puppet, "")
    wait_for(lambda: not terminal.screen.alternate, "the direct view")
    wait_until_equal(lambda: [x for x in terminal.all_lines if x.startswith("line")], lines)


def test_a_cleared_screen_reaches_the_scrollback_once(mux):
    puppet, outer = start(mux, composed=False), mux.tmux(MUXCTL, "attach")
    puppet.print("\r\n".join([*numbered("line", 40), ""]))
    outer.expect("line39")
    puppet.print("\x1b[H\x1b[2Jcleared")
    outer.expect("cleared")
    assert [x for x in outer.capture(history=True) if "line" in x] == numbered("line", 40)


def test_a_line_names_the_session_that_follows_another(mux):
    for name in ("one", "two"):
        Puppet(mux).start(name).print("\r\n".join(numbered(name, 30)))
        mux.expect(name, f"{name}29")
    terminal = mux.attach("one")
    terminal.expect("one29")
    terminal.type("\x02:switch two\r")
    terminal.expect("two29")
    lines = [line for line in terminal.all_lines if line]
    heading = lines.index("[muxd: session two]")
    assert all(line.startswith("one") for line in lines[:heading])
    assert lines[heading + 1 :] == numbered("two", 30)
    assert b"\x1b[2m[muxd: session two]" in terminal.raw


@VIEWS
def test_an_underlines_colour_is_written_with_colons(mux, composed):
    start(mux, composed).print("\x1b[4;58:5:8ma\x1b[58;2;1;2;3mb")
    mux.expect("main", "ab")
    terminal = mux.attach(env={"COLORTERM": "truecolor"})
    terminal.expect("ab")
    assert b"58:5:8m" in terminal.raw and b"58:2::1:2:3m" in terminal.raw
    assert not re.search(rb"[\[;]58;", terminal.raw)


@VIEWS
@pytest.mark.parametrize("answers", [DEVICE_ATTRIBUTES, KITTY_KEYBOARD], ids=["lacks", "has"])
def test_keyboard_modes_go_only_to_a_terminal_that_has_them(mux, composed, answers):
    puppet = start(mux, composed)
    puppet.print("\x1b[>1uearly")
    mux.expect("main", "early")
    terminal = mux.attach(answers=answers)
    shown(terminal, puppet, "\x1b[=5u")
    if answers is KITTY_KEYBOARD:
        wait_for(lambda: terminal.screen.modes()["keyboard"][composed][-1] == 5, "the mode")
    mux.run("detach", "main")
    terminal.wait()
    assert bool(KITTY_MODES.search(terminal.raw)) == (answers is KITTY_KEYBOARD)


@VIEWS
def test_the_title_outlasts_a_full_screen_program(mux, composed):
    puppet, terminal = start(mux, composed), mux.attach()
    smcup_and_rmcup = "\x1b[?1049h\x1b[22;0;0t%s\x1b[?1049l\x1b[23;0;0t"
    for inside in ("", "\x1b]2;editor\a"):
        shown(terminal, puppet, smcup_and_rmcup % inside)
    shown(terminal, puppet, "\x1b]0;brief\a\x1b]0;\a")
    assert not re.search(rb"\x1b\][02];(\a|\x1b)", terminal.raw)
    shown(terminal, puppet, "\x1b]2;mine\a" + smcup_and_rmcup % "\x1b]2;editor\a")
    wait_until_equal(lambda: terminal.screen.title, "mine")


@VIEWS
def test_notifications_and_the_like_are_relayed_but_no_query(mux, composed):
    puppet, terminal = start(mux, composed), mux.attach()
    relayed = ["9;4", "22;text", "1337;SetUserVar=a=Yg=="]
    unsafe = [
        "99;i=1:p=?;",
        "99;p=alive;",
        "22;?text",
        "1337;ReportVariable=YQ==",
        "1337;File=:",
    ]
    bodies = [*unsafe, "99;a=report:c=1:n=aWNvbg==;stripped", *relayed]
    shown(terminal, puppet, "".join(f"\x1b]{body}\a" for body in bodies))
    terminal.expect_raw(relayed[-1].encode())
    sent = re.findall(r"\x1b\]((?:9|22|1337)[^\a\x1b]*)\a", terminal.raw.decode())
    assert sent == relayed
    terminal.expect_raw(b"];stripped\x1b\\")
    assert b"aWNvbg" not in terminal.raw


@pytest.mark.own_server
@pytest.mark.parametrize("leaving", [["window", "main"], ["kill", "%0"]], ids=lambda way: way[0])
def test_progress_and_the_pointer_end_when_their_pane_goes_out_of_sight(mux, leaving):
    puppet, terminal = start(mux, composed=True), mux.attach()
    mux.run("split", "%1", "-d", "--", "cat")
    shown(terminal, puppet, "")
    puppet.print("\x1b]9;4;1;50\a\x1b]22;wait\a")
    terminal.expect_raw(b"22;wait")
    mux.run(*leaving)
    terminal.expect_raw(b"\x1b]9;4;0\x1b\\\x1b]22;\x1b\\")


def test_a_shells_marks_and_directory_pass_in_their_place(mux):
    puppet, terminal = start(mux, composed=False), mux.attach()
    shown(terminal, puppet, "")
    shown(terminal, puppet, marked := "\x1b]633;A\a$ \x1b]633;B\a\x1b]9;9;/usr\a")
    assert marked.encode() in terminal.raw


def test_a_program_hears_of_a_change_of_theme(mux):
    dark = DEVICE_ATTRIBUTES | {b"\x1b]11;?\x1b\\": b"\x1b]11;rgb:0000/0000/0000\x1b\\"}
    puppet, terminal = start(mux, composed=False), mux.attach(answers=dark)
    puppet.print("\x1b[?2031h")
    terminal.expect_raw(b"\x1b[?2031h")
    terminal.answers = dark | {b"\x1b]11;?\x1b\\": b"\x1b]11;rgb:eeee/eeee/eeee\x1b\\"}
    terminal.type("\x1b[?997;2n")
    puppet.expect(b"\x1b[?997;2n")
    puppet.print("\x1b]11;?\a")
    puppet.expect(b"\x1b[?997;2n\x1b]11;rgb:eeee/eeee/eeee\a")
    mux.run("detach", "main")
    terminal.wait()
    assert terminal.raw.rfind(b"\x1b[?2031l") > terminal.raw.rfind(b"\x1b[?2031h")


def test_the_visual_bell_flashes_a_composed_view(mux):
    puppet, terminal = start(mux, composed=True), mux.attach()
    shown(terminal, puppet, "")
    before = len(terminal.raw)
    puppet.print("\x1b[?5h\x1b[?5l")
    flash = re.compile(rb"\x1b\[\?5h.*\x1b\[\?5l", re.DOTALL)
    wait_for(lambda: flash.search(terminal.raw, before), "a flash")
