"""Each failure to reach a host names its cause and its cure."""

import pytest
from harness import MUXCTL, Mux
from harness.impostor import Impostor

from muxproto.files.hosts import checked
from muxproto.wire.errors import UsageError

pytestmark = pytest.mark.any_server


def failure(near, *words, **options):
    done = near.run(*words, "list", check=False, **options)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr.splitlines()[0]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path.name


def test_what_ssh_cannot_do(far, near):
    # A name with an empty label fails in the resolver itself, so no query leaves this machine.
    assert "no such host: check its name" in failure(near, "-H", "no..where")
    assert "cannot run 'no-ssh'" in failure(near, "-H", "far", env={"MUXD_SSH": "no-ssh -x"})
    (far.keys / "user").unlink()
    assert "refused your key or password: check" in failure(near, "-H", "far")
    (far.keys / "known_hosts").write_text("")
    assert "host key is not accepted: connect once from a terminal" in failure(near, "-H", "far")


def test_what_is_wrong_at_the_far_end(mux, near):
    missing = failure(near, "-H", "far", "--far-muxctl", "not here")
    assert "'not here' is not found there" in missing
    assert "give no path" in missing and "--far-muxctl" not in missing
    old = script(mux.home / "old", "echo \"muxctl: unknown command 'relay'\" >&2; exit 2")
    assert "too old for -H: install" in failure(near, "-H", "far", f"--far-muxctl=~/{old}")


def test_a_running_server_that_is_too_old(near):
    (near.home / "muxd.toml").write_text('name = "work"\n')
    with Impostor(near.directory / "old") as old:
        old.features = ["resume"]
        for words in (["up", "muxd.toml", "-d"], ["save", "work", "work.toml"]):
            said = near.run("-H", "far", "-S", old.path, *words, check=False).stderr
            assert "too old for this muxctl: 'muxctl -H HOST upgrade' replaces it" in said


def test_start_up_noise_and_the_users_ssh_config_do_no_harm(mux, far, near):
    mux.new("work", "cat")
    noise = r"printf 'Welcome\n\0\0\0\5\033[1mno line end'; echo warning >&2"
    noisy = script(mux.home / "noisy one", f'{noise}; exec {MUXCTL} "$@"')
    near.configure(f'hosts = [{{ host = "far", muxctl = "~/{noisy}", socket = "{mux.socket}" }}]')
    far.configure("Host far", "RequestTTY force", "RemoteCommand muxctl attach main")
    assert near.run("-H", "far", "list", "-F", "#S").stdout == "work\n"


@pytest.mark.parametrize(
    "name",
    ["-oProxyCommand=x", "a@-oX", "ssh://-x", "a;b", "$(id)", "`id`", "a b", "a\nb", "a|b", ""],
)
def test_a_name_that_ssh_or_a_shell_could_misread_is_refused(name):
    with pytest.raises(UsageError, match="bad host"):
        checked(name)


@pytest.mark.parametrize("name", ["me@a-b.c", "ssh://me@[::1]:2222", "fe80::1%eth0", "DOM\\me@a"])
def test_what_ssh_accepts_passes(name):
    assert checked(name) == name


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        ('hosts = "web"', "hosts: this is a list"),
        ('hosts = ["-oProxyCommand=touch x"]', "hosts: bad host"),
        ('hosts = [{ host = "a", muxclt = "b" }]', "did you mean 'muxctl'?"),
        ('hosts = ["a", { host = "a", socket = "b" }]', "'a' is there twice"),
    ],
)
def test_a_mistake_in_hosts_is_named(config, problem):
    with Mux() as own:
        own.configure(config)
        assert problem in own.run("list", "--all", check=False).stderr
