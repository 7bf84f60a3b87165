"""The overview, docked."""

import pytest
from harness import killing, wait_for, wait_until_equal
from harness.desk import (
    WHEEL_DOWN,
    click,
    expect_gone,
    expect_places,
    labelled,
    place,
    press,
    report,
    shell,
)

pytestmark = pytest.mark.any_server


def sidebar(terminal):
    rows = (" ".join(row[:25].split()) for row in terminal.lines[:-2])
    return list(filter(None, rows))


def test_it_shows_states_names_and_directories_and_a_click_goes_there(mux):
    (mux.home / "src").mkdir()
    mux.new("api", *labelled("API"))
    terminal = shell(mux)
    press(terminal, "b")
    wait_until_equal(lambda: mux.json("panes", "main")[0]["cols"], 54)
    mux.run("state", "blocked", "-t", "api")
    terminal.enter("cd src; sleep 100")
    wanted = ["- api", "0:cat ~ ? blocked", "- main", "› 0:sleep ~/src"]
    wait_until_equal(lambda: sidebar(terminal), wanted)
    terminal.type(click(*place(terminal, "0:cat")))
    expect_places(terminal, API=(26, 0))
    terminal.type(click(0, 2))
    mux.run("state", "working", "-t", "main")
    wait_until_equal(lambda: sidebar(terminal)[2:], ["+ main … working"])
    press(terminal, "b")
    expect_places(terminal, API=(0, 0))


def test_the_overviews_key_gives_it_the_keyboard(mux):
    for name in ("api", "web"):
        mux.new(name, *labelled(name.upper()))
    terminal = shell(mux)
    mux.run("state", "error", "-t", "web")
    press(terminal, "b", "a\r")
    expect_places(terminal, WEB=(26, 0))
    press(terminal, "aapi")
    wait_until_equal(lambda: sidebar(terminal), ["- api", "0:cat ~"])
    terminal.type("\r")
    expect_places(terminal, API=(26, 0))


def test_a_long_list_scrolls(mux):
    terminal = shell(mux, rows=8)
    for index in range(9):
        mux.run("window", "-d", "--name", f"w{index}", "--", "cat")
    press(terminal, "b")
    terminal.expect("closes this")
    terminal.type(report(WHEEL_DOWN, 3, 3) * 3)
    wait_for(lambda: sidebar(terminal)[-1].startswith("9:w8"), "the last window")


def test_it_gives_way_on_a_narrow_terminal_and_the_option_overrules_the_key(mux):
    terminal = mux.attach("main", "--", *labelled("AAA"))
    press(terminal, "b")
    expect_places(terminal, AAA=(26, 0))
    terminal.resize(40, 24)
    expect_places(terminal, AAA=(0, 0))
    press(terminal, "b")
    terminal.expect("filter:")
    press(terminal, "b")
    expect_gone(terminal, "filter:")
    terminal.resize(120, 24)
    expect_places(terminal, AAA=(30, 0))
    mux.run("set", "sidebar", "off")
    expect_gone(terminal, "closes this")


@pytest.mark.own_server
def test_it_stays_open_through_an_upgrade_a_crash_and_a_detach(mux):
    terminal = mux.attach("main", "--", *labelled("AAA"))
    press(terminal, "b")
    expect_places(terminal, AAA=(26, 0))
    mux.run("upgrade", "--force")
    killing.crash(mux)
    mux.run("rename", "main:0", "after")
    terminal.expect("0:after")
    press(terminal, "d")
    assert terminal.wait() == 0
    expect_places(mux.attach(), AAA=(26, 0), after=(5, 1))


def test_a_menu_is_about_the_session_that_was_clicked_in_a_group(mux):
    terminal = shell(mux)
    mux.run("new", "twin", "-d", "--group", "main")
    press(terminal, "b")
    terminal.type(report(2, *wait_for(lambda: place(terminal, "twin"))))
    terminal.type(click(*wait_for(lambda: place(terminal, "Close the session"))))
    terminal.expect("Close session twin")
    terminal.type("y")
    wait_until_equal(lambda: [row["name"] for row in mux.json("list")], ["main"])
