"""The man pages and the command reference follow the command table."""

import os
import runpy
import subprocess

import pytest
from harness import ROOT

from muxd.keeper.options import MUXD
from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.manual import written_args

DOCS = ROOT / "docs"


def test_the_committed_pages_are_current():
    for name, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, f"{name}: run make docs"


@pytest.mark.parametrize(("page", "commands"), [("muxctl", COMMANDS.values()), ("muxd", [MUXD])])
def test_man_shows_every_command_without_a_warning(page, commands):
    shown = subprocess.run(
        ["man", "--warnings=w", "--local-file", DOCS / f"man/{page}.1"],
        env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "MANWIDTH": "80"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (shown.returncode, shown.stderr) == (0, "")
    text = " ".join(shown.stdout.split())
    for command in commands:
        helps = [arg.help for arg in written_args(command)]
        for phrase in [command.summary, *command.examples, *helps]:
            assert phrase.replace("…", "...") in text
