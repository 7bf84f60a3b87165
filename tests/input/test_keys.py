"""Tables of keys, second prefixes, conditions and the mouse."""

import pytest
from harness import Puppet, processes, wait_for, wait_until_equal
from harness.desk import (
    PREFIX,
    WHEEL_UP,
    click,
    drag,
    expect_focus,
    expect_status,
    geometry,
    labelled,
    place,
    press,
    report,
    shell,
    three_panes,
)

from muxctl import NotFound, UsageError

pytestmark = pytest.mark.any_server


@pytest.fixture
def puppet(mux):
    return Puppet(mux).start()


@pytest.fixture
def terminal(mux, puppet):
    return mux.attach()


def counts(client):
    """A command line that adds its letter to an option, and a way to wait for the letters."""
    client.set("@log", "")
    return "set --append @log {}".format, lambda text: wait_until_equal(
        lambda: client.get("@log"), text
    )


def test_root_keys_are_picked_out_of_typing_but_not_out_of_a_paste(client, terminal, puppet):
    log, expect = counts(client)
    for key, letter in {"C-g": "g", "M-x": "x", "F2": "f", "é": "e"}.items():
        client.bind(key, log(letter), table="root")
    paste = "\x1b[200~\x07é\x1b[201~"
    terminal.type(f"a\x07b\x1bxc\x1bOQdée{paste}")
    puppet.expect(f"abcde{paste}".encode())
    expect("gxfe")
    client.unbind("C-g", table="root")
    terminal.type("\x07")
    puppet.expect(f"abcde{paste}\x07".encode())


def test_several_commands_run_in_order_and_stop_at_a_failure(mux, client, configure):
    configure("""
        [root_bindings]
        "M-n" = ["window --name scratch", "split -h", "rename : 'has #{window_panes}'"]
        "M-f" = ["focus :9", "kill main"]
    """)
    terminal = shell(mux)
    terminal.type("\x1bnecho typed-$((1))\r")
    wait_for(lambda: (place(terminal, "typed-1") or (0,))[0] > 40, "the keys in the new pane")
    expect_status(terminal, r"1:has 2\*")
    terminal.type("\x1bf")
    expect_status(terminal, "no window '9'")
    assert len(client.panes()) == 3


def test_a_string_and_a_list_both_have_their_formats_filled_in(terminal, puppet, configure):
    configure("""
        [bindings]
        a = "send {pane} #S,"
        b = ["send {pane} #S,##S,"]
        c = "message #S!"
    """)
    press(terminal, "a", "b", "c")
    puppet.expect(b"main,main,#S,")
    expect_status(terminal, "^main!")


def test_a_second_prefix_and_a_sessions_own(mux, client, terminal, puppet):
    log, expect = counts(client)
    client.bind("l", log("l"))
    client.set("prefix2", "C-a")
    terminal.type("\x01l\x02l\x01\x01")
    expect("ll")
    client.session("main").set("prefix", "none")
    # muxctl acts on the detach key by itself. It has heard of the change once later output shows.
    puppet.print("changed")
    terminal.expect("changed")
    terminal.type("\x02d")
    puppet.expect(b"\x01\x02d")
    terminal.type("\x01d")
    assert terminal.wait() == 0


def test_a_table_of_ones_own_and_repeats(client, terminal, puppet, configure):
    configure("""
        status = "on"
        repeat_time = 60_000
        [bindings]
        r = "table size"
        [tables.size]
        a = "set -a @log a"
        s = ["set -a @log s", "table size"]
        r = { run = "set -a @log r", repeat = true }
    """)
    _, expect = counts(client)
    press(terminal, "r")
    expect_status(terminal, "SIZE$")
    terminal.type(f"ssaa{PREFIX}rrrra{PREFIX}rzz")
    expect("ssarrr")
    puppet.expect(b"aaz")


def test_another_table_can_stand_in_for_root(client, terminal, puppet):
    client.bind("F12", "set key_table off #S", "set prefix none #S", table="root")
    client.bind("F12", "unset key_table #S", "unset prefix #S", table="off")
    terminal.type("\x1b[24~")
    wait_until_equal(lambda: client.session("main").get("prefix"), "none")
    terminal.type("\x02c\x1b[24~\x02\x02")
    puppet.expect(b"\x02c\x02")


