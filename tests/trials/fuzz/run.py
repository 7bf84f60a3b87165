"""Fuzzes the targets under atheris, one process at a time. The engine gets most of the time.

    run.py [--seconds N] [TARGET...]
    run.py TARGET --replay FILE...

The corpus, and the input of each finding, are kept in .fuzz/TARGET/.
"""

import argparse
import random
import re
import subprocess
import sys
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
WORK = TESTS.parent / ".fuzz"
ENGINE, ENGINE_SHARES = "pane_output", 30
sys.path.insert(0, str(TESTS))


def load_targets():
    from targets import TARGETS

    return {target.__name__: (target, words) for target, words in TARGETS.items()}


def fuzz_here(name, seconds):
    """Never returns: libFuzzer ends the process."""
    import atheris

    # Coverage of Python says little about the engine, and reading cells is slow with it.
    watched = ["muxd.pane", "muxd.input"] if name == ENGINE else ["muxd", "muxctl", "muxproto"]
    with atheris.instrument_imports(include=watched, enable_loader_override=False):
        target, words = load_targets()[name]
    folder = WORK / name
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    if not any(corpus.iterdir()):
        for length in range(1, 200, 5):
            (corpus / str(length)).write_bytes(b"".join(random.choices(words, k=length)))
    entries = ("".join(f"\\x{byte:02x}" for byte in word[:64]) for word in words)
    (folder / "words").write_text("".join(f'"{entry}"\n' for entry in entries))
    options = {
        "max_total_time": seconds,
        "timeout": 30,
        "max_len": 400,
        "len_control": 0,
        "dict": folder / "words",
        "artifact_prefix": f"{folder}/",
        "print_final_stats": 1,
    }
    atheris.Setup([name, str(corpus), *(f"-{k}={v}" for k, v in options.items())], target)
    atheris.Fuzz()


def fuzz(name, seconds):
    """Returns whether the target survived."""
    started = time.monotonic()
    child = subprocess.run(
        [sys.executable, __file__, "--here", f"--seconds={seconds}", name],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    count = re.search(r"number_of_executed_units: (\d+)", child.stdout)
    print(f"{name:16}{count[1] if count else '?':>9} runs in {time.monotonic() - started:.0f} s")
    if child.returncode:
        lines = [line for line in child.stdout.splitlines() if not line.startswith(("#", "INFO"))]
        print(*(f"    {line[:200]}" for line in lines[-40:]), sep="\n")
    return not child.returncode


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="TARGET")
    parser.add_argument("--seconds", type=int, default=600, help="for all the targets together")
    parser.add_argument("--replay", type=Path, nargs="+", metavar="FILE", help="run saved inputs")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.here:
        fuzz_here(*args.names, args.seconds)
    targets = load_targets()
    if set(args.names) - set(targets) or (args.replay and len(args.names) != 1):
        parser.error(f"name a target: {', '.join(targets)}")
    if args.replay:
        target, _ = targets[args.names[0]]
        for file in args.replay:
            target(file.read_bytes())
        return 0
    sys.stdout.reconfigure(line_buffering=True)
    shares = {name: ENGINE_SHARES if name == ENGINE else 1 for name in args.names or targets}
    each = args.seconds / sum(shares.values())
    survived = [fuzz(name, max(round(each * share), 1)) for name, share in shares.items()]
    return 0 if all(survived) else 1


if __name__ == "__main__":
    sys.exit(main())
