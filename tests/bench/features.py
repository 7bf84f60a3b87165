"""Times each feature through each way in, at the usual size and at ten times that, beside tmux."""

import argparse
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import peers  # noqa: F401  (it puts the harness on the path)
import ways
import workloads
from harness import Mux, wait_for
from harness.far import far_host
from installing import install
from run import number, print_cells
from terminal import COLS, ROWS
from ways import Work

# The usual size. Each session has three windows of two panes.
SESSIONS, HISTORY_LINES, PASTE_BYTES, CONFIG_LINES = 5, 3000, 10_000, 100
PREFIX = b"\x02"
COLUMNS = [
    "tmux", "muxctl", "muxd-tmux", "Python", "MCP", "tmux -C", "muxd -C", "tmux keys", "muxd keys",
    "ssh tmux", "-H",
]  # fmt: skip


def all_work(config):
    """`main` is attached, and has a long history in its first window. `sink` reads its input."""
    new, back = "-t main:9", "select-window -t main:0"
    return [
        Work("print a format", "display -p -t main '#{pane_pid}'", "format '#{pane_pid}' main"),
        Work("list sessions", "ls", "list", is_far_too=True),
        Work("list windows", "lsw -a", "windows"),
        Work("list panes", "lsp -a", "panes", ("list", {})),
        Work("list options", "show -g", "get"),
        Work("list bindings", "list-keys", "bindings"),
        Work(
            "new session", "new -d -s extra cat", "new extra -d -- cat",
            ("create", {"name": "extra", "command": "cat"}), after="kill-session -t extra",
        ),
        Work(
            "kill a session", "kill-session -t extra", "kill extra", ("kill", {"target": "extra"}),
            before="new -d -s extra cat",
        ),
        Work(
            "new window", "neww -t main cat", "window main -- cat", keys=PREFIX + b"c",
            after="kill-window -t main:$",
        ),
        Work(
            "split", f"splitw {new} cat", "split main:9 -- cat",
            ("split", {"target": "main:9", "command": "cat"}), PREFIX + b'"',
            before=f"neww {new} cat", after=f"kill-window {new}",
        ),
        Work(
            "switch windows", back, "focus main:0", keys=PREFIX + b"0",
            before="select-window -t main:1",
        ),
        Work("switch panes", "selectp -t main:0.1", "focus main:0.1", keys=PREFIX + b"o",
             before=back, after="selectp -t main:0.0"),
        Work("zoom, which reflows", "resizep -Z -t main:0.0", "zoom main:0.0", keys=PREFIX + b"z",
             before=back, after="resizep -Z -t main:0.0"),
        Work("move a border", "resizep -t main:0.0 -R 5", "resize-pane main:0.0 --right 5",
             keys=PREFIX + b"\x1b[1;3C", before=back, after="resizep -t main:0.0 -L 5"),
        Work("swap panes", "swapp -d -s main:1.0 -t main:1.1", "swap main:1.0 main:1.1"),
        Work("rename a window", "renamew -t main:1 new", "rename main:1 new",
             after="renamew -t main:1 old"),
        Work("set an option", "set -g status-left x", "set status_left x",
             after="set -g status-left '[#S]'"),
        Work("bind a key", "bind y neww", "bind y window", after="unbind y"),
        Work("load a config", f"source {config}"),
        Work("send keys", "send -t sink hello Enter", "send sink hello --enter",
             ("send", {"target": "sink", "text": "hello", "enter": True})),
        Work("paste", "pasteb -b big -t sink", "paste sink -b big"),
        Work("print a buffer", "showb -b big", "buffer big"),
        Work("capture a screen", "capturep -p -t main:0.0", "capture main:0.0",
             ("capture", {"target": "main:0.0"})),
        Work("capture a history", "capturep -p -S - -t main:0.0", "capture main:0.0 --history",
             is_far_too=True),
        Work("the same in colour", "capturep -ep -S - -t main:0.0",
             "capture main:0.0 --history --format ansi"),
        Work("run a job", "run true", "shell -c true"),
        Work("enter copy mode", "copy-mode -t main:0.0", keys=PREFIX + b"[", before=back,
             after="send -t main:0.0 -X cancel"),
        Work("page up", keys=b"\x1b[5~", before=f"{back}; copy-mode -t main:0.0",
             after="send -t main:0.0 -X cancel"),
        Work("search back to the top", "send -t main:0.0 -X search-backward '#0000009'",
             keys=b"?#0000009\r", before=f"{back}; copy-mode -t main:0.0",
             after="send -t main:0.0 -X cancel"),
        Work("copy all", keys=b"g G\r", before=f"{back}; copy-mode -t main:0.0"),
        Work("open the tree", keys=PREFIX + b"w", before=back, after="send -K q"),
        Work("search every pane", muxctl="search '#0000009'",
             mcp=("search", {"pattern": "#0000009"})),
        Work("run in a shell", muxctl="run shell -- true",
             mcp=("run", {"target": "shell", "command": "true"})),
        Work("list the log", muxctl="log", mcp=("log", {})),
        Work("the web's summary", muxctl="summary"),
        Work("the web's lines", muxctl="lines main:0.0"),
    ]  # fmt: skip


