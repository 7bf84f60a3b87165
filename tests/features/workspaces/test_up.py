"""`up` and `save`."""

import textwrap

import pytest
from harness import MUXCTL, PROMPT, wait_for, wait_until_equal
from harness.rebooting import places

from muxctl import AlreadyExists

pytestmark = pytest.mark.any_server
HEAD = 'name = "s"\n[[windows]]\n'


def write(mux, text, name="muxd.toml"):
    (path := mux.home / name).parent.mkdir(exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def names(client, target):
    return [row["formatted"] for row in client.call("panes", target=target, format="#{pane_name}")]


def test_a_file_builds_its_sessions_and_commands(mux, client):
    write(
        mux,
        """
        environment = { WHO = "file" }
        [[sessions]]
        name = "shop"
        options = { base_index = 1 }
        [[sessions.windows]]
        name = "code"
        layout = "main-vertical"
        panes = [
          "echo $WHO >typed",
          { command = ["sh", "-c", "echo $WHO >own; cat"], environment = { WHO = "pane" } },
        ]
        [[sessions.windows]]
        focus = true
        rows = ["", { size = 5, focus = true }]
        [[sessions]]
        name = "other"
    """,
        "project/muxd.toml",
    )
    assert mux.run("up", "project/muxd.toml", "-d").stdout == "shop\nother\n"
    wait_until_equal(
        lambda: mux.written("project/typed") + mux.written("project/own"), "file\npane\n"
    )
    rows = client.call(
        "panes", target="shop", format="#I #{pane_width}x#{pane_height} #{pane_active}"
    )
    assert [row["formatted"] for row in rows] == ["1 47x24 1", "1 32x24 0", "2 80x18 0", "2 80x5 1"]
    assert client.session("shop").pane.format("#I") == "2"
    assert client.session("shop").new_window().run("echo $WHO").output == "file\n"


def test_a_second_run_adds_only_what_is_missing(mux, client):
    file = write(
        mux,
        """
        name = "s"
        [[windows]]
        name = "a"
        columns = ["echo 1 >>ran", "echo 2 >>ran", ""]
        [[windows]]
        panes = ["echo 3 >>ran"]
        [[windows]]
        name = "c"
    """,
    )
    client.up(file)
    wait_until_equal(lambda: sorted(mux.written("ran").split()), ["1", "2", "3"])
    before = places(client)
    client.window("s:a").rename("renamed")
    assert client.call("up", file=bytes(file), detached=True)["panes"] == []
    for target in ("s:0.1", "s:1"):
        client.call("kill", target=target)
    assert len(client.call("up", file=bytes(file), detached=True)["panes"]) == 2
    assert places(client) == before
    assert names(client, "s") == ["echo 1 >>ran", "echo 2 >>ran", "", "echo 3 >>ran", ""]
    wait_until_equal(lambda: sorted(mux.written("ran").split()), ["1", "2", "2", "3", "3"])


@pytest.mark.parametrize("shell", ["sh", "bash --norc", "zsh -f", "fish --no-config"])
def test_a_pane_waits_for_anothers_output_and_not_for_its_echo(mux, client, shell):
    (session,) = client.up(
        write(
            mux,
            f"""
        name = "s"
        options = {{ shell = "{shell}" }}
        [[windows]]
        size = "90x30"
        [[windows.columns]]
        name = "db"
        command = "sh -c 'printf %sing start; echo; head -n 1; touch is-up; echo ready for clients'"
        [[windows.columns]]
        command = "ls is-up >seen"
        after = {{ pane = "db", text = "ready" }}
        [[windows.columns]]
        command = "sh -c 'touch began'"
        after = {{ pane = "db", text = "starting" }}
    """,
        )
    )
    database, waiting, _ = session.panes()
    # The echo comes before that text, so a pane that it had set off would have run by now.
    wait_for((mux.home / "began").exists)
    assert "it starts once" in waiting.capture(join=True)
    assert not (mux.home / "seen").exists()
    database.send("", enter=True)
    wait_until_equal(lambda: mux.written("seen"), "is-up\n")


def test_a_pane_whose_awaited_text_never_comes_says_so_and_takes_enter(mux, client):
    (session,) = client.up(
        write(
            mux,
            """
        name = "s"
        [[windows]]
        rows = [
          { command = ["touch", "ran"], after = { pane = "false", text = "ready" } },
          { command = ["false"] },
        ]
        options = { remain_on_exit = "on" }
    """,
        )
    )
    session.pane.wait("did not print 'ready'")
    assert not (mux.home / "ran").exists()
    session.pane.keys("Enter")
    wait_for((mux.home / "ran").exists)


@pytest.mark.parametrize(
    ("shell", "question", "keys"),
    [
        ("bash --rcfile .zshrc", "read answer", "n\r"),
        ("bash --rcfile .zshrc", "read -s -n1 answer", "n"),
        ("zsh -d", "read -k1 answer", "n"),
    ],
)
def test_a_command_outwaits_the_shells_own_files_and_runs_where_it_should(
    mux, client, shell, question, keys
):
    write(mux, f"printf 'Update? '; {question}; echo $answer >answer; cd /", ".zshrc")
    file = write(mux, HEAD + f'panes = [{{ shell = "{shell}", command = "pwd >~/ran" }}]')
    pane = client.up(file)[0].pane
    pane.wait("Update")
    pane.wait_idle(0.1)
    pane.send(keys)
    wait_until_equal(lambda: mux.written("ran"), f"{mux.home}\n")
    assert mux.written("answer") == "n\n"


def test_an_edited_command_is_not_started_twice_and_up_says_so(mux, client):
    client.new("s")
    client.up(write(mux, HEAD + 'panes = ["sleep 600 >out"]'))
    wait_until_equal(lambda: client.pane("s:1").format("#{pane_current_command}"), "sleep")
    client.session("s").save("saved.toml")
    assert 'command = "sleep 600 >out"' in mux.written("saved.toml")
    write(mux, HEAD + 'panes = ["echo new", "sleep 700"]')
    assert (
        "s:1.1 is left as it is, in place of 'sleep 700'" in mux.run("up", "muxd.toml", "-d").stderr
    )
    assert names(client, "s") == ["", "echo new", "sleep 600 >out"]


def test_a_mistake_builds_nothing(mux, client):
    write(mux, '[[sessions]]\nname = "good"\n[[sessions]]\nname = "bad"\nwindwos = []')
    done = mux.run("up", "muxd.toml", "-d", check=False)
    assert done.returncode == 1
    assert "muxd.toml: session 2: unknown key 'windwos': did you mean 'windows'?" in done.stderr
    write(mux, 'name = "s"')
    assert "up -d" in mux.run("up", "muxd.toml", check=False).stderr
    assert not client.list()


def test_up_attaches_and_from_a_pane_it_switches(mux, client):
    write(mux, HEAD + 'columns = ["echo left$((1 + 1))", { size = 20 }]')
    write(mux, 'name = "second"', "second.toml")
    terminal = mux.terminal(MUXCTL, "up", "muxd.toml", cols=120)
    terminal.expect("left2")
    assert [pane["cols"] for pane in client.call("panes")] == [99, 20]
    terminal.enter("muxctl up second.toml")
    wait_until_equal(lambda: [row["session"] for row in client.clients()], ["second"])


def test_save_writes_what_up_reads_back_and_overwrites_nothing_unasked(mux, client):
    (mux.home / "sub").mkdir()
    session = client.new("s", size=(131, 37), env={"SECRET": "hunter2"})
    right = session.pane.split(right=True, size="33%", cwd="sub")
    right.split(["cat"], size="7")
    session.set("pane_border_status", "top")
    session.new_window(name="logs", index=5).split(focus=True).zoom()
    right.wait(PROMPT)
    right.send("sleep 600", enter=True)
    wait_until_equal(lambda: right.format("#{pane_current_command}"), "sleep")
    mux.run("save", "s", "muxd.toml")
    assert "hunter2" not in (text := mux.written("muxd.toml"))
    assert str(mux.home) not in text
    assert client.call("up", file=b"muxd.toml", detached=True)["panes"] == []

    before = places(client, extra=" #{pane_current_command} #W")
    with pytest.raises(AlreadyExists, match="--force"):
        session.save("muxd.toml")
    session.kill()
    client.up("muxd.toml")
    wait_until_equal(lambda: places(client, extra=" #{pane_current_command} #W"), before)
    client.session("s").rename("t")
    client.session("t").save("muxd.toml", force=True)
    assert 'name = "t"' in mux.written("muxd.toml")


def test_up_finds_the_file_in_a_folder_and_a_named_pane_is_listed_and_found(mux, client):
    assert "muxd.toml: cannot read it" in mux.run("up", "-d", check=False).stderr
    (folder := mux.home / "shop").mkdir()
    panes = 'panes = [{name = "api", command = ["cat"]}, {name = "v1.2", command = ["cat"]}]'
    (folder / "muxd.toml").write_text(f'name = "shop"\n[[windows]]\nname = "w"\n{panes}')
    assert mux.run("up", "-d", "shop").stdout == mux.run("up", "-d", cwd=folder).stdout == "shop\n"
    rows = [line.split()[:3] for line in mux.run("panes").stdout.splitlines()]
    assert [row[2] for row in rows] == ["NAME", "api", "v1.2"]
    for target in ("shop:v1.2", "shop:w.v1.2", "shop:0.v1.2", "shop:.v1.2"):
        assert client.pane(target).id == rows[2][0]
    assert "the pane 'shop:api'" in mux.run("kill", "api", check=False).stderr
