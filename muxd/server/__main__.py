"""Started by the keeper, with their channel on a known descriptor."""

import gc

from muxd.server.deferred import UNUSED_BY_TRIO, deferring

# Nearly all that the imports make lives for ever, so looking through it for garbage only delays the
# start. Young objects are still collected now and then, which keeps the memory small.
usual = gc.get_threshold()
gc.set_threshold(5000, 1 << 20)

with deferring(*UNUSED_BY_TRIO):
    import trio  # noqa: F401

from muxd.server.main import main  # noqa: E402
from muxd.server.wiring import build  # noqa: E402

# Freezing hides those objects from the collector, which would otherwise walk them all right away.
gc.freeze()
gc.set_threshold(*usual)
main(build)
