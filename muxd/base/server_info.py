"""What a server knows about itself."""

from dataclasses import dataclass

from muxd.settings import Config, Options


@dataclass
class ServerInfo:
    """The options that muxd was started with, and how this server came to be running.

    `instance` and `started` are the first server's, and last through upgrades and crashes.
    """

    socket: str
    instance: str
    config_path: str | None
    came_by_upgrade: bool
    started: float
    # Whether muxd-tmux started it, and the files that it named in place of tmux's usual ones.
    tmux: bool
    tmux_files: list[str]
    no_save: bool

    def with_options(self, from_file: Config) -> Config:
        """What the config file says, and what the command line adds to that."""
        added: Options = {"tmux": True} if self.tmux else {}
        added |= {"save_sessions": False} if self.no_save else {}
        return from_file.beneath(Config(added))
