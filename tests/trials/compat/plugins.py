"""vim-tmux-navigator in real vim, and tpm with sensible, yank and catppuccin."""

import shutil
import statistics
import time
from contextlib import contextmanager

from compat import installing, listings
from compat.sandbox import PATIENCE, Pair, Sandbox, expect
from harness import PROMPT, wait_for

# The name of each clone, and the name under which tpm looks for it.
_FOR_TPM = {
    "tpm": "tpm",
    "tmux-sensible": "tmux-sensible",
    "tmux-yank": "tmux-yank",
    "catppuccin": "tmux",
}
_NAVIGATOR = "vim-tmux-navigator"
_TPM = "~/.tmux/plugins/tpm/tpm"
# tmux would take keys that are typed all at once for a paste, and ignore their bindings.
_CONFIG = """\
set -g assume-paste-time 0
set -g mode-keys vi
set -g @plugin 'tmux-plugins/tpm'
set -g @plugin 'tmux-plugins/tmux-sensible'
set -g @plugin 'tmux-plugins/tmux-yank'
set -g @plugin 'catppuccin/tmux'
set -g @catppuccin_window_status_style rounded
set -g @catppuccin_window_flags icon
set -g @catppuccin_window_text ' #W'
set -g @catppuccin_window_current_text ' #W'
set -g status-left ''
set -g status-right-length 100
set -g status-right '#{E:@catppuccin_status_application}#{E:@catppuccin_status_session}'
"""
# vim says where its cursor is in a file, since the screen shows that only by colour.
_VIMRC = """\
set nocompatible noswapfile
autocmd VimEnter,BufEnter * call writefile([expand('%')], expand('~/buffer'))
"""
_PREFIX = "\x02"
_KEYS = {"C-h": "\x08", "C-j": "\n", "C-k": "\x0b", "C-l": "\x0c", "C-\\": "\x1c"}
# Each key, with the pane and the file of vim's that must then have the cursor. vim is in pane 0
# with `nw` above `sw`, and `east` beside both. Pane 1 is at its right, and pane 2 below it all.
_WALK = (
    ("C-j", 0, "sw"),
    ("C-k", 0, "nw"),
    ("C-l", 0, "east"),
    ("C-l", 1, "east"),
    ("C-h", 0, "east"),
    ("C-h", 0, "nw"),
    ("C-j", 0, "sw"),
    ("C-j", 2, "sw"),
    ("C-k", 0, "sw"),
    ("C-k", 0, "nw"),
    ("C-k", 2, "nw"),
    ("C-\\", 0, "nw"),
)
_TIMINGS = 3


def navigate(program, clones):
    with Sandbox(program) as sandbox:
        folder = f".vim/pack/plugins/start/{_NAVIGATOR}"
        sandbox.copy(clones / _NAVIGATOR, folder)
        sandbox.write(".vimrc", _VIMRC)
        sandbox.write(".tmux.conf", f"run ~/{folder}/{_NAVIGATOR}.tmux\n")
        terminal = sandbox.attached()
        sandbox.tmux("split-window", "-d", "-v", "-l", "5")
        sandbox.tmux("split-window", "-d", "-h", "-l", "20")
        terminal.enter("vim east -c 'vsplit sw' -c 'split nw'")
        wait_for(lambda: any(row.startswith("sw ") for row in terminal.lines), "vim's windows")

        def place():
            return f"pane {sandbox.show('#P')}, file {sandbox.read('buffer').strip()}"

        expect(place, "pane 0, file nw", "the cursor's place at the start")
        for number, (key, pane, file) in enumerate(_WALK, 1):
            terminal.type(_KEYS[key])
            expect(place, f"pane {pane}, file {file}", f"the place after key {number} ({key})")


@contextmanager
def with_tpm(program, clones, loaded=True):
    with Sandbox(program) as sandbox:
        for clone, name in _FOR_TPM.items():
            sandbox.copy(clones / clone, f".tmux/plugins/{name}")
        sandbox.write(".tmux.conf", _CONFIG + (f"run '{_TPM}'\n" if loaded else ""))
        # yank prefers the other three to xsel, and the user's clipboard must not be reached.
        for name in ("xsel", *filter(shutil.which, ("pbcopy", "clip.exe", "wl-copy"))):
            (sandbox.bin / name).write_text('#!/bin/sh\ncat > "$HOME/clipboard"\n')
            (sandbox.bin / name).chmod(0o755)
        yield sandbox


