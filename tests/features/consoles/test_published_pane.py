"""A pane as a serial-style device."""

import os
import stat
import termios
from pathlib import Path

from harness import Puppet, wait_for, wait_until_equal
from harness.visitors import SerialVisitor, SocatVisitor, Visitor, confine


def pane(mux, target="main"):
    return mux.json("panes", target)[0]


def test_bytes_pass_both_ways_and_each_visitor_starts_from_the_present(mux):
    directory = confine(mux).parent
    puppet = Puppet(mux).start()
    puppet.print("old")
    mux.expect("main", "old")
    path = Path(mux.run("publish", "main").stdout.strip())
    assert path == directory / f"pane-{pane(mux)['id'][1:]}"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert str(path) in mux.run("panes").stdout

    typed = b""
    for visit in (Visitor, SerialVisitor, lambda path: SocatVisitor(mux, path)):
        with visit(path) as visitor:
            visitor.send(bytes(range(256)))
            puppet.expect(typed := typed + bytes(range(256)))
            puppet.print("\x1b[1mnew\né\r\n")
            assert visitor.until(b"\r\n") == "\x1b[1mnew\né\r\n".encode()
            puppet.print(f"unread {len(typed)}")
            mux.expect("main", f"unread {len(typed)}")
        puppet.print(f"missed {len(typed)}")
        mux.expect("main", f"missed {len(typed)}")

    mux.run("unpublish", "main")
    assert os.listdir(directory) == [] and pane(mux)["published"] is None
    assert mux.run("unpublish", "main", check=False).returncode == 1


def test_a_visitor_neither_blocks_the_program_nor_sets_its_size(mux):
    script = "read go; seq -f %0200g 50000; echo size $(stty size); exec cat"
    mux.new("main", "sh", "-c", script, size="90x20")
    mux.run("publish", "main", path := mux.directory / "tty")
    with Visitor(path) as visitor:
        termios.tcsetwinsize(visitor.fd, (5, 10))
        visitor.send("\r")
        mux.expect("main", "size 20 90")
        # What it was too slow for is skipped, and then it is in the present again.
        wait_for(lambda: visitor.send("again\r") or b"again" in visitor.unread, "an echo")


def test_links_are_refused_or_removed_as_they_should_be(mux):
    confine(mux)
    links = mux.home / "links"
    for name in "abc":
        mux.new(name, "sh", "-c", "read line; echo last words")
        assert mux.run("publish", name, f"links/{name}").stdout == f"{links / name}\n"
    assert pane(mux, "a")["published"] == str(links / "a")

    mux.new("d", "cat")
    (links / "file").write_text("precious")
    (mux.home / "open").mkdir()
    (mux.home / "open").chmod(0o755)
    device = os.readlink(links / "a")
    for unusable in ("links/a", "links/file", "open/tty", "links/no/such/tty"):
        done = mux.run("publish", "d", unusable, check=False)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert pane(mux, "d")["published"] is None
    assert (links / "file").read_text() == "precious" and os.readlink(links / "a") == device

    with Visitor(links / "a") as visitor:
        visitor.send("\r")
        visitor.until(b"last words")
    mux.run("kill", "b")
    wait_until_equal(lambda: sorted(os.listdir(links)), ["c", "c.lock", "file"])
    mux.run("shutdown")
    wait_until_equal(lambda: os.listdir(links), ["file"])
