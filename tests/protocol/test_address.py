import os

import pytest

from muxproto import default_socket
from muxproto.wire import address
from muxproto.wire.errors import LimitExceeded, Refused


@pytest.fixture
def defaults(tmp_path_factory, monkeypatch):
    """Stand-ins for the system's directory and the user's. Neither exists yet."""
    root = tmp_path_factory.mktemp("a")
    system, user = root / "system", root / "user"
    monkeypatch.setattr(default_socket, "SYSTEM_DIRECTORY", str(system))
    monkeypatch.setattr(default_socket, "user_directory", lambda: str(user))
    monkeypatch.delenv("MUXD_SOCKET", raising=False)
    return system, user


def test_the_order_of_preference(defaults, monkeypatch):
    system, user = defaults
    assert address.socket_path() == f"{user}/default"
    system.mkdir(0o700)
    assert address.socket_path() == f"{system}/default"
    monkeypatch.setenv("MUXD_SOCKET", f"{user}/set")
    assert address.socket_path() == f"{user}/set"
    monkeypatch.chdir(system)
    assert address.socket_path("given") == f"{system}/given"


def test_a_default_directory_must_be_private(defaults):
    _, user = defaults
    user.mkdir()
    user.chmod(0o750)
    with pytest.raises(Refused, match=r"mode 0750.*chmod 700"):
        address.socket_path()


def test_a_default_directory_must_not_be_a_link(defaults):
    _, user = defaults
    user.with_name("real").mkdir(0o700)
    user.symlink_to("real")
    with pytest.raises(Refused, match="not a real directory"):
        address.socket_path()


def test_directories_of_another_user_are_passed_over_or_refused(defaults, monkeypatch):
    for directory in defaults:
        directory.mkdir(0o700)
    owner = os.geteuid()
    monkeypatch.setattr(os, "geteuid", lambda: owner + 1)
    with pytest.raises(Refused, match=f"/user belongs to uid {owner}"):
        address.socket_path()


def test_the_length_limit_is_in_bytes():
    longest = "/" + "é" * 53
    assert address.socket_path(longest) == longest
    with pytest.raises(LimitExceeded, match="108 bytes"):
        address.socket_path(longest + "x")


def test_nobody_is_told_to_close_or_remove_a_directory_like_tmp(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(Refused, match="shared by all users") as refusal:
        address.check_private(str(tmp_path))
    assert "chmod" not in str(refusal.value)