def test_conditions_choose_and_a_key_with_nothing_to_do_goes_on(mux, client, terminal, puppet):
    log, expect = counts(client)
    client.bind("C-a", log("a"), table="root", condition="#{@on}")
    client.bind("C-s", log("y"), table="root", shell_condition="test -e #S", otherwise=[log("n")])
    terminal.type("1\x012\x13")
    expect("n")
    client.set("@on", True)
    (mux.home / "main").touch()
    terminal.type("\x01\x133")
    expect("nay")
    puppet.expect(b"1\x0123")


def test_a_condition_that_hangs_delays_no_other_client(mux, client, terminal, puppet):
    client.bind("h", "zoom", shell_condition="echo $$ > pid; exec sleep 99")
    other = mux.attach()
    press(terminal, "h")
    pid = int(wait_for(lambda: mux.written("pid")))
    other.type("other")
    puppet.expect(b"other")
    press(terminal, "d")
    wait_for(lambda: not processes.alive(pid), "the condition to end with its client")


def test_mouse_keys_are_about_what_is_under_the_mouse(mux, client):
    terminal = three_panes(mux)
    client.bind("M-MouseDown3Pane", "message '#P #{mouse_x},#{mouse_y}'", table="root")
    client.bind("DoubleClick1Pane", "zoom", table="root")
    client.bind("WheelUpStatus", "message 'over #I'", table="root")
    client.bind("MouseDragEnd1Border", "message moved", table="root")
    terminal.type(report(2 + 8, 45, 3) + report(2 + 8, 45, 3, released=True))
    expect_status(terminal, "^1 4,3$")
    terminal.type(report(WHEEL_UP, 8, 23))
    expect_status(terminal, "^over 0$")
    terminal.type(drag((40, 5), (30, 5)))
    expect_status(terminal, "^moved$")
    assert geometry(mux)[0][2] == 30
    terminal.type(click(3, 3) * 2)
    wait_until_equal(lambda: [row["zoomed"] for row in mux.json("panes")], [True, False, False])


def test_a_bound_mouse_is_reported_with_one_pane_too(mux, client):
    terminal = mux.attach("main", "--", *labelled("AAA"))
    client.bind("MouseDown3Pane", "menu --at #{mouse_at} Hello h 'message chosen'", table="root")
    wait_for(lambda: 1002 in terminal.screen.private_modes, "mouse reports")
    terminal.type(report(2, 20, 5) + report(2, 20, 5, released=True))
    wait_until_equal(lambda: place(terminal, "Hello"), (22, 6))
    terminal.type(click(22, 6))
    expect_status(terminal, "^chosen")
    expect_focus(terminal, "AAA")


def test_the_list_shows_what_is_in_force(mux, client, terminal):
    mux.run("bind", "-T", "root", "M-z", "zoom", "split -h", "--if", "#{pane_active}")
    mux.run("bind", "--note", "my note", "g", "--", "rename", "main", "two words")
    mux.run("unbind", "c")
    listed = mux.run("bindings").stdout
    plain_words = "Zoom, or back; Split side by side (if #{pane_active})"
    assert f"\nroot M-z      {plain_words}  if #{{pane_active}}: zoom; split -h\n" in listed
    assert f"\nC-b g        {'my note':30}rename main 'two words'\n" in listed
    assert "\nC-b c " not in listed
    assert mux.json("bindings", "-T", "prefix")[-1]["run"] == ["rename main 'two words'"]
    press(terminal, ":bindings\rroot")
    terminal.expect("root M-z")


def test_a_wrong_binding_is_refused(client):
    with pytest.raises(UsageError, match="did you mean 'split'"):
        client.bind("x", "spilt")
    with pytest.raises(NotFound, match="did you mean 'root'"):
        client.unbind("x", table="rooot")
    assert next(row for row in client.bindings() if row["key"] == "x")["run"][0].startswith(
        "confirm"
    )
