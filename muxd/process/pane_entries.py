"""The entries in which the keeper holds a pane's files."""

import os

from muxd.pane.ring import Ring, new_ring_file
from muxd.process.keeper_link import KeeperLink


def new_ring(keeper: KeeperLink, number: int, size: int) -> Ring:
    fd = new_ring_file(size)
    try:
        keeper.put(f"ring/{number}", None, [fd])
        return Ring(fd)
    finally:
        os.close(fd)


def entrust_input(keeper: KeeperLink, number: int, journal: int) -> None:
    keeper.put(f"input/{number}", None, [journal])
    keeper.flush()


def drop_entries(keeper: KeeperLink, number: int) -> None:
    """Dropping `pty/N` ends the program."""
    for kind in ("pty", "ring", "screen", "pane", "input", "origin", "status", "shell"):
        keeper.drop(f"{kind}/{number}")