def yank(program, clones):
    with with_tpm(program, clones) as sandbox:
        terminal = sandbox.attached()
        terminal.enter("clear; echo copied-$((6 * 7)) left")
        expect(lambda: terminal.lines[:2], ["copied-42 left", PROMPT], "the screen")
        terminal.type(_PREFIX + "[")
        expect(lambda: sandbox.show("#{pane_in_mode}"), "1", "pane_in_mode")
        terminal.type("k0 Ey")
        expect(lambda: sandbox.read("clipboard"), "copied-42", "the clipboard")
        expect(lambda: sandbox.show("#{pane_in_mode}"), "0", "pane_in_mode")
        terminal.type(_PREFIX + "Y")
        expect(lambda: sandbox.read("clipboard").strip(), str(sandbox.home), "the clipboard")


def sensible(program, clones):
    with with_tpm(program, clones) as sandbox:
        terminal = sandbox.attached()
        for name in ("second", "third"):
            sandbox.tmux("new-window", "-d", "-n", name)
        for key, name in (("\x0e", "second"), ("\x0e", "third"), ("\x10", "second")):
            terminal.type(_PREFIX + key)
            expect(lambda: sandbox.show("#W"), name, f"the window after {key!r}")
        terminal.type(_PREFIX + "b")
        expect(lambda: sandbox.show("#W"), "third", "the window after b")
        sandbox.write(".tmux.conf", "set -g @reloaded yes\n")
        terminal.type(_PREFIX + "R")
        expect(lambda: sandbox.show("#{@reloaded}"), "yes", "the option that R loads")
        terminal.expect("Sourced", PATIENCE)


def status_line(program, clones, seen):
    """Appends the line to `seen`. If tmux's is there already, this one must be the same."""
    with with_tpm(program, clones) as sandbox:
        sandbox.tmux("new-session", "-d", "-s", "work", "-n", "first", "cat", "-")
        sandbox.tmux("new-window", "-n", "second", "cat", "-")
        sandbox.tmux("split-window", "cat", "-")
        sandbox.tmux("resize-pane", "-Z")
        terminal = sandbox.terminal("tmux", "attach-session")
        if seen:
            expect(lambda: terminal.lines[-1], seen[0], "the status line")
        else:
            # The session's name is drawn last, and only catppuccin puts it at the right.
            wait_for(lambda: terminal.lines[-1].endswith("work"), "catppuccin's status line")
        seen.append(terminal.lines[-1])


def same_listing(program, clones, seen):
    """Appends the listing to `seen`, and returns how it differs from the first one there."""
    with with_tpm(program, clones) as sandbox:
        sandbox.ask("new-session", "-d", "cat", "-")
        seen.append(listings.listing(sandbox))
    if not any("@thm_bg" in line for line in seen[-1]):
        return ["catppuccin has not loaded", *listings.differences(seen[0], seen[-1])]
    return listings.differences(seen[0], seen[-1])


def time_to_load(program, clones):
    """The median time, as text. Each run has a new server, whose own start is not counted."""
    seconds = []
    for _ in range(_TIMINGS):
        with with_tpm(program, clones, loaded=False) as sandbox:
            sandbox.ask("new-session", "-d", "cat", "-")
            start = time.perf_counter()
            sandbox.ask("run-shell", _TPM)
            seconds.append(time.perf_counter() - start)
            if sandbox.ask("show-options", "-g", "@thm_bg").status:
                return "it does not load"
    return f"{statistics.median(seconds):.2f} s"


def run(programs, clones, report):
    if missing := [name for name in (*_FOR_TPM, _NAVIGATOR) if not (clones / name).is_dir()]:
        raise installing.Unavailable(f"{clones} lacks {', '.join(missing)}")
    for program in ("vim", "ps"):
        installing.require(program, f"for {_NAVIGATOR}")

    def on_both(check, *more):
        return Pair(*(report.attempt(check, program, clones, *more) for program in programs))

    seen_lines, seen_listings = [], []
    failures = {
        _NAVIGATOR: on_both(navigate),
        "yank's keys": on_both(yank),
        "sensible's keys": on_both(sensible),
        "catppuccin's status line": on_both(status_line, seen_lines),
        "options and bindings after tpm": Pair(
            *(same_listing(program, clones, seen_listings) for program in programs)
        ),
    }
    report.checks("plugin checks", failures)
    if report.verbose and seen_lines:
        report.say(f"  tmux's status line: {seen_lines[0]}")
    times = Pair(*(time_to_load(program, clones) for program in programs))
    report.say(f"time to load tpm with three plugins: {times.subject} (tmux {times.tmux})")
