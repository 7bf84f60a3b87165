"""Compares programs on a bare tmux with the same programs behind muxd: `make fidelity`.

Each program runs three times, in step: bare, in the direct view and in the composed view. At each
screen, a new terminal also attaches to both sessions, and so is painted from muxd's own screen.
"""

import argparse
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from harness import MUXCTL, Mux, wait_for
from known import KNOWN
from looks import ROWS, look_at
from tours import DETOURS, FILES, MENU, TOURS, Choice

# No program says when it has finished drawing, so silence has to stand for that.
QUIET, PATIENCE = 0.3, 1.5
ENV = {"COLORTERM": "truecolor"}
# A detached tmux has no default colours to report, and some programs choose their theme by them.
ON_WHITE = ("sh", "-c", r'printf "\033]10;#000000\a\033]11;#ffffff\a"; exec "$@"', "sh")


def settled(tmux, quiet, wanted=None):
    """The screen once it is the wanted one, or has not changed for `quiet` seconds."""
    look, since = look_at(tmux), time.monotonic()
    deadline = since + 5
    while look != wanted and time.monotonic() < min(since + quiet, deadline):
        time.sleep(0.1)
        if (now := look_at(tmux)) != look:
            look, since = now, time.monotonic()
    return look


def furnished(stack):
    mux = stack.enter_context(Mux())
    for name, text in FILES.items():
        (mux.home / name).parent.mkdir(parents=True, exist_ok=True)
        (mux.home / name).write_text(text)
    return mux


class View:
    """A program behind muxd, the terminal that is typed into, and one that attaches afresh."""

    def __init__(self, mux, argv, status):
        mux.configure(f'status = "{"on" if status else "off"}"')
        options = {"env": ENV, "rows": ROWS + status}
        self.live = mux.tmux(*ON_WHITE, MUXCTL, "new", "main", "--", *argv, **options)
        self._fresh = mux.tmux("cat", **options)

    def reattached(self, wanted):
        self._fresh.run("respawn-pane", "-k", MUXCTL, "attach", "main", "-r")
        if any(wanted.lines):
            wait_for(lambda: self._fresh.text, "the repaint")
        look = settled(self._fresh, PATIENCE, wanted)
        self._fresh.run("respawn-pane", "-k", "cat", "-")
        return look


def compare(bare, views, tries=3):
    """The bare screen, and how each way of seeing it through muxd looks."""
    wanted = settled(bare, QUIET)
    looks = {name: settled(view.live, PATIENCE, wanted) for name, view in views.items()}
    for name, view in views.items():
        looks[f"{name}, reattached"] = view.reattached(looks[name] if name != "direct" else wanted)
    # A slow program can draw again after a silence.
    if tries > 1 and look_at(bare) != wanted:
        return compare(bare, views, tries - 1)
    return wanted, looks


def screens(tour):
    """Yields the name of each screen, and what `compare` says of it."""
    with ExitStack() as stack:
        mux = furnished(stack)
        idle = mux.spawn(["sleep", "3600"])  # a process whose figures stand still, for htop
        argv = ("sh", "-c", f"idle={idle.pid}; {tour.command}; exec cat")
        bare = mux.tmux(*ON_WHITE, *argv, env=ENV)
        views = {
            "direct": View(furnished(stack), argv, status=False),
            "composed": View(furnished(stack), argv, status=True),
        }
        terminals = [bare, *(view.live for view in views.values())]
        for terminal in terminals:
            terminal.expect(tour.ready, timeout=60)
        yield f"{tour.name}/0", *compare(bare, views)
        for number, step in enumerate(tour.steps, 1):
            for page in range(1, 40):
                for terminal in terminals:
                    terminal.type(step if page == 1 else "\r")
                for view in views.values() if page == 1 else ():
                    if detour := DETOURS.get((tour.name, step)):
                        view.live.expect(detour.menu)
                        view.live.type(detour.keys)
                wanted, looks = compare(bare, views)
                paged = isinstance(step, Choice)
                if paged and any(MENU in line for line in wanted.lines):
                    break
                label = f"{step.strip()}.{page}" if paged else number
                yield f"{tour.name}/{label}", wanted, looks
                if not paged:
                    break


def judge(tour, keep):
    """Prints each difference, and counts screens by verdict."""
    counts = Counter()
    for name, wanted, looks in screens(tour):
        differing = {way: look for way, look in looks.items() if look != wanted}
        reason, ways = KNOWN.get(name, ("", ()))
        verdict = "unexplained" if differing.keys() - ways else "known" if differing else "same"
        counts[verdict] += 1
        report = [f"{name}: {reason if verdict == 'known' else 'UNEXPLAINED'}"]
        for way, look in differing.items() if verdict == "unexplained" else ():
            report += [f"  {way}: {k}: {v}" for k, v in wanted.differences(look).items()]
        if differing:
            print("\n".join(report), flush=True)
        for way, look in ({"bare": wanted} | differing).items() if keep else ():
            (keep / f"{name} {way}".replace("/", " ")).write_text("\n".join(look.lines) + "\n")
    print(f"{tour.name}: {summary(counts)}", flush=True)
    return counts


def summary(counts):
    verdicts = ", ".join(f"{counts[each]} {each}" for each in ("same", "known", "unexplained"))
    return f"{counts.total()} screens: {verdicts}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tours", nargs="*", help=" ".join(tour.name for tour in TOURS))
    parser.add_argument("--jobs", type=int, default=3, help="tours at a time")
    parser.add_argument("--keep", type=Path, help="an existing folder for the screens' text")
    options = parser.parse_args()
    if unknown := set(options.tours) - {tour.name for tour in TOURS}:
        parser.error(f"no such tour: {', '.join(sorted(unknown))}")
    if not shutil.which("tmux"):
        sys.exit("tmux is the terminal for every comparison, and it is not installed")
    tours = [tour for tour in TOURS if not options.tours or tour.name in options.tours]
    missing = {tour.program for tour in tours if not shutil.which(tour.program)}
    for program in sorted(missing):
        print(f"skipped: {program} is not installed")
    tours = [tour for tour in tours if tour.program not in missing]
    with ThreadPoolExecutor(options.jobs) as pool:
        counts = sum(pool.map(lambda tour: judge(tour, options.keep), tours), Counter())
    print(f"in all, {summary(counts)}")
    return bool(counts["unexplained"])


if __name__ == "__main__":
    sys.exit(main())
