"""A server's options, hooks and bindings, in a form that two servers can agree on."""

import difflib
import re
from contextlib import suppress
from pathlib import Path

from harness import wait_for

QUERIES = (
    "show-options -s",
    "show-options -g",
    "show-options -gw",
    "show-hooks -g",
    "show-hooks -gw",
    "list-keys",
)
_SHELLS = {"sh", "dash", "bash"}


def listing(sandbox):
    """Every line of every query, each after the query that gave it."""
    socket = sandbox.ask("display-message", "-p", "#{socket_path}").stdout.strip()
    lines = []
    for query in QUERIES:
        answer = sandbox.ask(*query.split())
        text = answer.stdout + answer.stderr
        if answer.status:
            text += f"status {answer.status}\n"
        text = text.replace(socket, "SOCKET") if socket else text
        # A server may put a link of its own on the PATH, somewhere in the sandbox.
        link = rf"{re.escape(str(sandbox.directory))}/(?!home/)[\w./-]*/tmux(?![\w./-])"
        text = re.sub(link, "TMUX", text).replace(str(sandbox.program.resolve()), "TMUX")
        text = text.replace(str(sandbox.home), "HOME")
        lines += [f"{query}: {' '.join(line.split())}" for line in text.splitlines()]
    return lines


def differences(wanted, found):
    """The lines that only tmux has, after `-`, and those that only the subject has, after `+`."""
    changes = list(difflib.unified_diff(wanted, found, n=0, lineterm=""))
    return [f"{line[0]} {line[1:]}" for line in changes[2:] if not line.startswith("@@")]


def wait_for_jobs(sandbox):
    """Waits for what a config started in the background. No pane may be running a shell."""

    def is_shell(pid):
        with suppress(OSError):
            return Path(f"/proc/{pid}/comm").read_text().strip() in _SHELLS
        return False

    wait_for(lambda: not any(map(is_shell, sandbox.processes())), "the config's jobs to end")
