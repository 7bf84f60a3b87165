"""The `muxd-tmux` command. Plugins run it hundreds of times, so it imports as little as it can."""

import gc
import sys


def launch() -> None:
    gc.disable()  # importing makes no garbage, so looking for it would only cost time
    if sys.version_info < (3, 12):
        # msgpack imports datetime, which there defines its classes only to replace them with these.
        sys.modules.setdefault("datetime", __import__("_datetime"))
    from muxctl.tmux.main import main

    gc.freeze()
    gc.enable()
    main()
