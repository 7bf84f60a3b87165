"""A guest gets one session, and a watching one changes nothing. The server sees to both."""

import json
from base64 import b64encode

import pytest
from harness import Puppet, killing, wait_until_equal
from harness.browser import Socket, Web, secret_in
from harness.wire import Wire, least_args

from muxctl import MuxError
from muxd.frontends.tmux.syntax import every_syntax
from muxproto.commands.catalogue import COMMANDS

# A command belongs here only if it shows nothing but the guest's session, and changes nothing.
FOR_WATCHERS = {"attach", "lines", "summary"}
SIZE = {"cols": 30, "rows": 9}


def guest_wire(mux, link):
    """Past the web process, which holds nothing back that the server would give."""
    wire = Wire(mux.socket, greet=False)
    guest = {"token": link.partition("=")[2], "name": "a test"}
    wire.send("hello", version=1, features=["guests", "rows"], guest=guest)
    wire.until("welcome")
    return wire


def watching(web, link):
    guest = Socket(web, secret_in(link))
    assert guest.ask("attach", {"name": ":"}, caller=SIZE)["type"] == "result"
    return guest


def typed(text, offset=0):
    return {"offset": offset, "data": b64encode(text.encode()).decode()}


@pytest.mark.parametrize("is_attached", [False, True])
def test_a_watcher_is_refused_every_command_of_both_dialects(web, api, is_attached):
    api.new("main", ["cat"])
    with guest_wire(web.mux, web.share("main")) as wire:
        if is_attached:
            assert wire.ask("attach", {"name": "main"})["type"] == "result"
        for command in COMMANDS.values():
            if command.name not in FOR_WATCHERS:
                answer = wire.ask(command.name, least_args(command))
                assert answer.get("code") == "refused", command.name
        assert len(every_syntax()) > 80
        for name in every_syntax():
            for args in ({"words": [name.encode()]}, {"script": name}, {"control": True}):
                assert "was not granted" in wire.ask("tmux", args)["message"], name
        for args in ({"name": "new"}, {"name": "main", "detach_others": True}):
            assert wire.ask("attach", args)["code"] == "refused"
    assert [row["name"] for row in api.list()] == ["main"]


@pytest.mark.parametrize("tmux", [False, True])
def test_a_watcher_learns_nothing_beyond_the_session(web, api, tmux):
    mux = web.mux
    program = Puppet(mux).start()
    other = api.new("SECRET-session", ["sh", "-c", "echo SECRET-text; cat"]).pane
    api.set("tmux", tmux)
    api.set("status", "on")
    api.set("pane_border_status", "top")
    api.set_environment("TOKEN", "SECRET-value")
    api.set_buffer("SECRET-buffer")
    api.set("@note", "SECRET-option")
    everything = "SECRET-literal #{TOKEN} #{buffer_sample} #{S:#S} #{@note} #(touch ~/ran)"
    for name in ("status_left", "status_right", "pane_border_format", "terminal_title"):
        api.set(name, everything)
    api.set("automatic_rename_format", everything)
    api.set("status_format", json.dumps([everything]))
    api.bind("x", "message SECRET-binding", table="root", shell_condition="touch ~/ran")
    api.hook("client_attached", "shell -- touch ran")
    with watching(web, web.share("main")) as guest:
        guest.until_shown("read-only")
        api.call("state", state="blocked", text="SECRET-question", target=other.id)
        api.message("SECRET-message")
        api.notify("SECRET-notification")
        api.tmux("display-message", "SECRET-display")
        api.tmux("set-buffer", "-w", "SECRET-clipboard")
        guest.send("input", **typed("x\x02w\x02a\x02?\x02b\x02:list\r"))
        program.print(f"\x1b]52;c;{b64encode(b'copied').decode()}\a\x1b]9;SECRET-notice\aall done")
        guest.until_shown("all done")
        refusals = set()
        for target in (
            other.id,
            "%9999",
            *other.format("#{session_id} #{window_id}").split(),
            "{marked}",
        ):
            refusals.add(guest.ask("lines", {"target": target})["message"].replace(target, ""))
        assert len(refusals) == 1
        summary = json.loads(guest.ask("summary")["text"])
        assert ([row["session"] for row in summary["panes"]], summary["shares"]) == (["main"], [])
        assert b"SECRET" not in guest.heard and b"clipboard" not in guest.output
    assert not (mux.home / "ran").exists()


