"""The options that say what a program's output may do."""

import pytest
from harness import Puppet, wait_until_equal

pytestmark = pytest.mark.any_server

ASKS_FOR_CLIPBOARD = "\x1b]52;c;?\a"
ASKS_FOR_STATUS = "\x1b[5n"
STATUS = b"\x1b[0n"


def after(mux, config, output):
    mux.configure(config)
    program = Puppet(mux).start()
    program.print(output + "ready")
    mux.expect("main", "ready")
    return program


def value(mux, format):
    return mux.read("format", format, "main").strip()


@pytest.mark.parametrize(
    ("option", "output", "format", "allowed", "forbidden"),
    [
        ("allow_set_title", "\x1b]2;mine\a", "#T", "mine", ""),
        ("allow_rename", "\x1bkmine\x1b\\", "#{==:#W,mine}", "1", "0"),
        ("alternate_screen", "\x1b[?1049h", "#{alternate_on}", "1", "0"),
        ("scroll_on_clear", "text\x1b[2J", "#{history_size}", "1", "0"),
    ],
)
@pytest.mark.parametrize("is_on", [True, False])
def test_an_option_allows_or_forbids(mux, option, output, format, allowed, forbidden, is_on):
    after(mux, f"{option} = {str(is_on).lower()}", output)
    assert value(mux, format) == (allowed if is_on else forbidden)


def test_the_user_can_still_set_a_title_that_programs_may_not(mux):
    after(mux, "allow_set_title = false", "")
    mux.run("title", "given", "main")
    assert value(mux, "#T") == "given"


@pytest.mark.parametrize(
    ("config", "answer"),
    [
        ("", b""),
        ("clipboard_to_buffer = true", b""),
        ("clipboard_to_program = true", b"\x1b]52;;c2VjcmV0\a"),
    ],
)
def test_a_program_reads_the_clipboard_only_if_the_config_says_so(mux, config, answer):
    program = after(mux, config, "")
    mux.run("buffer", "--set", "secret")
    program.print(ASKS_FOR_CLIPBOARD + "asked")
    mux.expect("main", "asked")
    program.print(ASKS_FOR_STATUS)
    program.expect(answer + STATUS)


def test_standout_is_reverse_for_a_program_that_is_told_screen(mux):
    after(mux, 'terminal_type = "screen-256color"', "\x1b[3mfound\x1b[23m \x1b[38;5;3mthree ")
    wait_until_equal(lambda: "7mfound" in mux.capture("main", "--format", "ansi"), True)
    assert "38;5;3mthree" in mux.capture("main", "--format", "ansi").replace("33m", "38;5;3m")
