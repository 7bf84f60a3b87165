"""Prints each count beside real tmux's, and remembers which goals were missed."""

from compat.sandbox import Pair

_LINES_SHOWN = 12


class Report:
    def __init__(self, verbose):
        self.verbose = verbose
        self.missed = []
        self.not_run = []

    def count(self, name, counts, goal, details=()):
        """`counts` is a `Pair`. A count of nothing meets no goal, since nothing was shown."""
        met = counts.subject >= max(goal, 1)
        verdict = "met" if met else "MISSED"
        self.say(f"{name}: {counts.subject} (tmux {counts.tmux}), goal {goal}: {verdict}")
        for line in details:
            self.say(f"  {line}")
        if not met:
            self.missed.append(name)

    def checks(self, name, failures):
        """`failures` maps each check's name to a `Pair` of what went wrong, as lists of lines."""
        details = []
        for check, pair in failures.items():
            for side, lines in pair._asdict().items():
                if lines:
                    details.append(f"{check}: fails on {side}")
                    details += [f"  {line}" for line in self.shortened(lines)]
            if self.verbose and not any(pair):
                details.append(f"{check}: passes")
        passes = (sum(not pair[side] for pair in failures.values()) for side in range(2))
        self.count(name, Pair(*passes), len(failures), details)

    def shortened(self, lines):
        if self.verbose or len(lines) <= _LINES_SHOWN:
            return lines
        return [*lines[:_LINES_SHOWN], f"and {len(lines) - _LINES_SHOWN} more lines: see -v"]

    def skip(self, part, reason):
        self.say(f"{part}: not run, because {reason}")
        self.not_run.append(part)

    def say(self, line):
        print(line, flush=True)

    def attempt(self, check, *arguments):
        """Runs a check that asserts, and returns the lines that say why it failed, if it did."""
        try:
            check(*arguments)
        except AssertionError as error:
            # The first line is the reason, and the rest are the screens at that moment.
            lines = str(error).splitlines() or ["an assertion failed"]
            return lines if self.verbose else lines[:1]
        return []
