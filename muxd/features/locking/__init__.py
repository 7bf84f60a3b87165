"""Locks attached terminals. locks.py does that, and commands.py is `lock`."""

from muxd.features.locking.locks import Locks

SERVICES = [Locks]