def test_a_watcher_changes_nothing_and_follows_the_owner(web, api):
    mux = web.mux
    program = Puppet(mux).start()
    program.print("\x1b[?1003;1004hready")
    api.set("destroy_unattached", "on")

    def state():
        facts = "#{window_width}x#{window_height} #{session_attached} #{session_last_attached}"
        return api.format(f"{facts} #{{window_cell_width}} #{{pane_in_mode}}"), api.clients()

    before, link = state(), web.share("main")
    with watching(web, link) as guest:
        guest.send("resize", cols=20, rows=5)
        guest.send("report", cell_width=30, cell_height=60, theme="light")
        guest.send("input", **typed("keys\x1b[<0;1;1M\x02["))
        guest.send("continue", cols=21, rows=6)
        guest.until_shown("ready")
        guest.ask("summary")
        assert state() == before and program.received == b""
        assert api.format("#{session_guests}") == "1"
        with Socket(web, f"{secret_in(link)}, tab.another"):
            assert mux.run("shares").stdout.count("a browser") == 2
        api.call("window", target="main", argv=[b"sh", b"-c", b"echo second window; cat"])
        guest.until_shown("second window")
    wait_until_equal(lambda: api.format("#{session_guests}"), "0")
    assert len(api.list()) == 1


@pytest.mark.parametrize("ending", ["kill", "move"])
def test_a_guest_who_may_write_types_and_stays_in_the_session(web, api, ending):
    mux = web.mux
    program = Puppet(mux).start()
    api.new("SECRET", ["cat"])
    desk = mux.attach("main")
    made = mux.run("share", "main", "--write")
    assert "can do all that you can" in made.stderr
    with watching(web, made.stdout.strip()) as guest:
        desk.expect("a guest can type in 'main'")
        guest.send("input", **typed("hello"))
        program.expect(b"hello")
        for command, args in (("switch", {"target": "SECRET"}), ("buffers", {}), ("shares", {})):
            assert guest.ask(command, args)["code"] == "refused"
        api.tmux("display-message", "for the desk")
        desk.expect("for the desk")
        api.call("choose", what="sessions")
        desk.expect("SECRET")
        api.set("detach_on_destroy", "off")
        guest.heard = b""
        api.call(ending, target="main:0", destination="SECRET:4")
        guest.until_closed()
        assert b"SECRET" not in guest.heard
    assert api.shares() == ()


def test_a_link_goes_with_its_session_and_not_with_the_name(web, api):
    api.new("main", ["cat"])
    link = web.share("main")
    with watching(web, link) as guest:
        guest.send("request", id=2, command="summary", args={"after": "none"})
        api.call("rename", target="main", name="renamed")
        api.new("main", ["sh", "-c", "echo SECRET; cat"])
        guest.until_closed()
    with watching(web, link) as guest:
        guest.until_shown("renamed")
        assert guest.ask("lines", {"target": "main"})["code"] == "refused"


def test_unshare_and_expiry_cut_guests_off(web, api):
    api.new("main", ["cat"])
    ended, kept = web.share("main"), web.share("main")
    first, second = api.shares()
    assert first["expires"] - first["created"] == 3600
    with pytest.raises(MuxError, match="there are 2 links"):
        api.unshare()
    with watching(web, ended) as guest, watching(web, kept) as other:
        api.unshare(first["id"])
        api.pane("main").send("later")
        guest.until_closed()
        other.until_shown("later")
        assert b"later" not in guest.heard
    assert Socket(web, secret_in(ended)).status == 401
    with Socket(web, secret_in(web.share("main", seconds=1))) as guest:
        guest.until_closed()
    wait_until_equal(lambda: [row["id"] for row in api.shares()], [second["id"]])


def test_links_and_the_names_of_answers_outlast_an_upgrade_and_a_crash(mux):
    mux.new("main", "cat")
    assert "run 'muxctl web' first" in mux.run("share", "main", check=False).stderr
    web = Web(mux)
    link = web.share("main")
    mux.crashes_expected = True
    answer = {"target": "main", "text": b"once", "once": "a name"}
    with Wire(mux.socket) as wire:
        assert wire.ask("send", answer)["value"]["pane"] == "%0"
    for replace in (lambda: mux.run("upgrade"), lambda: killing.crash(mux)):
        replace()
        assert mux.read("format", "#{pane_url}") == f"{web.url}#pane=0\n"
        with watching(web, link) as guest:
            guest.until_shown("main")
        with Wire(mux.socket) as wire:
            assert wire.ask("send", answer)["value"] == {}
    assert mux.capture("main").strip() == "once"
    assert link.partition("=")[2] not in mux.log + mux.run("shares", "--json").stdout


def test_a_browser_that_takes_nothing_slows_nothing_and_skips_to_the_end(web, api):
    api.new("main", ["sh", "-c", "read go; seq 300000; echo the end; cat"])
    with watching(web, web.share("main")) as guest:
        api.pane("main").send("go", enter=True)
        web.mux.expect("main", "the end")
        guest.until_shown("the end")
        assert len(guest.output) < 30_000
