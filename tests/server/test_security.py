"""What docs/security.md promises. Everything planted here is in the test's own directory."""

import base64
import os
import re
import socket
import stat
import subprocess
import sys

import pytest
from harness import Puppet, wait_for
from harness.wire import HELLO, Wire, frame

from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.parsing import parse

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")


def as_nobody(mux, source):
    """Python has loaded all that it needs before it gives up root."""
    start = f"import os, socket\nos.setuid({NOBODY})\nlink = socket.socket(socket.AF_UNIX)\n"
    return mux.spawn(mux.python(start + source), stdout=subprocess.PIPE)


@as_root
def test_another_user_gets_nothing_done_with_or_without_the_modes(mux):
    mux.new("a", "cat")
    from_stranger = HELLO + frame(type="request", id=1, command="shutdown")
    source = f"""
try:
    link.connect({str(mux.socket)!r})
except PermissionError:
    raise SystemExit(print("denied"))
try:
    link.sendall({from_stranger!r})
except BrokenPipeError:
    pass
print(link.recv(4096))
"""
    mux.directory.chmod(0o711)
    mux.socket.parent.chmod(0o711)
    assert as_nobody(mux, source).stdout.read() == b"denied\n"
    mux.socket.chmod(0o777)
    assert b"refused" in as_nobody(mux, source).stdout.read()
    assert [row["name"] for row in mux.json("list")] == ["a"]


@as_root
def test_another_users_listener_is_told_nothing(mux):
    mux.directory.chmod(0o711)
    mux.socket.parent.chmod(0o777)
    listener = as_nobody(
        mux,
        f"link.bind({str(mux.socket)!r})\nlink.listen()\nprint(flush=True)\n"
        "print(link.accept()[0].recv(4096))",
    )
    listener.stdout.readline()
    done = mux.run("new", "-d", check=False)
    assert done.returncode == 1 and f"uid {NOBODY}" in done.stderr
    assert listener.stdout.read() == b"b''\n"


@pytest.mark.parametrize("plant", ["link", "open", pytest.param("foreign", marks=as_root)])
def test_a_planted_default_directory_is_refused(mux, plant):
    planted, real = mux.directory / "default", mux.directory / "real"
    real.mkdir(mode=0o700)
    if plant == "link":
        planted.symlink_to(real)
    else:
        real.rename(planted)
        planted.chmod(0o777) if plant == "open" else os.chown(planted, NOBODY, NOBODY)
    cause = {"link": "not a real directory", "open": "open to others", "foreign": "belongs to"}
    for module, words in (("muxctl.cli", ["new", "-d"]), ("muxd.keeper.main", [])):
        # The real default is shared with whoever runs the tests, so a private one stands in.
        source = (
            f"import muxproto.default_socket as a; a.user_directory = lambda: {str(planted)!r}\n"
            f"from {module} import main; raise SystemExit(main())"
        )
        argv = [sys.executable, "-c", source, *words]
        program = mux.spawn(argv, env={"MUXD_SOCKET": planted / "s"}, stderr=subprocess.PIPE)
        assert program.wait(20) == 1
        assert cause[plant] in program.stderr.read().decode()
    assert os.listdir(planted) == []


@pytest.mark.parametrize("suffix", ["", ".lock", ".log"])
def test_a_planted_link_stops_the_server_and_is_not_followed(mux, suffix):
    link, victim = mux.socket.with_name(f"socket{suffix}"), mux.home / "victim"
    link.symlink_to(victim)
    done = mux.run("new", "-d", check=False)
    assert done.returncode == 1 and str(link) in done.stderr
    assert not victim.exists()


def test_the_agent_link_and_a_runs_script_are_not_written_through(mux):
    victim, agent = mux.home / "victim", mux.directory / "agent"
    victim.write_text("precious")
    for suffix in ("agent", "agent.new"):
        mux.socket.with_name(f"socket.{suffix}").symlink_to(victim)
    with socket.socket(socket.AF_UNIX) as listening:
        listening.bind(str(agent))
    mux.attach(env={"SSH_AUTH_SOCK": agent})
    assert os.readlink(f"{mux.socket}.agent") == str(agent)

    # A shell of this name sits at its prompt and never sources the script, which so stays.
    mux.new("deaf", "bash", "-c", "exec -a sh cat")
    with Wire(mux.socket) as wire:
        wire.send("request", id=1, command="run", args={"target": "deaf", "line": b"secret"})
        token = wire.until("chunk")["mark"][0]
        script = mux.socket.with_name(f"socket.{token}")
        wait_for(script.exists, "the script")
        assert re.fullmatch("[0-9a-f]{12}", token)
        assert stat.filemode(script.lstat().st_mode) == "-rw-------"

        # The token of a resumed run names a file to remove, so it must not be a path.
        mux.socket.with_name("socket.d").mkdir()
        with Wire(mux.socket) as other:
            args = {"target": "main", "line": b":"}
            assert other.ask("run", args, resume=["d/../../home/victim", 0])["type"] == "failure"
    assert victim.read_text() == "precious"


