"""Measures what a status line as heavy as a popular theme's adds to a composed frame.

The theme is built as catppuccin's is: a palette in options, and modules that are put together from
further options with `E:`. Frames are composed in this process, so that nothing else is timed.
"""

import itertools
import os
import statistics
import subprocess
import time

from harness.offline import new_world
from run import number, print_cells

from muxd.base.events import EventStream
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import arranging, configuring, creating, viewing
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.pane.ring import Ring, new_ring_file
from muxd.screen.screen import Screen
from muxd.screen.style import TRUE_COLOR
from muxd.settings import Config
from muxd.view.composed import Composer
from muxd.view.expansion import Formats
from muxd.view.scene import Scene

SIZE, WINDOWS, FRAMES = (200, 50), 8, 2000
CAUSES = ("after output", "after a rename", "after a change of window", "after a `set`")
MODULES = {
    "session": "#S",
    "application": "#{pane_current_command}",
    "directory": "#{=/-24/…:#{b:pane_current_path}}",
    "load": "#(cut -d' ' -f1 /proc/loadavg)",
    "host": "#H",
    "time": "%Y-%m-%d %H:%M",
}


def module(name):
    color = f"#{{E:@{name}_color}}"
    return (
        f"#[fg={color}]#{{?#{{==:#{{@connect}},yes}},,#[bg=default]}}#{{@left_cap}}"
        f"#[fg=#{{@crust}},bg={color}]#{{@{name}_icon}} #[fg=#{{@text}},bg=#{{@surface}}]"
        f" #{{T:@{name}_text}}#[fg=#{{@surface}},bg=default]#{{@right_cap}}"
    )


def entry(color):
    return (
        f"#[fg=#{{@{color}}},bg=#{{@mantle}}]#{{@left_cap}}#[fg=#{{@crust}},bg=#{{@{color}}}]#I "
        "#[fg=#{@text},bg=#{@surface}] #{E:@window_text}#{E:@window_icons}"
        "#[fg=#{@surface},bg=#{@mantle}]#{@right_cap}"
    )


FLAGS = (
    "activity_flag",
    "bell_flag",
    "silence_flag",
    "active",
    "last_flag",
    "marked_flag",
    "zoomed_flag",
)
THEME = {
    "@crust": "#11111b",
    "@mantle": "#181825",
    "@surface": "#313244",
    "@text": "#cdd6f4",
    "@mauve": "#cba6f7",
    "@grey": "#9399b2",
    "@red": "#f38ba8",
    "@green": "#a6e3a1",
    "@left_cap": "\ue0b6",
    "@right_cap": "\ue0b4",
    "@connect": "yes",
    **{f"@{name}_icon": "\uf1ae" for name in MODULES},
    **{f"@{name}_text": text for name, text in MODULES.items()},
    **{f"@{name}_color": "#{?client_prefix,#{E:@red},#{E:@green}}" for name in MODULES},
    **{f"@{name}": module(name) for name in MODULES},
    "@window_text": "#{=/16/…:window_name}",
    "@window_icons": "".join(f"#{{?window_{flag}, \uf00c,}}" for flag in FLAGS),
    "status_style": "bg=#{@mantle},fg=#{@text}",
    "status_left": "#{E:@session} ",
    "status_right": "".join(f"#{{E:@{name}}}" for name in list(MODULES)[1:]),
    "window_status_format": entry("grey"),
    "window_status_current_format": entry("mauve"),
}


class FinishedJobs:
    """Jobs run off the loop, so a frame only looks their output up."""

    def output(self, source, command, place):
        return "0.42", float("inf")


def new_pane(registry, programs):
    master, slave = os.openpty()
    programs.append(subprocess.Popen(["setsid", "-c", "cat"], stdin=slave, stdout=slave))
    program = Program(programs[-1].pid, os.ttyname(slave), master)
    screen = Screen.blank(*SIZE, 100)
    return Pane(len(programs), program, Ring(new_ring_file(1 << 16)), screen, registry.events)


def frames(options, programs):
    """For each of CAUSES, a function that brings it about and times the next frame."""
    registry, scene = Registry(Config(options), EventStream()), Scene()
    first = new_pane(registry, programs)
    session = creating.create(registry, "main", first)
    for _ in range(WINDOWS - 1):
        creating.add_window(registry, session, new_pane(registry, programs), SIZE)
    client = Client("c", session.current, first, SIZE)
    viewing.join(registry, client)
    world = new_world(registry, **{client.id: scene})
    composer = Composer(Formats(world, FinishedJobs()), client, scene, TRUE_COLOR)

    names = map(str, itertools.count())
    in_turn = itertools.cycle([first, session.windows[1].focus])

    def timed(change):
        change()
        started = time.perf_counter()
        composer.compose(SIZE)
        return (time.perf_counter() - started) * 1000

    return (
        lambda: timed(lambda: client.pane.inject(b"a line of output\r\n")),
        lambda: timed(lambda: arranging.rename(registry, session.windows[-1], next(names))),
        lambda: timed(lambda: viewing.focus(registry, client, next(in_turn))),
        lambda: timed(lambda: configuring.set_option(registry, "@any", "x", None)),
    )


def main():
    programs = []
    try:
        settings = {"no status line": {"status": "off"}, "the default": {}, "a heavy theme": THEME}
        kinds = {name: frames(options, programs) for name, options in settings.items()}
        times = {name: [[] for _ in CAUSES] for name in kinds}
        for column in range(len(CAUSES)):
            for _ in range(FRAMES):
                for name, compose in kinds.items():
                    times[name][column].append(compose[column]())
    finally:
        for program in programs:
            program.kill()
            program.wait()
    print_cells(["a frame, ms", *CAUSES])
    print_cells(["---"] * (1 + len(CAUSES)))
    bare = list(map(statistics.mean, times["no status line"]))
    for name, columns in times.items():
        means = zip(map(statistics.mean, columns), bare, strict=True)
        print_cells([name, *(f"{number(mean)} ({mean / peer:.1f}x)" for mean, peer in means)])


if __name__ == "__main__":
    main()
