"""Runs the main job with an installed muxd, away from the checkout: `check_install.py BIN`."""

import json
import subprocess
import sys
from pathlib import Path

from harness import PROMPT, Mux, wait_for
from harness.shells import write_rc


def check(directory: Path) -> None:
    program = directory / "muxctl"
    for page in ("muxctl.1", "muxd.1"):
        assert (program.resolve().parents[1] / "share/man/man1" / page).is_file(), f"no {page}"

    with Mux() as mux:

        def muxctl(*words):
            options = {"env": mux.environment(), "cwd": mux.home, "text": True, "timeout": 60}
            return subprocess.check_output([program, *words], **options)

        assert subprocess.check_output([directory / "muxd", "--version"]).startswith(b"muxd ")
        assert muxctl("new", "job", "-d") == "job\n"
        assert muxctl("run", "job", "-c", "kept=42; echo $((6 * 7))") == "42\n"
        terminal = mux.terminal(program, "attach", "job")
        terminal.expect(PROMPT)
        terminal.enter("echo before $kept")
        terminal.expect_line("before 42")
        run = {"env": mux.environment(), "text": True}
        asked = [directory / "muxd-tmux", "run", "tmux display -p '#{session_windows} in ##S'"]
        assert subprocess.check_output(asked, **run) == "1 in job\n"
        server = json.loads(muxctl("status", "--json"))["pid"]
        muxctl("upgrade")
        assert json.loads(muxctl("status", "--json"))["pid"] != server
        terminal.enter("echo after $kept")
        terminal.expect_line("after 42")
        terminal.type("\x02d")
        assert terminal.wait() == 0
        without_extra = subprocess.run([program, "mcp"], capture_output=True, input="", **run)
        assert (without_extra.returncode, "muxd[mcp]" in without_extra.stderr) == (1, True)
        without_extra = subprocess.run([program, "web"], capture_output=True, **run)
        assert (without_extra.returncode, "muxd[web]" in without_extra.stderr) == (1, True)
        assert any(directory.parent.glob("lib/*/site-packages/muxctl/web/static/index.html"))
        # The shells' scripts are data files, and one of them has a name that starts with a dot.
        write_rc(mux, "zsh")
        muxctl("new", "logged", "-d", "--", "zsh")
        muxctl("wait", "logged", "--text", PROMPT)
        muxctl("send", "logged", "false", "--enter")
        wait_for(lambda: json.loads(muxctl("log", "logged", "--failed", "--json")), "its status")
        muxctl("shutdown")
        wait_for(lambda: not mux.socket.exists(), "the socket to go")
        assert "Traceback" not in mux.log
    print(f"{program} does the main job")


if __name__ == "__main__":
    check(Path(sys.argv[1]).absolute())
