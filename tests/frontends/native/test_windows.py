"""Numbering and moving windows, placing panes, and what becomes of their programs."""

import pytest
from harness import Puppet, processes, wait_for, wait_until_equal
from harness.desk import UP, expect_focus, expect_status, labelled, press

from muxctl import NotFound, Refused, SpawnFailed, UsageError

pytestmark = pytest.mark.any_server


def with_windows(client, name, letters):
    session = client.new(name, labelled(letters[0] * 3))
    session.pane.window.rename(letters[0])
    for letter in letters[1:]:
        session.new_window(labelled(letter * 3), name=letter)
    return session


def order(session):
    return session.format("#{W:#I#W }").strip()


def test_windows_and_panes_count_from_their_base(mux, client):
    client.set("base_index", 1)
    client.set("pane_base_index", 1)
    session = with_windows(client, "main", "AB")
    second = session.split(labelled("SSS"))
    assert order(session) == "1A 2B"
    assert client.pane("main:1.2") == second and second.info()["index"] == 2
    with pytest.raises(NotFound):
        client.pane("main:1.0")
    terminal = mux.attach()
    press(terminal, "q2")
    expect_focus(terminal, "SSS")


@pytest.mark.parametrize(
    ("words", "main", "other"),
    [
        ("main:A :7", "1B 2C 7A", "0X 1Y"),
        ("main:A 2", "0B 1C 2A", "0X 1Y"),
        ("main:C main:A", "0C 1A 2B", "0X 1Y"),
        ("main:B :+", "0A 1C 2B", "0X 1Y"),
        ("main:A :-", "0B 1C 2A", "0X 1Y"),
        ("--swap main:A :2", "0C 1B 2A", "0X 1Y"),
        ("main:B other", "0A 2C", "0X 1Y 2B"),
        ("main:B other:0", "0A 2C", "0B 1X 2Y"),
        ("--swap main:B other:Y", "0A 1Y 2C", "0X 1B"),
    ],
)
def test_move(mux, client, words, main, other):
    sessions = with_windows(client, "main", "ABC"), with_windows(client, "other", "XY")
    mux.run("move", *words.split())
    assert list(map(order, sessions)) == [main, other]


def test_clients_stay_in_their_session_when_a_window_leaves_unless_it_was_the_last(mux, client):
    main, other = with_windows(client, "main", "AB"), with_windows(client, "other", "X")
    terminal = mux.attach()
    client.window("main:A").move(other)
    expect_focus(terminal, "BBB")
    main.windows()[0].move(other)
    expect_status(terminal, r"^ other .* 2:B\*")
    assert client.sessions() == [other]


def test_renumbering(client):
    session = with_windows(client, "main", "ABC")
    session.new_window(["cat"], name="D", index=1)
    client.window("main:B").kill()
    assert order(session) == "0A 1D 3C"
    session.renumber()
    assert order(session) == "0A 1D 2C"
    client.set("renumber_windows", True)
    client.set("base_index", 1)
    client.window("main:A").kill()
    assert order(session) == "1D 2C"


def places(session):
    return session.format("#{P:#{pane_left}:#{pane_top}:#{pane_width}x#{pane_height} }").split()


def test_a_split_of_a_size_on_either_side_and_along_the_whole_window(client):
    session = client.new("main", ["cat"], size=(100, 40))
    first = session.pane
    first.split(["cat"], right=True, size=20)
    first.split(["cat"], right=True, before=True, size=7)
    assert places(session) == ["0:0:7x40", "8:0:71x40", "80:0:20x40"]
    below = first.split(["sh", "-c", "stty size; cat"], full=True, size="25%")
    assert places(session) == ["0:0:7x29", "8:0:71x29", "80:0:20x29", "0:30:100x10"]
    below.wait("^10 100$")
    first.split(["cat"], full=True, before=True, size=3)
    assert places(session)[0] == "0:0:100x3"
    first.split(["cat"], size=999)
    assert first.info()["rows"] == 1
    with pytest.raises(Refused, match="no room"):
        first.split(["cat"])
    with pytest.raises(UsageError, match="percentage"):
        first.split(["cat"], size="101%")


def test_sync_types_into_every_pane_in_its_own_modes(mux, client):
    first, second, apart = Puppet(mux).start(), Puppet(mux), Puppet(mux)
    session = client.session("main")
    pane = session.split(second.argv)
    session.split(apart.argv).set("synchronize_panes", False)
    first.print("\x1b[?2004hready")
    second.print("\x1b[?1hready")
    apart.print("")
    pane.wait("ready")
    session.wait("ready")
    terminal = mux.attach()
    press(terminal, ":sync\r")
    expect_status(terminal, "SYNC$")
    terminal.type(f"a{UP}\x1b[200~b\x1b[201~")
    second.expect(b"a\x1bOAb")
    session.sync(False)
    terminal.type("c")
    first.expect(f"a{UP}\x1b[200~b\x1b[201~c".encode())
    assert (second.received, apart.received) == (b"a\x1bOAb", b"")


