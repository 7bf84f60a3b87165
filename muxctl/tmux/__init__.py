"""The `muxd-tmux` command, for all that the launcher does not finish by itself."""


def launch() -> None:
    """The `tmux` that a running 0.2.0 server gave its panes calls this."""
    from muxctl.tmux.main import main

    main(None)
