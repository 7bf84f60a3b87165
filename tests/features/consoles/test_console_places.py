"""Which path a link gets. Every default directory is replaced with a private one."""

import os
import stat
from pathlib import Path

import pytest

from muxd.base import log
from muxd.features.consoles import places
from muxd.features.consoles import places as module
from muxd.features.consoles.link import DeviceLink
from muxproto import default_socket
from muxproto.wire.errors import MuxError


@pytest.fixture
def logged(monkeypatch):
    lines = []
    monkeypatch.setattr(log, "write", lambda line: lines.append(line.decode()))
    return lines


@pytest.fixture
def device():
    master, slave = os.openpty()
    yield os.ttyname(slave)
    os.close(slave)
    os.close(master)


@pytest.fixture
def claim(tmp_path, monkeypatch, device, logged):
    monkeypatch.setattr(module, "SYSTEM_DIRECTORY", str(tmp_path / "system"))
    monkeypatch.setattr(default_socket, "SYSTEM_DIRECTORY", str(tmp_path / "system"))
    for each in (module, default_socket):
        monkeypatch.setattr(each, "user_directory", lambda: str(tmp_path / "user"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    links = []

    def claim(given=None):
        logged.clear()
        links.append(places.claim_first(given and str(given), "console", device))
        assert os.readlink(links[-1].path) == device
        return Path(links[-1].path)

    yield claim
    for link in links:
        link.withdraw()


def test_the_first_path_that_no_live_console_holds_is_taken(tmp_path, claim, logged, device):
    (tmp_path / "system").mkdir(mode=0o700)
    order = [tmp_path / name / "console" for name in ("given", "system", "muxd", "user")]
    for count, path in enumerate(order):
        assert claim(order[0]) == path
        assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
        *declined, taken = logged
        for line, held in zip(declined, order[:count], strict=True):
            assert f"console: not {held}: " in line and "live console" in line
        assert f"console: {path} -> {device} (" in taken
    with pytest.raises(MuxError):
        claim(order[0])
    assert len(logged) == 4


def test_absent_defaults_are_passed_over_with_a_reason(tmp_path, claim, logged, monkeypatch):
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    assert claim() == tmp_path / "user/console"
    assert not (tmp_path / "system").exists()
    assert "absent" in logged[0] and "not set" in logged[1]


def test_a_system_directory_that_is_not_writable_is_passed_over(tmp_path, claim, monkeypatch):
    (tmp_path / "system").mkdir(mode=0o500)
    # Root may write anywhere, so answer as the kernel does for anyone else.
    monkeypatch.setattr(os, "access", lambda path, _: bool(os.stat(path).st_mode & stat.S_IWUSR))
    assert claim() == tmp_path / "muxd/console"


@pytest.mark.parametrize("make", [Path.touch, Path.mkdir, os.mkfifo])
def test_what_is_not_a_symlink_is_refused_and_kept(tmp_path, claim, logged, make):
    make(path := tmp_path / "taken")
    before = path.lstat()
    assert claim(path) == tmp_path / "muxd/console"
    assert "not a symlink" in logged[0]
    assert path.lstat() == before


@pytest.mark.parametrize("left", ["dangling", "reused"])
def test_a_link_left_by_a_crash_is_reclaimed(tmp_path, claim, left):
    master, slave = os.openpty()
    with open(master, "rb"), open(slave, "rb"):
        path = tmp_path / "stale"
        path.symlink_to(os.ttyname(slave) if left == "reused" else tmp_path / "gone")
        (tmp_path / "stale.lock").touch(0o600)
        assert claim(path) == path


@pytest.mark.parametrize("fault", ["group", "others", "symlink", "file", "owner"])
def test_the_parent_must_be_a_real_private_directory_of_ours(tmp_path, device, monkeypatch, fault):
    parent = real = tmp_path / "real"
    real.mkdir()
    real.chmod({"group": 0o710, "others": 0o704}.get(fault, 0o700))
    if fault == "symlink":
        (parent := tmp_path / "link").symlink_to(real)
    elif fault == "file":
        (parent := tmp_path / "file").touch(0o700)
    elif fault == "owner":
        monkeypatch.setattr(os, "geteuid", lambda: real.stat().st_uid + 1)
    with pytest.raises(MuxError):
        DeviceLink.claim(str(parent / "console"), device)
    assert os.listdir(real) == []
