"""Options: their scopes, and changing them in a running server."""

import pytest
from harness import wait_until_equal
from harness.desk import expect_status, shell

from muxctl import LimitExceeded, NotFound, UsageError
from muxproto.commands.completion import candidates
from muxproto.commands.options import OPTIONS

pytestmark = pytest.mark.any_server


def test_a_value_is_inherited_until_something_narrower_has_its_own(client):
    session = client.new("a", ["cat"])
    pane, beside, elsewhere = session.pane, session.split(["cat"]), session.new_window(["cat"])
    stranger = client.new("b", ["cat"]).pane
    for holder, value in (
        (client, "server"),
        (session, "session"),
        (pane.window, "window"),
        (pane, "pane"),
    ):
        holder.set("@x", value)
    panes = (pane, beside, elsewhere, stranger)
    assert [each.get("@x") for each in panes] == ["pane", "window", "session", "server"]
    assert [each.format("#{@x}") for each in panes] == ["pane", "window", "session", "server"]
    assert client.call("get", name="@x", target=beside.id)[0]["set_on"] == "window"
    pane.unset("@x")
    pane.window.unset("@x")
    assert pane.get("@x") == "session"


def test_an_option_lands_on_the_narrowest_thing_that_can_have_it(client):
    session = client.new("a", ["cat"])
    session.pane.set("base_index", 5)
    assert (session.get("base_index"), client.get("base_index")) == ("5", "0")
    with pytest.raises(UsageError, match="whole server"):
        session.set("attach_history", 5)


def test_reload_puts_back_the_file_and_keeps_what_is_set_on_targets(client, configure):
    configure("base_index = 1")
    session = client.new("a", ["cat"])
    client.set("base_index", 2)
    client.set("@server", "x")
    session.set("@own", "y")
    client.bind("F5", "zoom")
    client.reload()
    assert (client.get("base_index"), session.get("@own")) == ("1", "y")
    assert "F5" not in [row["key"] for row in client.bindings()]
    with pytest.raises(NotFound, match="'@server' is not set"):
        client.get("@server")


def test_what_get_prints_set_reads_back(client):
    client.set("shell", "'my sh' -l")
    before = client.options()
    assert before.keys() == OPTIONS.keys()
    for name, value in before.items():
        client.set(name, value)
    assert client.options() == before


def test_the_command_line(mux):
    mux.new("a", "cat")
    mux.run("set", "Status-Left", "one")
    mux.run("set", "--append", "status_left", " two")
    mux.run("set", "mouse", "toggle", "a")
    assert mux.run("get", "status-left").stdout == "one two\n"
    assert (mux.run("get", "mouse").stdout, mux.run("get", "mouse", "a").stdout) == (
        "on\n",
        "off\n",
    )
    assert ["mouse", "session", "off"] in [
        row.split() for row in mux.run("get", "a").stdout.splitlines()
    ]


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("base_indx", "1", "did you mean 'base_index'"),
        ("status_position", "botom", "status_position: bad value 'botom': did you mean 'bottom'"),
        ("status_left", "#{window_nmae}", "did you mean 'window_name'"),
        ("base_index", "-1", "from 0 to 2147483647"),
        ("prefix", "C-Spcae", "did you mean 'Space'"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(client, name, value, complaint):
    before = client.options()
    with pytest.raises(UsageError, match=complaint):
        client.set(name, value)
    assert client.options() == before


def test_settings_are_bounded(client):
    session = client.new("a", ["cat"])
    with pytest.raises(LimitExceeded, match="512 KiB"):
        for number in range(40):
            session.pane.set(f"@{number}", "x" * 16_000)
    session.pane.unset("@0")
    session.set("@small", 1)


def test_a_change_shows_at_once(mux, client):
    terminal = shell(mux)
    client.set("status", True)
    expect_status(terminal, r"^ main  0:sh\*")
    assert client.pane("main").info()["rows"] == 23
    client.session("main").set("status_position", "top")
    wait_until_equal(lambda: (terminal.lines[0][:13], terminal.lines[-1]), (" main  0:sh* ", ""))


def test_completion_comes_from_the_table():
    assert candidates(["set"], "status_po", list) == ["status_position"]
    assert candidates(["set", "remain-on-exit"], "", list) == ["failed", "key", "off", "on"]
    assert candidates(["hook"], "pane_ex", list) == ["pane_exited"]


def test_the_environment_of_new_panes(client, configure):
    configure('[environment]\nALL = "file"\nGONE = "file"\nPS1 = false')
    session = client.new("a", ["cat"])
    session.set_environment("OWN", "a b")
    session.set_environment("GONE", None)
    show = ["sh", "-c", 'echo "<$ALL,$OWN,$GONE>"; cat']
    assert session.split(show).wait("<.*>").text == "<file,a b,>"
    assert session.split(show, env={"OWN": "mine"}).wait("<.*>").text == "<file,mine,>"
    assert client.new("b", show).wait("<.*>").text == "<file,,file>"
    assert "PS1" not in session.shell(["env"]).output
    session.unset_environment("GONE")
    assert session.environment() == {"ALL": "file", "GONE": "file", "OWN": "a b", "PS1": None}


def test_an_attach_updates_the_environment(mux, client):
    session = client.new("main", ["cat"])
    session.set("update_environment", "DISPLAY ABSENT")
    mux.attach(env={"DISPLAY": ":7"})
    assert session.environment() == {"ABSENT": None, "DISPLAY": ":7"}


def test_a_login_shell(client):
    client.set("shell", "bash")
    client.set("login_shell", True)
    assert client.new("a").run("shopt -q login_shell").status == 0
    client.unset("login_shell")
    assert client.new("b").run("shopt -q login_shell").status == 1
