"""What a new user is told: at the first attach, after the prefix, and in copy mode."""

import pytest
from harness import Puppet, wait_for, wait_until_equal
from harness.desk import PREFIX, UP, WHEEL_UP, expect_gone, expect_status, press, report, shell

from muxd.input.describing import describe
from muxd.settings import DEFAULTS, PREFIX_TABLE, TMUX, Binding
from muxproto.commands.descriptions import DESCRIPTIONS, YOURS
from muxproto.commands.parsing import parse, split_line

pytestmark = pytest.mark.any_server


def test_a_pause_after_the_prefix_shows_the_keys_in_force(mux, client):
    terminal = shell(mux)
    assert terminal.lines[0].endswith("Ctrl-b ? is for help")
    client.bind("g", "popup -- /usr/bin/lazygit")
    client.unbind("c")
    client.bind("t", "window --cwd '#{pane_current_path}'")
    terminal.type(PREFIX)
    terminal.expect("g   Run lazygit")
    for text in ("Windows", "t   New window", "d   Detach", "←↑↓→ Go to a pane"):
        assert text in terminal.text
    assert "c   New window" not in terminal.text
    terminal.type("\x03")
    wait_until_equal(lambda: client.clients()[0]["view"], "direct")
    expect_gone(terminal, "lazygit")


def test_someone_who_types_on_never_sees_them(mux, client):
    program = Puppet(mux).start()
    client.set("hint_delay", 60_000)
    terminal = mux.attach()
    terminal.type(PREFIX)
    wait_for(lambda: mux.client(terminal)["bytes_in"], "the prefix")
    terminal.type(f"{PREFIX}x")
    program.expect(b"\x02x")
    assert b"\x1b[?1049h" not in terminal.raw


def test_a_table_has_hints_and_at_40_columns_the_basic_keys_stay(mux, client):
    client.bind("r", "table size")
    client.bind("h", "resize-pane --left 2", "table size", table="size")
    terminal = shell(mux, cols=40, rows=20)
    assert terminal.lines[0] == "[muxd] Ctrl-b ? is for help"
    press(terminal, "r")
    terminal.expect("h   Make the pane narrower")
    press(terminal, "")
    terminal.expect(" more · Esc cancels")
    for text in ("Split side by side", "New window", "Scroll back", "Detach", "Keys for size"):
        assert text in terminal.text


def test_copy_mode_names_its_keys(mux, client):
    terminal = shell(mux)
    press(terminal, "[")
    terminal.expect("v select · ? search · q leave")
    terminal.type("v")
    terminal.expect("Enter copy")
    terminal.type("k\r")
    expect_status(terminal, r"^copied .*; Ctrl-b \] pastes")
    press(terminal, "[?muxd\r")
    terminal.expect("n next · N back")
    terminal.type("q")
    client.unbind("q", table="copy")
    press(terminal, "%", "[")
    expect_status(terminal, r"COPY: ↑↓ move · v select · \? search · Ctrl-c leave")


def test_typing_after_the_wheel_goes_to_the_program(mux):
    program = Puppet(mux).start()
    mux.run("set", "status", "on")
    terminal = mux.attach()
    program.print("line\r\n" * 100 + "end")
    terminal.expect("end")
    terminal.type(report(WHEEL_UP, 5, 5))
    expect_status(terminal, "type to go back")
    terminal.type("echo quiet" + report(WHEEL_UP, 5, 5) + f"{UP}vq!")
    program.expect(b"echo quiet!")


@pytest.mark.own_server
def test_with_tmux_on_they_are_one_option_away(mux):
    mux.configure("tmux = true\nhint_delay = 0")
    terminal = shell(mux)
    press(terminal, "")
    wait_until_equal(lambda: mux.read("format", "#{client_prefix}", "main"), "1\n")
    assert "Panes" not in terminal.text
    terminal.type("\x03")
    mux.run("set", "hints", "on")
    mux.run("tmux", "--", "bind", "|", "splitw", "-h", "-c", "#{pane_current_path}")
    press(terminal, "")
    terminal.expect("Split side by side")
    terminal.type("[")
    terminal.expect("Ctrl-Space select")


@pytest.mark.own_server
def test_a_taken_key_is_told_of_once(mux):
    mux.configure('[bindings]\na = "zoom"\n"?" = "bindings"\nP = "palette"')
    terminal = shell(mux)
    expect_status(terminal, "taken the overview's key: press Ctrl-b : and type overview.$")
    mux.run("shutdown")
    terminal = shell(mux)
    press(terminal, "c")
    expect_status(terminal, "Ctrl-b P help")
    assert "taken" not in mux.read("messages")


def test_every_default_key_is_described_and_every_description_is_a_command():
    described = map(describe, DEFAULTS.table(PREFIX_TABLE).values())
    assert [each.line for each in described if each.group == YOURS] == []
    for each in DESCRIPTIONS:
        assert describe(Binding((each.line,))) == each
        assert not each.tmux or describe(Binding((each.tmux,), TMUX)) == each
        if each.line != "suspend":
            parse(split_line(each.line))


@pytest.mark.parametrize(
    ("binding", "text"),
    [
        (Binding(("split -h --size 30%",)), "Split side by side"),
        (Binding(("split --right -- top",)), "Run top"),
        (Binding(("kill {pane}",)), "Close the pane"),
        (Binding(("float --name git",)), "Show or hide git"),
        (Binding(("set status toggle",)), "Set an option: status toggle"),
        (Binding(("zoom",), note="Mine"), "Mine"),
        (Binding(('confirm-before -p "sure?" kill-window',), TMUX), "Close the window"),
        (Binding(("resize-pane -L 10",), TMUX), "Make the pane narrower"),
        (Binding(("run-shell 'unbalanced",), TMUX), "run-shell 'unbalanced"),
    ],
)
def test_a_users_binding_is_put_in_plain_words(binding, text):
    assert describe(binding).text == text