class Server:
    """One multiplexer, filled to `scale` times the usual size."""

    def __init__(self, tmux, mux, scale):
        self.tmux = tmux
        lines = workloads.build(workloads.built, HISTORY_LINES * scale).output
        (mux.home / "history").write_bytes(lines.replace(b"\x1b[6n", b""))
        (mux.home / "paste").write_bytes(b"some pasted words\n" * (PASTE_BYTES * scale // 18))
        size = f"-x {COLS} -y {ROWS}"
        script = [
            f"set -g history-limit {HISTORY_LINES * scale * 2}",
            "set -g mode-keys vi",
            f"new -d -s sink {size} 'stty raw -echo; cat >/dev/null'",
            f"new -d -s shell {size}",
            f"loadb -b big {mux.home}/paste",
        ]
        for name in ["main", *(f"spare{n}" for n in range(SESSIONS * scale - 1))]:
            program = f"'cat {mux.home}/history; exec cat'" if name == "main" else "cat"
            script += [f"new -d -s {name} {size} {program}", f"splitw -dh -t {name} cat"]
            script += [f"neww -t {name} cat", f"splitw -dh -t {name} cat"] * 2
        (mux.home / "fill").write_text("\n".join(script))
        self._run = ways.Command(tmux, mux.env, shlex.split)
        self._run(f"-f /dev/null new -d -s first cat ';' source {mux.home}/fill")
        self.control = ways.ControlMode(tmux, mux.env, "first")
        capture = [*tmux, "capturep", "-p", "-t", "main:0.0"]
        wait_for(lambda: workloads.END in mux.spawn(capture, stdout=subprocess.PIPE).stdout.read())
        self.keys = ways.Keys(tmux, mux.env, "main")

    def prepare(self, line):
        if line:
            self._run(line.replace(";", " ';'"))
        self.keys.settle()


def measure(installed, scale, runs, chosen):
    with ExitStack() as stack:
        mux, near = stack.enter_context(Mux()), stack.enter_context(Mux())
        mux.env["PATH"] = f"{installed}:{mux.env['PATH']}"
        far = stack.enter_context(far_host(mux))
        far.reach_from(near)
        (config := mux.home / "config").write_text("".join(_config_lines(CONFIG_LINES * scale)))
        muxctl = str(installed / "muxctl")
        ours = Server([str(installed / "muxd-tmux")], mux, scale)
        theirs = Server([shutil.which("tmux"), "-u", "-S", f"{mux.directory}/tmux"], mux, scale)
        stack.callback(subprocess.run, [*theirs.tmux, "kill-server"])
        by_ssh = [*map(str, far.ssh), "far", shlex.join(theirs.tmux)]
        columns = [
            (theirs, ways.Command(theirs.tmux, mux.env, ways.in_tmux)),
            (ours, ways.Command([muxctl], mux.env, ways.in_muxctl)),
            (ours, ways.Command(ours.tmux, mux.env, ways.in_tmux)),
            (ours, ways.Python(str(mux.socket))),
            (ours, ways.Mcp(muxctl, mux.env)),
            *((server, server.control) for server in (theirs, ours)),
            *((server, server.keys) for server in (theirs, ours)),
            (theirs, ways.Command(by_ssh, near.env, lambda w: w.is_far_too and [w.tmux])),
            (ours, ways.Command([muxctl, "-H", "far"], near.env, _if_far)),
        ]
        python = ways.Command([str(installed / "python"), "-c", "pass"], mux.env, lambda _: ["-"])
        start = statistics.median(python(None) for _ in range(21))
        print(f"\n{scale} times the usual size; `python -c pass` takes {number(start * 1000)} ms\n")
        print_cells(["ms", *COLUMNS])
        print_cells(["---"] * (len(COLUMNS) + 1))
        for work in all_work(config):
            if not chosen or any(word in work.title for word in chosen):
                print_cells([work.title, *_cells(work, columns, runs)])


def _if_far(work):
    return work.is_far_too and ways.in_muxctl(work)


def _cells(work, columns, runs):
    times = [[] for _ in columns]
    for _ in range(runs):
        for (server, way), taken in zip(columns, times, strict=True):
            if way.takes(work):
                server.prepare(work.before)
                taken.append(way(work))
                server.prepare(work.after)
    return [number(statistics.median(each) * 1000) if each else "" for each in times]


def _config_lines(count):
    kinds = [
        "set -g @plugin-option-{0} 'value {0}'",
        "bind -T own{0} x split-window -h -c '#{{pane_current_path}}'",
        "set -g status-right '#[fg=blue]#H {0}'",
        "setw -g window-status-format '#I:#W {0}'",
        "if -F '#{{>=:#{{version}},3}}' 'set -g @checked {0}'",
    ]
    return (kinds[n % len(kinds)].format(n) + "\n" for n in range(count))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows whose titles have one of these")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--installed", type=Path, metavar="BIN", help="default: install one")
    options = parser.parse_args()
    if not shutil.which("tmux"):
        sys.exit("bench: tmux is not installed")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as folder:
        installed = options.installed or install(Path(folder), "mcp")
        for scale in options.scales:
            measure(installed, scale, options.runs, options.words)


if __name__ == "__main__":
    main()
