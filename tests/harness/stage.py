"""Plays a scene on tmux or on muxd-tmux inside an outer tmux, whose screen is then read."""

import re
import subprocess
from contextlib import ExitStack
from typing import NamedTuple

from harness.tmux import Tmux

# Nothing here may depend on the host, the time or how quickly keys arrive.
_CONFIG = """\
set -g default-shell /bin/sh
set -g default-command 'cat "$HOME/text"; exec cat'
set -g automatic-rename off
set -g status-right '"right"'
set -g assume-paste-time 0
set -g display-time 0
set -g display-panes-time 600000
set -g repeat-time 0
set-hook -g after-split-window 'select-pane -T split'
set-hook -g after-new-window 'select-pane -T new; rename-window new'
set-hook -g after-new-session 'select-pane -T first'
"""
_SEQUENCE = re.compile(r"\x1b\[([\d;:]*)m|\x1b\]8;.*?\x1b\\|(.)", re.DOTALL)
_ATTRIBUTES = {1: "bold", 2: "dim", 3: "italics", 4: "underscore", 5: "blink", 7: "reverse"}
_ATTRIBUTES |= {8: "hidden", 9: "strikethrough", 53: "overline"}
_COLOURS = {3: "fg", 4: "bg", 5: "us"}
_SEEN_ON_A_BLANK = ("bg", "reverse", "underscore", "strikethrough", "overline")


class Command(str):
    """A step that runs a line of tmux's commands, as a script would."""


class Resize(NamedTuple):
    cols: int
    rows: int


class SecondTerminal(NamedTuple):
    cols: int
    rows: int


class Scene(NamedTuple):
    """A step that is a plain string is typed. Each pane prints the `text`, and then runs cat."""

    config: str
    steps: list
    text: str = "one two three\n"
    size: tuple = (60, 16)
    # Whether it shows the time in a form that cannot be masked, and so cannot be recorded.
    is_timed: bool = False


class Stage:
    """`command` starts tmux or muxd-tmux, in an environment whose home is the `folder`."""

    def __init__(self, scene, command, env, folder, outer="tmux"):
        self._command = [*map(str, command), "-u"]
        self._env = env | {"HOME": str(folder), "COLORTERM": "truecolor", "EDITOR": "nano"}
        self._folder = folder
        self._outer = outer
        self._cleanup = ExitStack()
        self._count = 0
        (folder / "text").write_text(scene.text)
        (folder / "scene.conf").write_text(_CONFIG + scene.config)
        first = ("-f", folder / "scene.conf", "new-session", "-s", "main", "-n", "first")
        self.terminal = self._terminal(first, *scene.size)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def take(self, step, is_unseen=False):
        """A command that `is_unseen` changes nothing on the screen, so its end is awaited."""
        match step:
            case Command():
                script = self._new_file(".tmux")
                script.write_text(step)
                # Not waited for, since a menu or a popup holds its caller.
                process = subprocess.Popen(
                    [*self._command, "source-file", script],
                    env=self._env,
                    cwd=self._folder,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                self._cleanup.callback(process.wait)
                self._cleanup.callback(process.kill)
                if is_unseen:
                    process.wait()
            case Resize():
                self.terminal.resize(*step)
            case SecondTerminal():
                self._terminal(["attach"], *step)
            case str():
                self.terminal.type(step)

    def screen(self):
        """Its rows in tmux's markup, and then where the cursor is."""
        cursor = "cursor #{?cursor_flag,#{cursor_x} #{cursor_y},hidden}"
        *rows, where = self.terminal.run(
            "capture-pane", "-epN", ";", "display-message", "-p", cursor
        ).splitlines()
        style = {}
        return [*(_marked_up(row, style) for row in rows), where]

    def _terminal(self, words, cols, rows):
        argv = ["-u", "TMUX", "-u", "TMUX_PANE", "TERM=xterm-256color", *self._command, *words]
        terminal = Tmux(
            argv,
            socket=self._new_file(".outer"),
            env=self._env,
            cwd=self._folder,
            cols=cols,
            rows=rows,
            program=self._outer,
        )
        return self._cleanup.enter_context(terminal)

    def _new_file(self, suffix):
        self._count += 1
        return self._folder / f"{self._count}{suffix}"


def difference(wanted, found):
    pairs = enumerate(zip(wanted, found, strict=False))
    return [
        line
        for y, (theirs, ours) in pairs
        if theirs != ours
        for line in (f"{y:2} tmux |{theirs}|", f"{y:2} muxd |{ours}|")
    ]


def _marked_up(row, style):
    """A blank keeps only the parts of its style that can be seen, and the time is masked."""
    parts, last = [], ""
    for found in _SEQUENCE.finditer(row):
        if found[1] is not None:
            _apply(found[1], style)
        elif found[2]:
            is_blank = found[2] == " " and not style.keys() & _SEEN_ON_A_BLANK[1:]
            words = ",".join(style[key] for key in sorted(style) if not is_blank or key == "bg")
            parts.append(found[2] if words == last else f"#[{words}]{found[2]}")
            last = words
    text = re.sub(r"(#\[\])? *$", "", "".join(parts)) if not last else "".join(parts)
    return re.sub(r"\b\d\d:\d\d(:\d\d)?\b", lambda time: re.sub(r"\d", "0", time[0]), text)


def _apply(codes, style):
    codes = codes.split(";")
    while codes:
        first, _, kind = codes.pop(0).partition(":")
        code = int(first or 0)
        tens, units = divmod(code, 10)
        if code == 0:
            style.clear()
        elif code in _ATTRIBUTES:
            style[_ATTRIBUTES[code]] = _ATTRIBUTES[code] + kind
        elif tens in (9, 10):
            style[_COLOURS[tens - 6]] = f"{_COLOURS[tens - 6]}={units + 8}"
        elif units == 9:
            style.pop(_COLOURS[tens], None)
        elif units == 8:
            numbers = [codes.pop(0) for _ in range(3 if codes.pop(0) == "2" else 1)]
            style[_COLOURS[tens]] = f"{_COLOURS[tens]}={'/'.join(numbers)}"
        else:
            style[_COLOURS[tens]] = f"{_COLOURS[tens]}={units}"
