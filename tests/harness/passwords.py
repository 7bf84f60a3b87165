"""Types passwords at many kinds of prompt over a slow link, and finds any that muxctl showed."""

import shlex
import subprocess
import sys
import time
from contextlib import nullcontext
from typing import NamedTuple

from harness.far import attach
from harness.mux import MUXCTL, PROMPT
from harness.shells import write_rc
from harness.waiting import wait_for

# Nothing else that is printed has these letters.
LETTERS = [chr(code) for code in range(0x430, 0x450)]
_STARS = """
import os, sys, termios, tty
before = termios.tcgetattr(0)
tty.setraw(0)
if sys.argv[1:]:
    os.write(1, b"\\033[?2004h")
for prompt, mask in ((b"> ", None), (b"\\r\\n> ", b"*")):
    os.write(1, prompt)
    while (key := os.read(0, 1)) not in b"\\r\\n":
        os.write(1, mask or key)
os.write(1, b"\\033[?2004l\\r\\n")
termios.tcsetattr(0, termios.TCSADRAIN, before)
"""


class Prompt(NamedTuple):
    """A line for bash, the keys that come before the password, and those that follow it."""

    line: str
    before: str = ""
    after: str = "\r"
    # The key that runs the line.
    enter: str = "\r"


def prompts(mux):
    stars, python = shlex.join(mux.python(_STARS)), f"{sys.executable} -S -c"
    secret = "call inputsecret('Key: ')"
    return {
        "read -s": Prompt("read -sp Password:"),
        "after a name": Prompt("read -p '> '; read -sp '> '", "alice\r"),
        "after a pause": Prompt("sleep 0.4; read -sp Password:"),
        "after progress": Prompt("printf 'Wait... '; sleep 0.4; read -sp Password:"),
        "after one key": Prompt("read -n1 -p Sure?; sleep 0.1; read -sp Password:", "y"),
        "getpass": Prompt(f"{python} 'import getpass as g; input(); g.getpass()'", "alice\r"),
        "stars": Prompt(stars, "alice\r**"),
        "stars in an editor": Prompt(f"{stars} brackets", "alice\r**"),
        "fish": Prompt("fish -Nc 'read a; read -s b'", "alice\r"),
        "completion": Prompt("asks for", after="\n", enter="\t"),
        "stty": Prompt("stty -echo", after="\x15stty echo\r"),
        "vim's terminal": Prompt(
            "vim -nu NONE -i NONE -c 'term ++curwin ++close bash -c \"sleep .6; read -s\"'",
            after="\r\x17:qa!\r",
        ),
        "vim": Prompt(
            f'vim -n -u NONE -N -i NONE -c "imap <F2> <C-o>:{secret}<CR>"', "iab\x1bOQ", "\r\x1bZQ"
        ),
    }


class Typist:
    """A user at a far bash. With `nested`, that runs ssh to yet another bash."""

    def __init__(self, mux, far, near, chance, nested=(), is_split=False):
        self._mux, self._far, self._chance = mux, far, chance
        write_rc(mux, "bash", "asks() { read -sp Password:; }; complete -F asks asks")
        mux.new("main", *nested, "bash")
        self._output = mux.directory / "output"
        with self._output.open("wb") as file:
            mux.spawn([MUXCTL, "tail", "-f", "main:0.0"], stdout=file, stderr=subprocess.DEVNULL)
        if is_split:
            mux.run("split", "main", "--down", "-d", "--", "cat")
        self.terminal = attach(near, mux, "main")
        self.terminal.expect(PROMPT)
        self._count = 0
        self._finish()

    def type(self, keys, gap):
        for key in keys.replace("\x1bOQ", "\0"):
            self.terminal.type(key.replace("\0", "\x1bOQ"))
            time.sleep(self._chance.uniform(0, 2 * gap))

    def shown_of_password(self, prompt, pause, gap, is_cut=False):
        """Its letters that reached the terminal, though nothing in the pane had printed them.

        The password starts `pause` seconds after what comes before it.
        """
        terminal, password = self.terminal, "".join(self._chance.sample(LETTERS, 10))
        shown_from, printed_from = len(terminal.raw), self._output.stat().st_size
        terminal.type(prompt.line[:-3])
        self.type(prompt.line[-3:] + prompt.enter, gap)
        if prompt.before:
            time.sleep(pause)
            self.type(prompt.before, gap)
        time.sleep(pause)
        network = self._far.network
        with network.stalled() if is_cut else nullcontext():
            self.type(password[:6], gap)
            with network.cut() if is_cut else nullcontext():
                self.type(password[6:], gap)
        self._finish(prompt.after)
        shown, printed = terminal.raw[shown_from:], self._output.read_bytes()[printed_from:]
        return {
            each for each in password if each.encode() in shown and each.encode() not in printed
        }

    def _finish(self, keys=""):
        """Some prompts discard what was typed ahead, so this repeats until bash is back."""
        self._count += 1
        word, next_try = f"end{self._count}.", 0

        def is_back():
            nonlocal next_try
            if time.monotonic() > next_try:
                next_try = time.monotonic() + 1.5
                self.terminal.type(f"{keys}\x15clear; echo end$(({self._count})).\r")
            return word.encode() in self._output.read_bytes()

        wait_for(is_back, word)
        self.terminal.expect(f"{word}\n{PROMPT}" if "│" not in self.terminal.text else word)
