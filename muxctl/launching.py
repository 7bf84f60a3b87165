"""Starts `muxctl` or `muxd-tmux`. Most of a short command's time goes on importing."""

import gc
import sys


def launch(module: str = "muxctl.cli") -> None:
    """Imports the module as quickly as can be, and runs its `main`."""
    gc.disable()  # importing makes no garbage, so looking for it would only cost time
    if sys.version_info < (3, 12) and "datetime" not in sys.modules:
        # msgpack imports datetime, which there defines its classes only to replace them with these.
        sys.modules["datetime"] = __import__("_datetime")
        __import__("msgpack")
        del sys.modules["datetime"]
    main = __import__(module, fromlist=["main"]).main
    gc.freeze()
    gc.enable()
    main()
