"""Prints the samples, and judges whether descriptors or memory grow."""

from collections import Counter
from itertools import combinations
from statistics import median

KIB, MIB, HOUR = 1 << 10, 1 << 20, 3600
# Growth at this rate is a leak, once it has added up to more than a measure's noise.
_MOST_AN_HOUR = 1.25 * MIB
_FEWEST_SAMPLES = 6
_PARTS = "rest", "screens", "histories", "caches", "garbage", "frozen", "free"
# A process has so many of these for each pane at most. The server holds its own and a copy.
_FILES_A_PANE = {
    "server": {"muxd-input": 2, "muxd-state": 1, "pidfd": 1},
    "keeper": {"muxd-input": 1, "muxd-state": 1, "pidfd": 1},
    "web": {},
}
# And so many besides: for the pages' input, the images' two workers, and the keeper or the server.
_FILES_BESIDES = {
    "server": {"muxd-ledger": 4, "muxd-state": 2, "socket": 2, "muxd-errors": 1},
    "keeper": {"muxd-ledger": 2, "muxd-state": 2, "pidfd": 1},
    "web": {},
}


def _kept(usage):
    return usage.weighed["parts"]["rest"] + usage.weighed["parts"]["frozen"]


def _resident(usage):
    return usage.resident_bytes


# Each has its noise. Resident memory is for what the probe cannot weigh, such as the engine's.
_MEASURES = [
    ("server", "memory outside its caches and histories", _kept, 384 * KIB),
    ("server", "resident memory", _resident, 6 * MIB),
    ("server", "other memory files than rings", lambda usage: usage.file_bytes, 384 * KIB),
    ("keeper", "resident memory outside the histories", _resident, 256 * KIB),
    ("web", "memory outside its caches", _kept, 384 * KIB),
    ("web", "resident memory", _resident, 2 * MIB),
]


def heading():
    print("MiB is resident. The server's allocated KiB follow: `rest` is where a leak would show.")
    usages = "".join(f"{name + ' fds':>12}{'MiB':>6}" for name in ("keeper", "web", "server"))
    print(f"seconds turns{usages}", *(f"{name:>9}" for name in _PARTS))


def row(sample, turns):
    usages = (sample.usages[name] for name in ("keeper", "web", "server"))
    columns = "".join(f"{u.files.total():12}{u.resident_bytes / MIB:6.1f}" for u in usages)
    parts = (f"{max(sample.usages['server'].weighed['parts'][n], 0) // KIB:9}" for n in _PARTS)
    print(f"{sample.seconds:7.0f}{turns:6}{columns}", *parts, flush=True)


def judge(first, restarting, steady, panes):
    """Prints each finding, and then fails if any is bad."""
    problems = [*_descriptors(first, restarting + steady, panes), *_overfull(restarting + steady)]
    # The first third is left out, since modules load and screens' histories fill in it.
    for title, samples in (("first", restarting), ("second", steady)):
        samples = samples[len(samples) // 3 :]
        print(f"In the last two thirds of the {title} half:")
        for name, what, measure, noise in _MEASURES:
            if title == "second" or name == "web":
                problems += _trend(name, what, _of_last_process(samples, name), measure, noise)
            elif measure is _kept:
                # What one server hands the next must not grow. Each has loaded different modules.
                problems += _trend(name, what, samples, measure, 4 * MIB)
    _tell_what_grew(steady[len(steady) // 3].usages["server"], steady[-1].usages["server"])
    assert not problems, "\n".join(problems)
    print("nothing that was judged has grown")


def _of_last_process(samples, name):
    return [each for each in samples if each.usages[name].pid == samples[-1].usages[name].pid]


def _descriptors(first, later, panes):
    """Each kind is judged apart, by the fewest in the last samples."""
    for name, start in first.usages.items():
        most = start.files + Counter(_FILES_BESIDES[name])
        most += {kind: count * panes for kind, count in _FILES_A_PANE[name].items()}
        last = [each.usages[name].files for each in later[-3:]]
        end = Counter({kind: min(files[kind] for files in last) for kind in last[-1]})
        print(f"the {name}'s descriptors: {start.files.total()} at first, {end.total()} at last")
        if end - most:
            yield f"the {name} has too many descriptors, by {dict(end - most)}"


def _overfull(samples):
    for label, (length, most) in samples[-1].usages["server"].weighed["lengths"].items():
        if length > most:
            yield f"{label} has {length} items, and is meant to keep {most}"


def _held(sample, name):
    """The keeper holds the server's histories too, and is allowed what they weigh there."""
    return sample.usages["server"].weighed["parts"]["histories"] if name == "keeper" else 0


def _trend(name, what, samples, measure, noise):
    if len(samples) < _FEWEST_SAMPLES:
        print(f"  the {name}'s {what}: too few samples to judge")
        return
    points = [(each.seconds, measure(each.usages[name]) - _held(each, name)) for each in samples]
    hours = (points[-1][0] - points[0][0]) / HOUR
    # The median of the slopes between all pairs, which a few odd samples do not move.
    rate = HOUR * median((b[1] - a[1]) / (b[0] - a[0]) for a, b in combinations(points, 2))
    most = max(_MOST_AN_HOUR, noise / hours)
    finding = (
        f"the {name}'s {what}: {points[-1][1] / MIB:.1f} MiB, {rate / MIB:+.2f} MiB an hour over "
        f"{hours * 60:.0f} minutes; it fails above {most / MIB:.2f}"
    )
    print(f"  {finding}")
    if rate > most:
        yield finding


def _tell_what_grew(before, after):
    old, new = before.weighed, after.weighed
    changes = (f"{name} {(new['parts'][name] - old['parts'][name]) // KIB:+}" for name in _PARTS)
    resident = (after.resident_bytes - before.resident_bytes) // KIB
    rings = (after.ring_bytes - before.ring_bytes) // KIB
    print(f"The server's KiB in that time: resident {resident:+}, rings {rings:+},", end=" ")
    print(*changes, sep=", ")
    fills = (f"{label} {length}/{most}" for label, (length, most) in new["lengths"].items())
    largest = sorted(new["caches"].items(), key=lambda cache: -cache[1][2])[:6]
    caches = (f"{name} {size}/{most} in {used // KIB} KiB" for name, (size, most, used) in largest)
    print("Its largest caches:", ", ".join(caches))
    print("Its histories:", ", ".join(sorted(fills)))
    for key, title in (("types", "objects"), ("lines", "bytes")):
        if grown := (Counter(new[key]) - Counter(old[key])).most_common(12):
            print(f"Outside them it gained these {title}:", ", ".join(f"{k} {n}" for k, n in grown))
