"""`muxd-tmux`, where the launcher does not finish: flags.py parses, and main.py runs."""


def launch() -> None:
    """The `tmux` that a running 0.2.0 server gave its panes calls this."""
    from muxctl.tmux.main import main

    main(None)
