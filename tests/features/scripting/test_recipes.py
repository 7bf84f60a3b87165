"""The recipes in docs/scripting.md work as they are printed."""

import re
import subprocess
import sys

from harness import ROOT
from harness.mux import PROMPT
from harness.waiting import TIMEOUT

PAGE = (ROOT / "docs/scripting.md").read_text(encoding="utf-8")


def blocks(heading):
    section = re.split(r"\n##+ ", PAGE.partition(f"\n### {heading}\n")[2])[0]
    return re.findall(r"^```\w+\n(.*?)^```", section, re.DOTALL | re.MULTILINE)


def output_of(mux, *argv):
    process = mux.spawn(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    output, errors = process.communicate(timeout=TIMEOUT)
    assert (process.returncode, errors) == (0, "")
    return output


def test_start_a_dev_server(mux):
    (script,) = blocks("Start a dev server and wait for it")
    assert output_of(mux, "sh", "-ec", script) == "web\n200\n"
    assert mux.json("list") == []


def test_test_a_full_screen_program(mux):
    (script,) = blocks("Test a full-screen program")
    assert output_of(mux, sys.executable, "-c", script) == "first line\nsecond line\n"
    assert not mux.socket.exists()


def test_work_while_a_person_watches(mux):
    person, script = blocks("Let a script work while a person watches")
    terminal = mux.terminal("sh", "-c", person)
    terminal.expect(PROMPT)
    output = output_of(mux, "sh", "-ec", script)
    assert output == "'costs $5!'\nanswer: 42\nfailed with 1\n"
    assert (mux.home / "build/costs $5!").exists()
    terminal.expect(f"{PROMPT} touch 'costs $5!'")
    terminal.expect("answer: 42")
    terminal.expect(f"{PROMPT} test -e missing")


def test_wait_after_a_mark(mux):
    (script,) = blocks("Marks")
    mux.new("repl", sys.executable, "-q")
    mux.expect("repl", ">>>")
    assert output_of(mux, "sh", "-ec", script) == ""
    assert "42" in mux.capture("repl").splitlines()
