"""muxctl gets on with the settings that people really have for ssh, and on the far host."""

import socket

import pytest
from harness import MUXCTL, Puppet, wait_for
from harness.agent import connected
from harness.far import attach
from harness.network import Network

pytestmark = pytest.mark.any_server


@pytest.mark.parametrize("jump", ["ProxyJump far-jump", "ProxyCommand ssh -F {} -W %h:%p far-jump"])
def test_a_link_heals_past_a_jump_hosts_dead_master_and_leaves_that_running(mux, far, near, jump):
    puppet = Puppet(mux).start()
    far.configure(
        *("Host far", jump.format(far.config), f"Port {far.port}"),
        *("Host far-jump", "ControlMaster auto", f"ControlPath {near.directory}/master"),
        "ControlPersist 600",
    )
    master = near.spawn([*far.ssh, "-oControlPersist=no", "-N", "far-jump"])
    wait_for((near.directory / "master").exists, "the master")
    terminal = attach(near, mux, "main")
    assert far.network.connections == 1
    with far.network.cut(near_notices=False):
        terminal.type("kept")
    puppet.expect(b"kept")
    assert master.poll() is None


@pytest.mark.parametrize("quiet", ["config", "flag"])
def test_a_refused_key_is_tried_once_though_ssh_is_told_to_be_quiet(mux, far, near, quiet):
    mux.new("main", "cat")
    far.configure("Host far", "LogLevel QUIET" * (quiet == "config"))
    near.env["MUXD_SSH"] += " -q" * (quiet == "flag")
    terminal = attach(near, mux, "main")
    (far.keys / "user").unlink()
    with far.network.cut():
        terminal.expect("reconnecting")
    terminal.expect("log in to far again: press a key")
    # sshd writes this line some time after ssh has gone.
    refusals = wait_for(
        lambda: (far.keys / "log").read_text().count("authenticating user"), "sshd's log"
    )
    assert refusals == 1


def test_only_an_attach_uses_the_users_forwards(mux, far, near):
    mux.new("main", "cat")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with Network(far.port) as target:
        forward = f"LocalForward 127.0.0.1:{port} 127.0.0.1:{target.port}"
        far.configure("Host far", forward, "ExitOnForwardFailure yes")
        attach(near, mux, "main")
        with socket.create_connection(("127.0.0.1", port)) as forwarded:
            assert forwarded.recv(4) == b"SSH-"
        assert near.run("-H", "far", "list", "-F", "#S").stdout == "main\n"


@pytest.mark.own_server
@pytest.mark.parametrize("shell", ["bash", "fish", "tcsh"])
def test_muxctl_is_found_in_local_bin_and_panes_find_it_too(mux, far, near, shell):
    far.log_in_with(shell, path="/usr/bin:/bin")
    missing = near.run("-H", "far", "list", check=False).stderr
    assert "muxd is not installed there: 'muxctl -H far install'" in missing
    (mux.home / ".local/bin").mkdir(parents=True)
    (mux.home / ".local/bin/muxctl").symlink_to(MUXCTL)
    near.run(
        "-H", "far", "new", "agent", "-d", "--", "sh", "-c", "muxctl state blocked 'Sure?'; cat"
    )
    wait_for(lambda: mux.json("panes")[0]["program_message"] == "Sure?", "the hook's state")


async def test_mcp_keeps_one_login_for_all_its_calls(mux, far, near):
    mux.new("work")
    async with connected(near, host="far") as agent:
        for number in range(3):
            done = await agent("run", target="work", command=f"echo $(({number} * 2))")
            assert done["output"].strip() == str(number * 2)
        await agent.refusal("capture", target="nothing")
        assert "work" in str(await agent("list"))
    assert far.network.connections == 1
