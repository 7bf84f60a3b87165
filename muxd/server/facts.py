"""What a server knows about itself."""

from dataclasses import dataclass


@dataclass
class Facts:
    """The options that muxd was started with, and how this server came to be running.

    `instance` and `started` are the first server's, and last through upgrades and crashes.
    """

    socket: str
    instance: str
    config_path: str | None
    came_by_upgrade: bool
    started: float
