"""Handing images to a terminal in shared memory. `make images` does it with a real one."""

import base64
import os
from pathlib import Path

from muxd.base.image_file import Encoding, ImageFile
from muxd.view.images import shared_memory
from muxd.view.images.shared_memory import SharedMemory

DATA = os.urandom(300 * 300 * 3)


def image():
    (file := ImageFile()).append(DATA)
    return file.finish(Encoding("rgb", 300, 300))


class Terminal:
    def __init__(self, reads):
        self.reads, self.offered, self.taken = reads, [], []

    def __call__(self, keys, name):
        self.offered.append(path := Path(f"/dev/shm{base64.b64decode(name).decode()}"))
        assert path.stat().st_mode & 0o777 == 0o600
        if self.reads:
            self.taken.append((keys, path.read_bytes()))
            path.unlink()


async def test_a_terminal_that_reads_it_is_probed_once():
    memory = SharedMemory(terminal := Terminal(reads=True))
    assert [await memory.hand_over(b"i=5,", image()) for _ in range(2)] == [True, True]
    assert terminal.taken[1:] == [(b"i=5,t=s,S=270000", DATA)] * 2


async def test_one_that_stops_reading_is_given_up_and_nothing_is_left(monkeypatch):
    monkeypatch.setattr(shared_memory, "_PATIENCE_SECONDS", 0)
    memory = SharedMemory(terminal := Terminal(reads=True))
    assert await memory.hand_over(b"", image())
    terminal.reads = False
    assert not any([await memory.hand_over(b"", image()) for _ in range(6)])
    assert len(terminal.offered) == 5 and not any(map(Path.exists, terminal.offered))
