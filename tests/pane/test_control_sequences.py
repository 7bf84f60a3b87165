"""Keys, mouse modes, resets and reports, as xterm's ctlseqs and the kitty protocol define them."""

import pytest
from harness import Puppet, wait_for

pytestmark = pytest.mark.any_server

VIEWS = pytest.mark.parametrize("status", ["auto", "on"], ids=["direct", "composed"])


def attached(mux, output, config=""):
    """A program that has printed `output`, and then a terminal that shows it."""
    mux.configure(config)
    mux.run("reload")
    program = Puppet(mux).start()
    program.print(output + "ready")
    mux.run("wait", "main", "--text", "ready")
    terminal = mux.attach()
    terminal.expect("ready")
    return program, terminal


def test_the_prefix_follows_a_latin_layout_and_not_the_key_beneath(mux):
    program, terminal = attached(mux, "\x1b[>5u")
    dvorak_x, dvorak_b = b"\x1b[120::98;5u", b"\x1b[98::110;5u"
    terminal.type(dvorak_x + b"!")
    program.expect(dvorak_x + b"!")
    terminal.type(dvorak_b + b"d")
    assert terminal.wait() == 0


@pytest.mark.parametrize(
    ("prefix", "key"),
    [("C-a", b"\x1bOu"), ("C-Space", b"\x1b[0;;229u")],
    ids=["keypad 5", "text without a key"],
)
def test_other_keys_are_not_the_prefix(mux, prefix, key):
    program, terminal = attached(mux, "", f'prefix = "{prefix}"')
    terminal.type(key + b"!")
    program.expect(key + b"!")


@pytest.mark.parametrize("one", [b"\x1bOq", b"\x1b[57400;129u"], ids=["xterm", "kitty"])
def test_the_keypad_chooses_a_window(mux, one):
    _, terminal = attached(mux, "")
    mux.run("window", "-d", "--", "sh", "-c", "echo second; exec cat")
    terminal.type(b"\x02" + one)
    terminal.expect("second")


@pytest.mark.parametrize(
    ("output", "tracking"),
    [("\x1b[?1000;1002h\x1b[?1000l", set()), ("\x1b[?1003h\x1b[?1000h", {1000})],
    ids=["one reset ends all", "the last one set counts"],
)
def test_mouse_tracking_modes_exclude_each_other(mux, output, tracking):
    _, terminal = attached(mux, output)
    terminal.expect_raw(b"\x1b[?2026l")
    assert terminal.screen.private_modes & {1000, 1002, 1003} == tracking


def test_x10_tracking_has_no_modifiers_and_no_wheel(mux):
    program, terminal = attached(mux, "\x1b[?9h", 'status = "on"')
    terminal.type("\x1b[<64;1;1M\x1b[<16;2;3M\x1b[<16;2;3m!")
    program.expect(b'\x1b[M "#!')


@VIEWS
def test_mouse_pixels_agree_with_the_size_reports(mux, status):
    program, terminal = attached(mux, "\x1b[?1000;1016h", f'status = "{status}"')
    terminal.expect_raw(b"\x1b[?1006h")
    assert 1016 not in terminal.screen.private_modes
    program.print("\x1b[?2048h")
    rows = 24 - (status == "on")
    sent = b"\x1b[48;%d;80;%d;640t" % (rows, rows * 16)
    program.expect(sent)
    terminal.type("\x1b[<0;3;2M")
    program.expect(sent := sent + b"\x1b[<0;17;17M")
    program.print("\x1b[?1006h in cells")
    terminal.expect("in cells")
    terminal.type("\x1b[<0;3;2m")
    program.expect(sent + b"\x1b[<0;3;2m")


@pytest.mark.parametrize("key", ["d", "["], ids=["detach", "copy mode"])
def test_keyboard_flags_left_on_the_alternate_screen_are_undone(mux, key):
    program, terminal = attached(mux, "")
    program.print("\x1b[?1049h\x1b[>1u\x1b[?1049l\x1b[<u left")
    terminal.expect("left")
    frames = terminal.raw.count(b"\x1b[?2026l")
    terminal.type("\x02" + key)
    wait_for(lambda: terminal.raw.count(b"\x1b[?2026l") > frames)
    if key == "d":
        terminal.wait()
    assert terminal.screen.modes()["keyboard"] == [[0], [0]]


def test_a_soft_reset_ends_origin_mode_and_margins_in_place(mux):
    modes = "\x1b[?69h\x1b[5;9s\x1b[3;6r\x1b[?6h\x1b[2;2H"
    program, _ = attached(mux, "")
    program.print(modes + "\x1b[!p\x1b[6n\x1b[?6$p\x1b[?69$p")
    program.expect(b"\x1b[4;6R\x1b[?6;2$y\x1b[?69;2$y")


def test_a_full_reset_ends_a_programs_colours_everywhere(mux):
    program, terminal = attached(mux, "")
    program.print("\x1b]11;#102030\a\x1bc\x1b]11;?\a")
    program.expect(b"\x1b]11;rgb:0000/0000/0000\a")
    terminal.expect_raw(b"\x1b]111")


def test_each_colour_in_a_list_is_set_asked_and_undone(mux):
    program, terminal = attached(mux, "")
    program.print("\x1b]4;1;#102030;1;?\a\x1b]10;#111111;#222222\a set")
    program.expect(b"\x1b]4;1;rgb:1010/2020/3030\a")
    terminal.expect("set")
    assert b"\x1b]4;1;#102030\a" in terminal.raw
    terminal.type("\x02d")
    terminal.wait()
    assert b"\x1b]111" in terminal.raw


def test_a_mode_that_is_dropped_is_reported_as_unknown(mux):
    program, _ = attached(mux, "")
    program.print("\x1b[?2033$p\x1b[?67$p\x1b[?2026$p\x1b[12$p")
    program.expect(b"\x1b[?2033;0$y\x1b[?67;0$y\x1b[?2026;2$y\x1b[12;0$y")


def test_modify_other_keys_can_be_disabled(mux):
    program, terminal = attached(mux, "\x1b[>4;2m")
    program.print("\x1b[>4n\x1b[?4m off")
    program.expect(b"\x1b[>4;0m")
    terminal.expect("off")
    assert terminal.screen.modify_other_keys == 0


def test_named_keys_are_plain_xterms_until_a_program_asks_for_more(mux):
    program = Puppet(mux).start()
    mux.run("keys", "main", "S-Enter", "C-Tab", "C-M-Enter", "C-S-a", "C-1", "S-F3")
    program.expect(sent := b"\r\t\x1b\r\x011\x1b[1;2R")
    program.print("\x1b[>4;2m asked")
    mux.run("wait", "main", "--text", "asked")
    mux.run("keys", "main", "S-Enter", "S-F3")
    program.expect(sent + b"\x1b[27;2;13~\x1b[1;2R")
