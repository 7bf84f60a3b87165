"""A new pane starts where the shell beside it is, as its user would spell that."""

import os

import pytest
from harness import Puppet, wait_for

pytestmark = pytest.mark.any_server

SHELLS = {"bash": ["bash", "--norc"], "zsh": ["zsh", "-f"], "dash": ["dash"]}


@pytest.fixture
def link(mux):
    (mux.home / "real/a b").mkdir(parents=True)
    (mux.home / "link").symlink_to("real")
    return mux.home / "link"


def where_a_split_starts(mux):
    pane = mux.run("split", "main", "-d", "--", "sh", "-c", 'echo "[$(pwd)]"').stdout.strip()
    return mux.json("wait", pane, "--text", r"\[(.*)\]")["groups"][0]


def shown(mux):
    return mux.json("panes")[0]["cwd"]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_job_that_went_elsewhere_is_not_followed(mux, link, shell):
    mux.new("main", *SHELLS[shell])
    mux.run("send", "main", "cd link; (cd /usr; exec sleep 99)", "--enter")
    # The link is known from the job's $OLDPWD, which /proc shows only once it has called exec.
    wait_for(lambda: mux.json("panes")[0]["command"] == "sleep", "the job to start")
    assert shown(mux) == str(link)
    assert where_a_split_starts(mux) == str(link)


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_at_its_prompt_keeps_the_link(mux, link, shell):
    mux.new("main", *SHELLS[shell])
    for line, expected in [
        ("cd link", link),
        ("cd 'a b'", link / "a b"),
        ("cd ~/real", mux.home / "real"),
    ]:
        mux.run("run", "main", "-c", line)
        assert (shown(mux), where_a_split_starts(mux)) == (str(expected), str(expected))


def test_a_report_counts_if_it_is_from_this_host_and_exists(mux, link):
    puppet = Puppet(mux).start()
    here = os.uname().nodename
    for number, (url, expected) in enumerate(
        [
            (f"file://{here}{link}/a%20b", link / "a b"),
            ("file://elsewhere.test/usr", mux.home),
            (f"file://{link}", link),
            (f"file://{here}/no/such/place", mux.home),
        ]
    ):
        puppet.print(f"\x1b]7;{url}\a<{number}>")
        mux.expect("main", f"<{number}>")
        assert (shown(mux), where_a_split_starts(mux)) == (str(expected), str(expected))


def test_a_removed_directory_gives_way_to_its_parent(mux, link):
    mux.new("main")
    mux.run("run", "main", "-c", "cd 'real/a b'; rmdir '../a b'")
    assert {shown(mux), where_a_split_starts(mux)} == {str(mux.home / "real")}
