"""Lets the soak ask a server or `muxctl web`, by a signal, what its memory is used for.

Resident memory cannot show a small leak, since bounded caches and histories take hours to fill and
the allocators keep what is freed. So a forked copy empties each of those in turn, and weighs what
is left. The process itself is not changed.
"""

import os
import sys

# What is meant to grow for a long time: the class, its attribute, and the most that it may hold.
HISTORIES = [
    ("EventLog", "_latest", 4096),
    ("ClosedPanes", "by_id", 64),
    ("CommandLog", "commands", 1000),
    ("LineTimes", "_scrolled", 2049),
    ("LineTimes", "_seconds", 2049),
    ("Output", "_cuts", 258),
    ("Registry", "statuses", 2048),
    ("Attachments", "_forgotten", 1024),
    ("Farewells", "_unheard", 256),
    ("MessageLog", "_lines", 1000),
    ("NamedInputs", "_is_whole", 128),
]
# The same for the server's copies of the keeper's entries, by the start of their names.
ENTRIES = {"closed/": 64, "log/": 3 * 126, "message/": 1000}
# Screens that have been freed are held here, so that nothing frees them again.
_freed = []


def allocated():
    """The bytes in use and the bytes that are free, in Python's allocator and glibc's together."""
    import re
    import struct
    import tracemalloc

    if tracemalloc.is_tracing():  # then Python's allocator gives no figures
        return tracemalloc.get_traced_memory()[0], 0
    with open(os.memfd_create("statistics"), "r+") as file:
        os.dup2(file.fileno(), 2)
        sys._debugmallocstats()
        file.seek(0)
        text = file.read()
    used, whole = (
        int(re.search(rf"{label} *= *([\d,]+)", text)[1].replace(",", ""))
        for label in ("bytes in allocated blocks", "bytes/arena")
    )
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = Mallinfo
    *_, mapped, _, _, in_heap, free, _ = struct.unpack("10N", mallinfo2())
    return used + in_heap + mapped, whole - used + free


def empty_caches():
    """Returns each one's items, limit and bytes. One with no limit is left, to show as a leak."""
    import gc
    from functools import _lru_cache_wrapper

    caches = {}
    for each in [each for each in gc.get_objects() if type(each) is _lru_cache_wrapper]:
        if (info := each.cache_info()).maxsize and info.currsize:
            before = allocated()[0]
            each.cache_clear()
            caches[each.__name__] = info.currsize, info.maxsize, before - allocated()[0]
    return caches


def empty_histories():
    """Returns how many items the fullest of each kind had, and may have."""
    import gc

    lengths = {}
    for each in gc.get_objects():
        kind = type(each).__name__ if str(type(each).__module__).startswith("muxd.") else None
        for name, most in ((name, most) for owner, name, most in HISTORIES if owner == kind):
            items, label = getattr(each, name), f"{kind}.{name}"
            lengths[label] = max(lengths.get(label, (0, most)), (len(items), most))
            items.clear() if hasattr(items, "clear") else items.__delitem__(slice(None))
        for start, most in ENTRIES.items() if kind == "EntryCopies" else ():
            keys = [key for key in each._copies if key.startswith(start)]
            lengths[f"entries {start}"] = len(keys), most
            for key in keys:
                del each._copies[key]
    return lengths


def free_screens():
    """The engine allocates for their histories. Returns their number, and what 14 panes need."""
    import gc

    engine = sys.modules.get("muxd.screen.engine")
    screens = [each for each in gc.get_objects() if engine and type(each) is engine.Terminal]
    _freed.extend(screens)
    for each in screens:
        if not each.lending.loan:  # a thread may have been halfway through changing it
            each.__del__()
    return len(screens), 2 * 14


def weigh():
    import gc
    import tracemalloc
    from collections import Counter

    def after(step):
        result = step()
        gc.collect()
        weights.append(allocated()[0])
        return result

    gc.callbacks.clear()
    # Python's table of interned names takes half a megabyte more once enough have come and gone.
    for number in range(50_000):
        sys.intern(f"passing {number}")
    used, free = allocated()
    weights = [used]
    after(lambda: None)
    after(gc.unfreeze)
    caches = after(empty_caches)
    lengths = after(empty_histories)
    lengths["screens"] = after(free_screens)
    names = "garbage", "frozen", "caches", "histories", "screens"
    parts = {name: weights[at] - weights[at + 1] for at, name in enumerate(names)}
    lines = tracemalloc.take_snapshot().statistics("lineno") if tracemalloc.is_tracing() else []
    return {
        "parts": parts | {"rest": weights[-1], "free": free},
        "caches": caches,
        "lengths": lengths,
        "types": Counter(type(each).__qualname__ for each in gc.get_objects()),
        "lines": {str(line.traceback): line.size for line in lines},
    }


def report(*_):
    if child := os.fork():
        os.waitpid(child, 0)
        return
    path = os.environ["SOAK_REPORT"]
    try:
        import json

        try:
            weighed = weigh()
        except Exception as error:
            weighed = {"error": repr(error)}
        with open(f"{path}.new", "w") as file:
            json.dump(weighed, file)
        os.rename(f"{path}.new", path)
    finally:
        os._exit(0)


if sys.orig_argv[-1] == "muxd.server" or sys.orig_argv[2:3] == ["web"]:
    import ctypes
    import signal

    class Mallinfo(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]

    signal.signal(signal.SIGRTMIN, report)
    if os.environ.get("SOAK_TRACE"):
        import tracemalloc

        tracemalloc.start()