def test_a_link_at_a_runs_script_is_refused(mux):
    """Its name cannot be guessed, so this server's randomness is fixed."""
    (mux.directory / "sitecustomize.py").write_text(
        "import os\nreal = os.urandom\nos.urandom = lambda n: bytes(6) if n == 6 else real(n)\n"
    )
    mux.run("new", "-d", env={"PYTHONPATH": mux.directory})
    victim = mux.home / "victim"
    mux.socket.with_name(f"socket.{'0' * 12}").symlink_to(victim)
    done = mux.run("run", "main", "-c", "touch ran", check=False)
    assert done.returncode and "cannot write" in done.stderr
    assert not victim.exists() and not (mux.home / "ran").exists()


CHANGES = [
    *("send main x", "keys main x", "paste", "run main -c x", "record main cast", "kill main"),
    *("resize main 20x5", "resize-pane --left 3", "split", "window", "new b", "attach main"),
    *("rename main b", "zoom", "swap", "layout", "break", "join %1", "detach main", "reload"),
    *("publish main device", "unpublish main", "confirm -- kill main", "upgrade", "shutdown"),
    *("set status off", "unset status", "bind x zoom", "unbind x", "hook bell zoom", "env -e A=b"),
    *("shell -- true", "popup", "respawn", "move :5", "renumber", "sync", "clear-history", "mark"),
    *("title x", "click main 0,0", "scroll main --up 1", "buffer --set x", "message x main"),
    *("link main:0 main:5", "unlink", "rotate", "state done", "notify x"),
    *("messages", "lock", "float", "float-pane", "move-pane --left 1", "notifications laptop"),
    *("restore", "up file", "save main file", "rerun 1"),
    *("share main", "shares", "unshare", "web-address http://localhost/"),
]


def test_a_read_only_client_changes_nothing_by_key_prompt_or_message(mux):
    served = {name for name, each in COMMANDS.items() if each.changes and each.needs != "muxctl"}
    assert served <= {line.split()[0] for line in CHANGES}
    program = Puppet(mux).start()
    mux.run("split", "main", "--right", "-d", "--", "cat")
    program.print("\x1b[?1003;1006;1004;2004hready")

    def state():
        keys = ("id", "session", "window", "x", "cols", "rows", "focused", "zoomed", "recording")
        return [[pane[key] for key in (*keys, "published")] for pane in mux.json("panes")]

    before, server = state(), mux.json("status")["pid"]
    watcher = mux.attach("-r", cols=100, rows=30)
    watcher.expect("ready")
    watcher.resize(120, 20)
    watcher.type("x\r\x03\x02\x02\x1b[200~paste\x1b[201~\x1b[I\x1b[<0;2;2M\x1b[<0;2;2m")
    watcher.type("\x1b[<0;41;5M\x1b[<32;30;5M\x1b[<0;30;5m")  # a drag of the border
    watcher.type('\x02%\x02"\x02c\x02z\x02!\x02 \x02}\x02]\x02xy\x02&y\x02$b\r\x02,b\r\x02o\x02o')
    watcher.type("\x02:prompt -- kill\rmain\r")
    for line in CHANGES:
        watcher.type(f"\x02:{line}\r")
        watcher.expect(f"to use {line.split()[0]}")

    with Wire(mux.socket) as wire:
        caller = {"cols": 30, "rows": 9, "cwd": os.fsencode(mux.home)}
        assert wire.ask("attach", {"read_only": True}, caller=caller)["type"] == "result"
        wire.send("input", offset=0, data=b"raw\r")
        wire.send("resize", cols=20, rows=5)
        wire.send("suspend")
        wire.send("continue", cols=21, rows=6)
        wire.send("report", background=0x123456)
        for line in CHANGES:
            command, args = parse(line.split())
            for resume in (None, ["%0", 0], {"client": wire.welcome["client"]}):
                answer = wire.ask(command.name, args, caller=caller, resume=resume)
                assert "read-only" in answer.get("message", ""), (line, answer)
        program.print("\x1b]11;?\a")
        wait_for(lambda: program.received.endswith(b"\a"), "the answer")
    assert re.fullmatch(rb"\x1b]11;rgb:(?!1212)[\da-f/]+\a", program.received)
    assert (state(), mux.json("status")["pid"]) == (before, server)
    assert os.listdir(mux.home) == [".profile"]


