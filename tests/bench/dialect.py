"""Times one call of `muxd-tmux` beside a bare Python and tmux, after a plain `pip install`."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from installing import install
from run import number, print_cells

RUNS = 200
CALL = ["display", "-p", "x"]


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        python, ours = f"{scratch}/bin/python", [f"{scratch}/bin/muxd-tmux", "-S", f"{scratch}/m"]
        install(Path(scratch))
        servers = [
            ours,
            *([[tmux, "-S", f"{scratch}/t"]] if (tmux := shutil.which("tmux")) else []),
        ]
        calls = {
            "`python -c pass`": [python, "-c", "pass"],
            "`muxd-tmux display -p x`": ours + CALL,
            "the same, as `tmux` in a pane": [f"{scratch}/m.tmux/tmux", *ours[1:], *CALL],
        } | ({"tmux itself": servers[1] + CALL} if tmux else {})
        env = os.environ | dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), scratch)
        try:
            for server in servers:
                subprocess.run(
                    [*server, "-f", "/dev/null", "new", "-d", "cat"], env=env, check=True
                )
            report(measure(calls, env))
        finally:
            for server in servers:
                subprocess.run([*server, "kill-server"], env=env)


def measure(calls, env):
    seconds = {name: [] for name in calls}
    for _ in range(RUNS):
        for name, argv in calls.items():
            started = time.perf_counter()
            printed = subprocess.run(argv, env=env, stdout=subprocess.PIPE, check=True).stdout
            seconds[name].append(time.perf_counter() - started)
            assert printed == (b"x\n" if CALL[0] in argv else b"")
    return {name: statistics.median(each) for name, each in seconds.items()}


def report(medians):
    bare = next(iter(medians.values()))
    print_cells(["call", "ms", "times Python"])
    print_cells(["---"] * 3)
    for name, median in medians.items():
        print_cells([name, number(median * 1000), f"{median / bare:.2f}"])


if __name__ == "__main__":
    main()
