"""A pane gets the keys that its TERM and its modes promise, whatever the terminal sent."""

import pytest
from harness import Puppet, wait_for, wait_until_equal

pytestmark = pytest.mark.any_server

S_ENTER = b"\x1b[27;2;13~"
TYPED = S_ENTER + b"\x1b[27;5;105~\x1b[27;5;97~"
BINDS_ONE = '[bindings]\nC-Tab = "zoom"'
ASKS_FOR_MORE = b"\x1b[>4;2m"


def attached(mux, config="", output="", **options):
    mux.configure(config)
    program = Puppet(mux).start()
    program.print(output + "ready")
    mux.expect("main", "ready")
    terminal = mux.attach(**options)
    terminal.expect("ready")
    return program, terminal


@pytest.mark.parametrize(
    ("term", "typed", "sent"),
    [
        ("xterm-256color", b"\x1b[1~\x1b[8~\x1b[[A\x1b[12~", b"\x1bOH\x1bOF\x1bOP\x1bOQ"),
        ("xterm-256color", b"\x1bOa\x1b[3;5~\x1bOu", b"\x1b[1;5A\x1b[3;5~\x1bOu"),
        ("tmux-256color", b"\x1bOH\x1b[F\x1b[1;5H", b"\x1b[1~\x1b[4~\x1b[1;5H"),
        ("linux", b"\x1bOP\x1b[15~", b"\x1b[[A\x1b[[E"),
    ],
)
def test_home_end_and_function_keys(mux, term, typed, sent):
    program, terminal = attached(mux, f'terminal_type = "{term}"', "\x1b[?1h")
    terminal.type(typed)
    program.expect(sent)


@pytest.mark.parametrize(
    ("config", "output", "sent"),
    [
        ("", "", TYPED),
        (BINDS_ONE, "", b"\r\t\x01"),
        (BINDS_ONE, "\x1b[>4;2m", TYPED),
        ('extended_keys_format = "csi-u"', "\x1b[>4;2m", b"\x1b[13;2u\x1b[105;5u\x1b[97;5u"),
        (BINDS_ONE, "\x1b[>1u", b"\x1b[13;2u\x1b[105;5u\x1b[97;5u"),
        (f'extended_keys = "off"\n{BINDS_ONE}', "\x1b[>4;2m", b"\r\t\x01"),
        ('extended_keys = "always"', "", S_ENTER + b"\t\x01"),
        ('extended_keys = "always"\nextended_keys_format = "csi-u"', "", b"\x1b[13;2u\t\x01"),
    ],
)
def test_extended_keys_are_for_programs_that_can_read_them(mux, config, output, sent):
    program, terminal = attached(mux, config, output)
    terminal.type(TYPED)
    program.expect(sent)


def test_the_terminal_is_asked_once_a_binding_needs_that(mux):
    program, terminal = attached(mux)
    assert ASKS_FOR_MORE not in terminal.raw
    mux.run("bind", "--table", "root", "S-Enter", "set @pressed yes")
    terminal.expect_raw(ASKS_FOR_MORE)
    terminal.type(S_ENTER + b"\x1b[27;5;99~\x1b[27u\x1b[97;9u!")
    program.expect(b"\x03\x1b!")
    assert mux.read("format", "#{@pressed}").strip() == "yes"
    terminal.type(b"\x1b[27;5;98~d")
    assert terminal.wait() == 0
    assert terminal.raw.rindex(b"\x1b[>4;0m") > terminal.raw.rindex(ASKS_FOR_MORE)


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("C-i", b"\x1b[105;5u"),
        ("C-S-h", b"\x1b[27;6;72~"),
        ("C-Tab", b"\x1b[27;5;9~"),
        ("C-1", b"\x1b[49;5u"),
        ("^@", b"\x00"),
        ("KP1", b"\x1bOq"),
        ("User0", b"\x1b[5;30012~"),
    ],
)
def test_keys_that_tmux_binds_apart_from_their_twins(mux, key, typed):
    program, terminal = attached(mux)
    mux.run("tmux", "--", "set", "-s", "user-keys[0]", "\x1b[5;30012~")
    mux.run("tmux", "--", "bind", "-n", key, "send-keys", "bound")
    terminal.type(b"\t\x081" + typed)
    program.expect(b"\t\x081bound")


def test_a_shifted_key_is_not_taken_by_its_twins_binding(mux):
    program, terminal = attached(mux, '[root_bindings]\n"C-h" = "zoom"', "\x1b[>4;2m")
    terminal.type(b"\x1b[27;6;72~")
    program.expect(b"\x1b[27;6;72~")


def test_backspace_is_what_the_option_says(mux):
    program, terminal = attached(mux, 'backspace = "C-h"')
    terminal.type(b"a\x7f")
    program.expect(b"a\x08")
    mux.run("keys", "main", "BSpace")
    program.expect(b"a\x08\x08")


def test_keys_by_number(mux):
    program = Puppet(mux).start()
    mux.run("tmux", "--", "send-keys", "0x7f", "0xe0b0", "0x1", "0x41", "0xzz")
    program.expect("\x7f\ue0b0\x01A0xzz".encode())


def test_escape_waits_for_as_long_as_the_option_says(mux):
    program, terminal = attached(
        mux, 'escape_time = 600000\n[root_bindings]\n"M-x" = "keys main y"'
    )
    terminal.type(b"a\x1b")
    program.expect(b"a")
    wait_until_equal(lambda: terminal.untyped + terminal.unread, 0)
    terminal.type(b"x")
    program.expect(b"ay")


def test_a_prefix_with_no_key_is_forgotten(mux):
    program, terminal = attached(mux, 'prefix_timeout = 300\nstatus = "on"')
    terminal.type(b"\x02")
    wait_for(lambda: b"PREFIX" in terminal.raw and "PREFIX" not in terminal.text, "its end")
    terminal.type(b"d")
    program.expect(b"d")


def test_gnu_screen_is_never_sent_a_repeat(mux):
    program, terminal = attached(mux, env={"TERM": "screen-256color"})
    program.print("=\x1b[39b.")
    terminal.expect("=" * 40 + ".")
    assert b"\x1b[39b" not in terminal.raw