def hostile(secret_file):
    path = base64.b64encode(os.fsencode(secret_file))
    return [
        *(b"\x1b]52;%s;?%s" % (which, end) for which in (b"c", b"") for end in (b"\a", b"\x1b\\")),
        b"\x1b]052;c;?\a",
        b"\x1b]52;c;\x00?\a",
        b"\x1b]5522;type=read;dGV4dC9wbGFpbg==\x1b\\",
        b"\x1b]2;PAYLOAD\a\x1b[21t\x1b[20t\x1b[021t\x1b[2\x001t",
        b"\x05",
        b"\x1b]50;?\a",
        b"\x1b_Ga=q,i=1,s=1,v=1,f=24,t=f;%s\x1b\\" % path,
        b"\x1b_Ga=T,i=1,s=1,v=1,f=24,t=t;%s\x1b\\" % path,
        b"\x1b]5113;ac=receive;id=1;n=%s\x1b\\" % path,
        b'\x1bP@kitty-cmd{"cmd":"send-text"}\x1b\\',
        b"\x1bPtmux;\x1b\x1b]52;c;?\a\x1b\\",
        b"\xc2\x9d52;c;?\xc2\x9c\x9d52;c;?\x9c\xc2\x9b21t\xc2\xc2\x9b\x9b21t",
        b"\x1b\x1b_x\x1b\\[21t",
        b"\x1bP$q\nPAYLOAD\n\x1b\\\x1bP+qPAYLOAD\r\x1b\\\x1bP+q0a5041594c4f41440a\x1b\\",
        b"\x1b]4;1;?;PAYLOAD\n\a\x1b]10;?PAYLOAD\a",
        b"\x1b[6n\x1b[>c",
    ]


@pytest.mark.parametrize("view", ["direct", "composed"])
def test_hostile_output_reads_nothing_and_types_nowhere(mux, view):
    secret = mux.home / "tty-graphics-protocol"
    secret.write_text("SECRET")
    attacker, neighbour = Puppet(mux).start(), Puppet(mux)
    place = ("split", "main") if view == "composed" else ("new", "other")
    mux.run(*place, "-d", "--", *neighbour.argv)
    neighbour.print("\x1b]2;SECRET\a")
    terminal = mux.attach("main")
    if view == "composed":
        terminal.type("\x02o")
    terminal.type("1")
    typed_at = neighbour if view == "composed" else attacker
    typed_at.expect(b"1")
    assert mux.client(terminal)["view"] == view
    start = len(terminal.raw)
    attacker.print(b"\r\n".join(hostile(secret)) + b"\x1b[2J\x1b[Hdone\x1b[5n")
    wait_for(lambda: attacker.received.endswith(b"\x1b[0n"), "the last answer")
    terminal.expect("done")
    sequences = re.findall(
        rb"\x1b[P_^X]|\x1b\](?![0128];)\d*|\x1b\[[\d;>]*[tnc]|\x05|\xc2[\x80-\x9f]",
        terminal.raw[start:],
    )
    assert sequences == []
    answers, refusals = re.subn(
        rb"\x1b_Gi=1;EBADF:muxd reads no files[ -~]*", b"", attacker.received
    )
    assert refusals == 2
    assert not re.search(rb"SECRET|U0VDUkVU|PAYLOAD|[\r\n]|\x1b_|\x1b]5", answers)
    assert neighbour.received == b"1" * (view == "composed")
    assert secret.read_text() == "SECRET"


def test_output_cannot_forge_a_runs_marker(mux):
    mux.new("main")
    with Wire(mux.socket) as wire:
        wire.send("request", id=1, command="run", args={"target": "main", "line": b":"})
        old_token = wire.until("chunk")["mark"][0]
        wire.until("result")
    tokens = ["", "0" * 12, old_token, "*", ";"]
    forged = "".join(f"\x1b]6973;{token};\a\x1b]6973;{token};0\a" for token in tokens)
    (mux.home / "forged").write_text(f"{forged}\x1b]6973;0\a\x1b]133;D;0\a")
    done = mux.run("run", "main", "-c", "echo a; cat forged; echo b; (exit 7)", check=False)
    assert (done.returncode, done.stdout) == (7, "a\nb\n")
    assert "6973" not in mux.run("tail", "main").stdout
