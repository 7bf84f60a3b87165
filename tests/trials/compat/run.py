"""Runs software that was written for tmux on tmux and on muxd-tmux, and compares: `make compat`.

The folder of clones holds tpm, tmux-sensible, tmux-yank, catppuccin, vim-tmux-navigator,
tmux-floax, tmux-menus and tmux-which-key, and in configs/NAME/ a home directory for each config.
All of that is run, so read it first.
"""

import argparse
import sys
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from compat import (
    arguments,
    configs,
    control_mode,
    differential,
    installing,
    menu_plugins,
    neovim,
    plugins,
    screens,
    suites,
    tools,
)
from compat.reporting import Report

PARTS = ("suites", "tools", "plugins", "configs", "random", "scenes", "neovim", "control")


def run_part(part, programs, scratch, clones, report):
    match part:
        case "suites":
            suites.run(programs, scratch, report)
        case "tools":
            tools.run(programs, scratch, report)
        case "plugins" | "configs" if not clones:
            report.skip(part, "no folder of clones was given with --clones")
        case "plugins":
            plugins.run(programs, clones, report)
            menu_plugins.run(programs, clones, report)
        case "configs":
            configs.run(programs, clones, report)
        case "random":
            differential.run(programs, differential.SEEDS, report)
        case "scenes":
            screens.run(programs, scratch, report)
        case "neovim":
            neovim.run(programs, scratch, report)
        case "control":
            control_mode.run(programs, report)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=" ".join(PARTS)
    )
    parser.add_argument("--clones", metavar="DIR", type=Path, help="the plugins and configs")
    arguments.add_to(parser)
    options = parser.parse_args()
    report = Report(options.verbose)
    with arguments.prepared(options) as (programs, scratch):
        report.say(f"comparing {programs.subject} with {programs.tmux}")
        for part in options.only:
            try:
                run_part(part, programs, scratch, options.clones, report)
            except installing.Unavailable as error:
                report.say(f"{part}: MISSED, because {error}")
                report.missed.append(part)
    if report.not_run:
        report.say(f"not run: {', '.join(report.not_run)}")
    if report.missed:
        report.say(f"goals missed: {', '.join(report.missed)}")
    elif set(options.only) - set(report.not_run):
        report.say("every goal that was tried is met")
    else:
        return "nothing was compared"
    return bool(report.missed)


if __name__ == "__main__":
    sys.exit(main())