def test_a_pane_remains_and_is_respawned(mux, client):
    client.set("remain_on_exit", "failed")
    program = ["sh", "-c", 'echo "$V in $PWD as $MUXD_PANE"; read n; printf "\\33[?1049h"; exit $n']
    session = client.new("main", program, cwd="/usr", env={"V": "kept"})
    pane, terminal = session.pane, mux.attach()
    terminal.enter("3")
    terminal.expect("exited with status 3")
    assert pane.wait_exit() == 3 and pane.format("#{pane_dead}#{pane_dead_status} #W") == "13 sh"
    other = pane.split(["cat"])
    terminal.type("lost")
    press(terminal, ":respawn\r")
    wait_until_equal(lambda: pane.capture().split("\n")[0], f"kept in /usr as {pane.id}")
    assert pane.capture(history=True).count("kept in") == 2
    terminal.enter("0")
    wait_until_equal(session.panes, [other])


def test_respawn_ends_a_running_program_unless_the_new_one_cannot_start(client):
    pane = client.new("main", ["sh", "-c", "trap '' HUP; echo ready; exec sleep 99"]).pane
    pane.wait("ready")
    old = pane.info()["pid"]
    with pytest.raises(SpawnFailed, match="nosuch"):
        pane.respawn(["nosuch"])
    assert pane.info()["exit_status"] is None
    pane.respawn(["sh", "-c", "exit 5"])
    assert pane.wait_exit() == 5 and client.list()[0]["state"] == "exited"
    pane.respawn(["sh"])
    assert pane.run("echo again").output == "again\n" and client.list()[0]["state"] == "running"
    wait_for(lambda: not processes.alive(old), "the old program to be killed")


def test_a_respawn_that_fails_late_counts_as_an_exit(mux, client):
    (mux.home / "bad").write_text("#!/no/such/interpreter")
    (mux.home / "bad").chmod(0o755)
    with pytest.raises(SpawnFailed):
        client.new("main", ["cat"]).respawn(["./bad"])
    assert client.list()[0]["state"] == "exited"


@pytest.mark.parametrize("screen", ["", "\x1b[?1049h"], ids=["primary", "alternate"])
def test_clear_history(mux, client, screen):
    puppet = Puppet(mux).start(size="20x4")
    pane = client.pane("main")
    puppet.print("".join(f"{n}\r\n" for n in range(20)) + f"{screen}end")
    pane.wait("end")
    shown = pane.screen()
    pane.clear_history()
    assert pane.screen() == shown
    puppet.print("\x1b[?1049l" * bool(screen) + "!")
    pane.wait("!")
    assert pane.capture(history=True).split()[0] == "17"


def test_the_marked_pane(mux, client):
    session = with_windows(client, "main", "AB")
    terminal = mux.attach()
    press(terminal, "m", "n")
    expect_status(terminal, "0:A-M")
    press(terminal, ":join {marked} --right --before\r")
    wait_for(lambda: terminal.screen.cells()[1][40].reverse, "the mark on the border")
    assert terminal.lines[1].split() == ["AAA", "│BBB"] and order(session) == "1B"
    press(terminal, "M", ":zoom {marked}\r")
    expect_status(terminal, "no pane is marked")


def test_activity_and_silence_alerts(mux, client):
    session, puppet = with_windows(client, "main", "A"), Puppet(mux)
    pane, terminal = session.new_window(puppet.argv, name="B"), mux.attach()
    client.set("visual_activity", True)
    client.hook("silence", "set --append @silent #W")
    puppet.print("x")
    expect_status(terminal, "^activity in window 1")
    pane.window.set("monitor_silence", 1)
    terminal.type("x")
    expect_status(terminal, "1:B#~")
    wait_until_equal(lambda: session.format("#{@silent} #{session_alerts}"), "B 1#~")
    press(terminal, "n")
    expect_status(terminal, r"1:B\*  ")


def test_click_and_scroll(mux, client):
    puppet = Puppet(mux).start()
    pane = client.pane("main")
    with pytest.raises(Refused, match="has not asked for the mouse"):
        pane.click(0, 0)
    puppet.print("\x1b[?1049hpager")
    pane.wait("pager")
    pane.scroll(-1)
    puppet.print("\x1b[?1002;1006hmouse")
    pane.wait("mouse")
    pane.click(1, 2, button="right", to=(3, 4))
    pane.scroll(2, at=(5, 6))
    dragged = "\x1b[<2;2;3M\x1b[<34;4;5M\x1b[<2;4;5m"
    puppet.expect((UP * 3 + dragged + "\x1b[<65;6;7M" * 2).encode())
    with pytest.raises(UsageError, match="last cell is 79,23"):
        pane.click(80, 0)
