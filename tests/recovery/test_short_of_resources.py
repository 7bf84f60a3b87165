"""With too few descriptors or too little memory, muxd says so and loses no more than it says."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from harness import MUXCTL, MUXD, wait_for, wait_until_equal
from harness.killing import status

from muxctl import Client, LimitExceeded


@pytest.mark.parametrize("spared", [0, 1, 2, 8])
def test_an_upgrade_hands_over_all_input_or_is_refused(mux, spared):
    assert mux.spawn(["prlimit", "--nofile=128:128", MUXD, "--daemon"]).wait() == 0
    os.mkfifo(mux.home / "go")
    mux.new("main", "sh", "-c", "stty raw -echo; echo deaf; cat go; exec cat >received")
    (mux.home / "received").touch()
    mux.expect("main", "deaf")
    with Client(mux.socket) as client:
        windows = []
        with pytest.raises(LimitExceeded):
            while True:
                windows.append(client.call("window", target="main", argv=[b"cat"])["pane"])
        for pane in windows[:spared]:
            client.call("kill", target=pane)
    sent = b"0123456789" * 12_000
    sending = mux.spawn([MUXCTL, "send", "%0", sent])
    wait_for(lambda: mux.json("panes")[0]["input_queued"], "the input to be queued")
    before = status(mux)["pid"]
    done = mux.run("upgrade", check=False)
    assert (status(mux)["pid"] != before) == (done.returncode == 0), done.stderr
    assert "descriptors" in done.stderr or "open files" in done.stderr or done.returncode == 0
    assert spared < 8 or done.returncode == 0, done.stderr
    (mux.home / "go").write_text("")
    wait_until_equal(lambda: len((mux.home / "received").read_bytes()), len(sent))
    assert (mux.home / "received").read_bytes() == sent and sending.wait() == 0
    assert len(mux.json("panes")) == 1 + len(windows) - spared


def capped_server(mux, program, last_line, spare_megabytes):
    """Returns the pid of a server with a long history, and only so much more address space."""
    mux.configure("history = 1_000_000")
    mux.new("main", "sh", "-c", f"{program}; exec cat")
    mux.expect("main", last_line)
    server = status(mux)["pid"]
    used = int(Path(f"/proc/{server}/statm").read_text().split()[0]) * resource.getpagesize()
    resource.prlimit(server, resource.RLIMIT_AS, (used + (spare_megabytes << 20),) * 2)
    return server


def test_a_resize_that_would_run_out_of_memory_trims_the_history_and_says_so(mux):
    server = capped_server(mux, "seq 200000", "200000", spare_megabytes=200)
    assert "its history is cut to" in mux.run("resize", "main", "500x24").stderr
    kept = mux.capture("main", "--history").split()
    assert kept == [str(number) for number in range(200001 - len(kept), 200001)]
    assert len(kept) > 5000 and status(mux)["pid"] == server


def test_later_resizes_use_the_room_that_a_trimming_freed_and_report_any_more(mux):
    capped_server(mux, "seq -f %070.0f 300000", "300000", spare_megabytes=70)
    sizes = ("40x24", "200x50", "10x5", "80x24")
    told = "".join(mux.run("resize", "main", size).stderr for size in sizes)
    cuts = re.compile(r"cut to (\d+) lines")
    assert cuts.findall(told) == cuts.findall(mux.log)
    assert min(map(int, cuts.findall(told))) > 20_000


_COMPRESS_WITH_NO_MEMORY = """
import resource
from muxd.base.compression import compress
data, used = bytes(1 << 20), int(open("/proc/self/statm").read().split()[0])
# Room for the result, and none for the library's tables.
resource.setrlimit(resource.RLIMIT_AS, (used * resource.getpagesize() + (1400 << 10),) * 2)
compress(data)
"""


def test_zstd_fails_for_want_of_memory_as_all_else_does():
    done = subprocess.run([sys.executable, "-c", _COMPRESS_WITH_NO_MEMORY], capture_output=True)
    assert b"ZstdError" in done.stderr and done.stderr.endswith(b"MemoryError\n")


_KEEP_CODE_WITH_NO_DESCRIPTORS = """
import resource, muxproto, trio, trio.testing
from muxd.base.installed_code import InstalledCode

async def main():
    code, limits = InstalledCode(None), resource.getrlimit(resource.RLIMIT_NOFILE)
    async with trio.open_nursery() as nursery:
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        nursery.start_soon(code._keep_all)
        await trio.sleep(60)
        assert not code.find_spec("muxd.images.placeholders")
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert code.find_spec("muxd.images.placeholders")

trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
"""


def test_the_installed_code_is_kept_once_there_are_descriptors_again():
    command = [sys.executable, "-c", _KEEP_CODE_WITH_NO_DESCRIPTORS]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
