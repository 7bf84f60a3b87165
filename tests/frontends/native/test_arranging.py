"""Panes arranged from muxctl, by several people, and in terminals that change size."""

import pytest
from harness import wait_for, wait_until_equal
from harness.desk import (
    LEFT,
    PREFIX,
    drag,
    expect_focus,
    expect_gone,
    expect_places,
    expect_status,
    geometry,
    labelled,
    place,
    press,
    report,
    three_panes,
)

pytestmark = pytest.mark.any_server


def test_muxctl_does_what_the_keys_do(mux):
    terminal = three_panes(mux)
    a, b, c = (pane["id"] for pane in mux.json("panes"))
    mux.run("focus", "--left")
    expect_focus(terminal, "AAA")
    mux.run("zoom", b)
    expect_places(terminal, AAA=None, BBB=(0, 0))
    mux.run("zoom", b)
    mux.run("swap", a, c)
    expect_places(terminal, CCC=(0, 0), AAA=(41, 12))
    mux.run("resize-pane", a, "20x5")
    expect_places(terminal, BBB=(60, 0), AAA=(60, 18))
    mux.run("layout", "even")
    expect_places(terminal, BBB=(27, 0), AAA=(54, 0))
    mux.run("break", b, "-d")
    expect_places(terminal, BBB=None, AAA=(54, 0))
    mux.run("join", b, c, "--down")
    expect_places(terminal, CCC=(0, 0), BBB=(0, 12))
    new = mux.run("window", "--name", "logs", "--", *labelled("DDD")).stdout.strip()
    expect_focus(terminal, "DDD")
    mux.run("rename", "main:logs", "build")
    expect_status(terminal, r"^ main .* 1:build\*")
    mux.run("kill", new)
    expect_focus(terminal, "BBB")
    mux.new("other", *labelled("EEE"))
    mux.run("switch", "other")
    expect_focus(terminal, "EEE")


def test_two_clients_work_in_different_panes_and_windows(mux):
    one = three_panes(mux)
    two = mux.attach()
    expect_status(one, r"\+1 client")
    press(two, LEFT + "from two")
    one.type("from one")
    for terminal in one, two:
        expect_places(terminal, **{"from two": (0, 1), "from one": (41, 13)})
    wait_until_equal(lambda: (one.cursor, two.cursor), ((49, 13), (8, 1)))

    press(two, "s")
    two.expect("Esc leaves")
    one.type("!")
    one.expect("from one!")
    two.type(f"\r{PREFIX}cstty size\r")
    two.expect("23 80")
    expect_status(one, r"0:\w+\*.* 1:sh")
    two.resize(100, 30)
    expect_status(two, r"1:sh\*")
    wait_until_equal(lambda: geometry(mux)[::3], [(0, 0, 40, 23), (0, 0, 100, 29)])
    two.enter("exit")
    two.expect("from one!")
    press(two, "d")
    expect_gone(one, "client")


def test_a_read_only_client_looks_around_and_changes_nothing(mux):
    owner = three_panes(mux)
    mux.run("window", "-d", "--", *labelled("DDD"))
    before = geometry(mux)
    watcher = mux.attach("-r", cols=100, rows=30)
    expect_status(watcher, "read-only")
    watcher.type("typed" + drag((40, 3), (20, 3)) + report(0, 0, 0, released=True))
    press(watcher, "%", "c", "z", "{", " ", "!", "\x1b[1;5D", "xy", "&y", ":kill main\r", "]", "n")
    expect_focus(watcher, "DDD")
    assert geometry(mux) == before
    assert [pane["bytes_in"] for pane in mux.json("panes")] == [0] * 4
    expect_focus(owner, "CCC")
    press(watcher, "d")
    assert watcher.wait() == 0


def test_shrinking_to_a_few_cells_keeps_every_pane_and_its_share(mux):
    terminal = three_panes(mux, titles=True)
    mux.run("resize-pane", "56x15")
    press(terminal, "f", "f")
    wait_for(lambda: mux.json("panes")[-1]["hidden"], "the scratch pane")
    before = geometry(mux)
    for size in (7, 4), (2, 2), (1, 1), (200, 3), (80, 24):
        terminal.resize(*size)
        wait_until_equal(lambda: tuple(map(mux.client(terminal).get, ("cols", "rows"))), size)
        press(terminal, "q", "w\x03", ":\t\x03", "[q", "?x\x03", ">\x03", "f", "f")
    wait_until_equal(lambda: geometry(mux), before)
    terminal.type("alive")
    wait_for(lambda: (place(terminal, "alive") or [0])[0] == 24, "the typing")
    expect_status(terminal, r"^ main +0:")


def test_a_split_with_no_room_is_refused(mux):
    terminal = mux.attach("main", "--", *labelled("AAA"), rows=4)
    press(terminal, '"', '"')
    expect_status(terminal, "no room")
    done = mux.run("split", "--down", check=False)
    assert done.returncode != 0 and "no room" in done.stderr
    assert geometry(mux) == [(0, 0, 80, 1), (0, 2, 80, 1)]


def test_attach_starts_in_the_window_or_pane_that_is_named(mux):
    mux.new("work", *labelled("AAA"))
    mux.run("window", "work", "-d", "--", *labelled("BBB"))
    last = mux.run("split", "work:1", "-h", "-d", "--", *labelled("CCC")).stdout.strip()
    expect_focus(mux.attach("work:1"), "BBB")
    expect_focus(mux.attach(last), "CCC")
    expect_focus(mux.attach("work:0"), "AAA")
    missing = mux.attach("work:7")
    assert missing.wait() == 1 and "no window '7'" in missing.text


def test_a_pipeline_outlives_its_first_command_with_a_name(mux):
    mux.new("main", "bash", "--norc")
    mux.run("send", "main", "true | (cat; exec sleep 600)", "--enter")
    wait_for(lambda: mux.json("panes")[0]["window_name"] == "sleep", "the pipeline's name")
