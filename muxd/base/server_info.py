"""What a server knows about itself."""

from dataclasses import dataclass


@dataclass
class ServerInfo:
    """The options that muxd was started with, and how this server came to be running.

    `instance` and `started` are the first server's, and last through upgrades and crashes.
    """

    socket: str
    instance: str
    started: float
    is_first_server: bool
    came_by_upgrade: bool
    config_path: str | None
    console_option: str | None
    # Whether muxd-tmux started it, and the files that it named in place of tmux's usual ones.
    tmux: bool
    tmux_files: list[str]
    no_save: bool
    # Where the control console is published, if it is.
    console: str | None = None
