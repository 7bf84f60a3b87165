"""The status line, the borders' titles and the terminal's, and the jobs in them."""

import re
import time

import pytest
from harness import PROMPT, Puppet, processes, wait_for, wait_until_equal
from harness.desk import click, expect_focus, expect_places, expect_status, labelled, place, shell

pytestmark = pytest.mark.any_server


@pytest.fixture
def terminal(mux, client):
    """On the first of three windows."""
    session = client.new("main", labelled("AAA"))
    session.pane.window.rename("a")
    for name in "bc":
        session.new_window(labelled(name.upper() * 3), name=name).wait(name.upper())
    client.set("monitor_activity", False)
    terminal = mux.attach(cols=60)
    expect_status(terminal, "0:a")
    return terminal


def test_its_parts_styles_and_places(terminal, configure):
    settings = """
        status_style = "bg=blue,fg=white"
        status_left = "#[fg=red,bold]#S#[default]|"
        status_right = "#[reverse]long right side"
        status_right_length = 4
        window_status_format = "#I"
        window_status_current_format = "[#W]"
        window_status_current_style = "underscore"
        window_status_separator = "/"
    """
    for justify, column in {"left": 5, "centre": 27, "absolute-centre": 26, "right": 49}.items():
        configure(f'{settings}status_justify = "{justify}"')
        expected = f"{'main|':{column}}[a]/1/2".ljust(56) + "long"
        wait_until_equal(lambda: terminal.lines[-1], expected)
    row = terminal.screen.cells()[-1]
    assert [(each.fg, each.bg, each.bold) for each in row[3:5]] == [
        ("red", "blue", True),
        ("white", "blue", False),
    ]
    assert (row[50].underscore, row[53].underscore, row[59].reverse) == (True, False, True)


def test_entries_and_ranges_can_be_clicked_at_the_top(terminal, client):
    other = client.new("other", labelled("OOO"))
    other.set("status", True)
    client.set("status_position", "top")
    client.set("status_right", "#{S:#[range=session|#{session_id}]#S#[norange] }#[range=user|u]me")
    client.bind(
        "MouseDown1Status", "message mine", table="root", condition="#{==:#{mouse_status_range},u}"
    )
    expect_places(terminal, AAA=(0, 1))
    terminal.type(click(*place(terminal, "2:c")))
    expect_focus(terminal, "CCC")
    terminal.type(click(*place(terminal, "other")))
    expect_focus(terminal, "OOO")
    terminal.type(click(59, 0))
    wait_until_equal(lambda: terminal.lines[0], "mine")


def test_a_clock_ticks(terminal, client):
    client.set("status_right", "%H:%M:%S")
    first = wait_for(lambda: re.search(r"\d\d:\d\d:\d\d$", terminal.lines[-1]))[0]
    wait_for(lambda: not terminal.lines[-1].endswith(first), "the next second")


def test_a_job_keeps_its_last_line_and_its_styles_until_the_next_run(terminal, mux, client):
    (mux.home / "shown").write_text("first\n#[fg=red]one #(touch x)\n")
    client.set("status_interval", 1)
    client.set("status_right", "#(cat ~/shown)")
    expect_status(terminal, r"one #\(touch x\)$")
    assert terminal.screen.cells()[-1][-1].fg == "red"
    (mux.home / "shown").write_text("two")
    expect_status(terminal, "two$")


def test_each_session_has_its_own_job(mux, client):
    client.set("status", True)
    client.set("status_right", "#(echo in $MUXD_SESSION)")
    for name in ("one", "two"):
        expect_status(mux.attach(name), f"in {name}$")
    listed = client.list("#(echo $MUXD_SESSION)")
    assert [row["formatted"] for row in listed] == ["one", "two"]


def test_jobs_that_hang_or_flood_hold_up_nobody(mux, client):
    terminal = shell(mux)
    client.set("status", True)
    client.set("status_interval", 1)
    client.set(
        "status_right", "#(echo $$ >> ~/runs; exec sleep 99)#(yes)#(echo >> ~/rounds; echo ok)"
    )
    expect_status(terminal, "yok$")
    wait_for(lambda: mux.written("rounds").count("\n") > 1, "a second round")
    terminal.enter("echo $((6 * 7))")
    terminal.expect("42")
    assert "the job 'yes' was stopped: it printed over 64 KiB" in mux.log
    (hung,) = mux.written("runs").split()
    processes.kill_all([int(hung)])


def test_a_format_that_fails_says_so_in_its_place(terminal, client):
    client.set("status_left", "#{E:status_left}")
    expect_status(terminal, r"^\[status_left: the format is nested")


@pytest.mark.parametrize(("side", "rows"), [("top", (0, 11, 1)), ("bottom", (11, 22, 0))])
def test_panes_have_titles_on_their_borders(mux, client, side, rows):
    first = client.new("main", labelled("AAA")).pane
    terminal = mux.attach()
    second = first.split(labelled("BBB"))
    first.set_title("one")
    second.set("pane_border_format", "#[align=right]#P two")
    client.set("pane_border_status", side)
    expect_places(
        terminal, **{"0 cat · one": (3, rows[0]), "1 two": (75, rows[1]), "AAA": (0, rows[2])}
    )
    client.call("focus", target=first.id, up=True)
    expect_focus(terminal, "BBB")
    second.zoom()
    expect_places(terminal, **{"1 two": (75, 22 * (side == "bottom")), "AAA": None})
    assert second.info()["rows"] == 22


def test_the_terminals_title_in_the_direct_view(mux, client):
    puppet = Puppet(mux)
    terminal = mux.attach("main", "--", *puppet.argv)
    client.set("terminal_title", "#S: #T")
    wait_until_equal(lambda: terminal.screen.title, "main: ")
    puppet.print("\x1b]2;one\a")
    wait_until_equal(lambda: terminal.screen.title, "main: one")
    client.session("main").rename("work")
    wait_until_equal(lambda: terminal.screen.title, "work: one")
    assert b"]2;one" not in terminal.raw and client.clients()[0]["view"] == "direct"
    client.unset("terminal_title")
    wait_until_equal(lambda: terminal.screen.title, "one")


def test_a_silent_program_is_named(mux, client):
    terminal = shell(mux)
    client.set("terminal_title", "#{pane_current_command}")
    terminal.expect(PROMPT)
    terminal.enter("sleep 99")
    wait_until_equal(lambda: terminal.screen.title, "sleep")


def test_a_message_lasts_for_display_time_or_until_a_key(terminal, client):
    session = client.session("main")
    client.set("display_time", 0)
    session.message("until a key")
    terminal.expect("until a key")
    terminal.type("x")
    expect_status(terminal, "0:a")

    client.set("display_time", 3500)  # longer than the default, or ignoring it would pass
    started = time.monotonic()
    session.message("for a moment")
    terminal.expect("for a moment")
    expect_status(terminal, "0:a")
    assert time.monotonic() - started >= 3.5
