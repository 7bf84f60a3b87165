"""The Python API: objects, clean-up, exceptions, threads and types."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import muxctl
from muxctl import Client


@pytest.fixture
def client(mux):
    mux.new("main", "cat")
    with Client(mux.socket) as connected:
        yield connected


def test_sessions_windows_and_panes_are_objects_that_clean_up(mux, client):
    with client.new("work", ["sh"], size=(90, 30), cwd="/usr", env={"WHO": "me"}) as work:
        first = work.pane
        assert first.run("echo $WHO; pwd; stty size").output == "me\n/usr\n30 90\n"
        with first.split(["cat"], right=True) as second:
            assert work.panes() == first.window.panes() == [first, second]
            assert (second.session, work.pane) == (work, first)
            second.focus()
            assert work.pane == client.pane("work") == second
            second.swap(first)
            second.zoom()
            second.break_out()
            assert len(work.windows()) == 2
            second.join(first)
        assert work.panes() == [first]
        with work.new_window(["cat"], name="logs").window as logs:
            assert client.window("work:logs") == logs
        assert work.windows() == [first.window]
        work.rename("play")
        assert set(client.sessions()) == {client.session("main"), work}
    with pytest.raises(ZeroDivisionError), client.new(argv=["cat"]):
        raise ZeroDivisionError
    with client.new("brief", ["sh", "-c", "exit 5"]) as brief:
        assert brief.wait_exit(timeout=20) == 5
    assert [row["name"] for row in client.list()] == ["main"]


def test_a_window_object_never_kills_a_window_that_took_its_number(client):
    main = client.session("main")
    with main.new_window(["cat"]).window as window:
        window.kill()
        newcomer = main.new_window(["cat"])
    assert newcomer in main.panes()


def test_streams_captures_and_recordings(mux, client):
    pane, file = client.pane("main"), mux.home / "demo.cast"
    events = client.events()
    with pane.record(file):
        found = pane.wait(r"port (\d+)\n", after=pane.send("port 8080", enter=True), timeout=20)
    assert found.groups == ["8080"]
    assert "port 8080" in "".join(json.loads(row)[2] for row in file.read_text().splitlines()[1:])
    assert b"".join(pane.tail(plain=True)).startswith(b"port 8080\n")
    assert pane.capture(start=0, end=0) == "port 8080\n"
    assert "port 8080" in json.dumps(pane.screen())
    client.new("announced", ["cat"])
    assert any("announced" in event.values() for event in events)
    events.close()


def test_each_error_code_has_its_exception(mux, client):
    main, shell = client.session("main"), client.new("shell", ["sh"])
    main.send("on screen")
    main.wait("on screen", timeout=20)
    failures = [
        (muxctl.NotFound, "nowhere", lambda: client.session("nowhere")),
        (muxctl.AlreadyExists, "main", lambda: client.new("main")),
        (muxctl.SpawnFailed, "no-such", lambda: client.new("x", ["no-such"])),
        (muxctl.UsageError, "open", lambda: main.wait("(open")),
        (muxctl.UsageError, "run", lambda: shell.run([])),
        (muxctl.UsageError, "NUL", lambda: shell.run(["echo", "a\0b"], timeout=20)),
        (muxctl.LimitExceeded, "long", lambda: main.wait("x" * 5000)),
        (muxctl.Refused, "cat", lambda: main.run("true")),
        (muxctl.MuxError, "status 1", lambda: shell.run("false", check=True)),
        (muxctl.NoServer, "absent", Client(mux.socket.with_name("absent")).status),
        (muxctl.TimedOut, "never", lambda: main.wait("never", timeout=0.01)),
    ]
    for kind, named, action in failures:
        with pytest.raises(kind, match=named) as failure:
            action()
        assert isinstance(failure.value, muxctl.MuxError)
    assert "on screen" in failure.value.detail


def test_threads_share_a_client(client):
    def converse(number):
        with client.new(f"t{number}", ["cat"]) as session:
            for turn in range(20):
                mark = session.send(f"<{number}.{turn}>")
                assert session.wait("<.*>", after=mark, timeout=20).text == f"<{number}.{turn}>"

    with ThreadPoolExecutor(9) as pool:
        waiting = pool.submit(client.pane("main").wait, "all done", timeout=20)
        list(pool.map(converse, range(8)))
        client.pane("main").send("all done")
        assert waiting.result().text == "all done"


@pytest.mark.parametrize("ending", ["client.close(); client.close()", "raise SystemExit"])
def test_a_private_server_leaves_nothing_behind(mux, ending):
    source = (
        "from muxctl import Client\n"
        "client = Client.private()\n"
        "print(client.socket, client.new().run('echo $$').output)\n" + ending
    )
    process = mux.spawn([sys.executable, "-c", source], stdout=subprocess.PIPE, text=True)
    socket, shell = process.communicate(timeout=20)[0].split()
    assert process.returncode == 0
    assert not Path(socket).parent.exists()
    assert not os.path.exists(f"/proc/{shell}/cwd")
    assert not mux.socket.exists()


def test_mypy_accepts_a_typed_use_and_catches_a_wrong_one(tmp_path):
    package = Path(muxctl.__file__).parent
    assert (package / "py.typed").exists()
    (tmp_path / "use.py").write_text(
        "from muxctl import Client, TimedOut\n"
        "with Client.private() as client, client.new('a', ['sh']) as session:\n"
        "    status: int = session.pane.run(['true']).status\n"
        "    text: str = session.wait('x', after=session.send('x')).text\n"
        "    detail: str = TimedOut('late').detail\n"
        "    session.capture('jpeg')\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "use.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": f"{package.parent}:{package.parent / 'protocol'}"},
        capture_output=True,
        text=True,
    )
    errors = [line for line in done.stdout.splitlines() if ": error:" in line]
    assert [line.split(": ")[0] for line in errors] == ["use.py:6"], done.stdout + done.stderr
