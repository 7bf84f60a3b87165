"""The nameless files that hold output and saved state."""

import os

from muxd.base.system import memory_file


def test_a_python_without_memfd_create_still_gets_a_private_file_in_memory(monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    with open(memory_file("trial"), "r+b") as file:
        assert os.readlink(f"/proc/self/fd/{file.fileno()}").startswith("/memfd:trial")
        assert not os.get_inheritable(file.fileno())
