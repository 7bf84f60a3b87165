"""The units in docs/systemd, and the readiness that they wait for."""

import re
import socket
import subprocess
from pathlib import Path

import pytest
from harness import MUXD, ROOT
from harness.visitors import Visitor, at_prompt, confine
from harness.waiting import TIMEOUT

UNITS = ROOT / "docs/systemd"


@pytest.mark.parametrize("name", ["muxd.user", "muxd.system", "muxd-web.user"])
def test_systemd_finds_nothing_wrong_with_the_unit(mux, name):
    scope = name.partition(".")[2]
    # It insists that the program exists.
    text = (UNITS / f"{name}.service").read_text()
    text, count = re.subn(r"(?m)^(Exec\w+)=\S+/(?=mux)", rf"\1={Path(MUXD).parent}/", text)
    assert count == len(re.findall("(?m)^Exec(?:Start|Reload)", text)) > 0
    (unit := mux.home / "muxd.service").write_text(text)
    done = subprocess.run(
        ["systemd-analyze", f"--{scope}", "--man=no", "verify", unit],
        env=mux.environment(),
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    # A misspelt setting is only a warning.
    assert done.returncode == 0 and "muxd.service" not in done.stderr + done.stdout, done.stderr


@pytest.mark.parametrize("prefix", ["", "@"], ids=["file", "abstract"])
def test_ready_means_that_the_socket_and_the_console_are_there(mux, prefix):
    path, address = confine(mux), f"{prefix}{mux.directory}/notify"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address.replace("@", "\0"))
        manager.settimeout(TIMEOUT)
        manager.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        muxd = mux.spawn([MUXD, "--console"], env={"NOTIFY_SOCKET": address})
        message, [(_, _, sender)], *_ = manager.recvmsg(4096, 64)
        assert b"READY=1" in message.split(b"\n")
        assert path.is_char_device() and mux.socket.is_socket()
    # systemd listens to the main process alone.
    assert memoryview(sender).cast("i")[0] == muxd.pid
    with Visitor(path) as visitor:
        at_prompt(visitor).ask("new a -- sh -c 'echo [$NOTIFY_SOCKET]; cat'")
    mux.expect("a", "[]")
