"""Four real shells without their users' settings, and a short way to run a line in one."""

from harness import PROMPT

SHELLS = {
    "bash": ["bash", "--norc"],
    "zsh": ["zsh", "-f"],
    "dash": ["dash"],
    "fish": ["fish", "--no-config", "-C", f"function fish_prompt; printf '{PROMPT} '; end"],
}


def run(shell, command):
    done = shell.run(command, timeout=20)
    return done.status, done.output
