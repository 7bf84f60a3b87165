"""A feature is loaded when it is first needed, from the code that the server was started with."""

import ast
import dataclasses
import re
import shutil

from harness import ROOT, Puppet, wait_for
from harness.graphics import terminal_options
from harness.killing import crash
from harness.pictures import as_sixel, quarters

from muxd.model.objects import Client, Session, Window, WindowLink
from muxd.model.registry import Registry

REPORTS_IMPORTS = """
import sys
if sys.orig_argv[-1] == "muxd.server":
    def note(event, args):
        if event == "import":
            print(args[0], file=open({path!r}, "a"))
    sys.addaudithook(note)
"""
LAZY = ["channels", "consoles", "events", "hooks", "pipes", "recording", "scripting", "tmux"]


def in_server(mux, source):
    (folder := mux.directory / "site").mkdir()
    (folder / "sitecustomize.py").write_text(source)
    mux.env["PYTHONPATH"] = str(folder)


def test_a_feature_is_loaded_by_its_command_its_option_or_its_state(mux):
    def loaded():
        names = re.findall(r"muxd\.(?:features|frontends)\.(\w+)", mux.written("imports"))
        return set(names).intersection(LAZY)

    in_server(mux, REPORTS_IMPORTS.format(path=str(mux.home / "imports")))
    mux.new("main", "cat")
    mux.run("split", "--", "cat")
    assert not loaded()
    mux.run("record", "main", "cast")
    assert loaded() == {"recording"}
    mux.run("hook", "bell", "message rang")
    assert loaded() == {"recording", "hooks"}
    (mux.home / "imports").unlink()
    crash(mux)
    assert loaded() == {"recording", "hooks"}
    mux.run("set", "tmux", "on")
    assert "tmux" in loaded()


def test_nothing_is_imported_for_images_until_there_is_one(mux):
    def loaded():
        return re.findall(
            r"\b(?:images|placements|placed_image|pybase64)\b", mux.written("imports")
        )

    in_server(mux, REPORTS_IMPORTS.format(path=str(mux.home / "imports")))
    program = Puppet(mux).start()
    mux.run("split", "-d", "--", "cat")
    terminal = mux.attach("main", **terminal_options("sixel"))
    program.print("\x1b[c\x1b[16t\x1b[2Jtext")
    terminal.expect("text")
    terminal.type("\x02[")
    terminal.expect("[0/")
    terminal.resize(70, 20)
    crash(mux)
    assert not loaded()
    program.print(as_sixel(quarters(8, 8)))
    wait_for(loaded, "the code for images")
    assert "PIL" not in mux.written("imports")


def test_a_feature_still_loads_after_its_files_have_been_replaced(mux):
    copy = mux.directory / "installed"
    shutil.copytree(ROOT / "muxd", copy / "muxd", ignore=shutil.ignore_patterns("__pycache__"))
    says_so = """
import sys
if sys.orig_argv[-1] == "muxd.server":
    def note(event, args):
        if event == "open" and str(args[0]).endswith("muxproto/commands/manual.py"):
            open({path!r}, "w").write("read")
    sys.addaudithook(note)
"""
    in_server(mux, says_so.format(path=str(mux.home / "kept")))
    mux.env["PYTHONPATH"] += f":{copy}"
    mux.new("main", "cat")
    wait_for(lambda: mux.written("kept"), "the server to keep its code")
    shutil.rmtree(copy / "muxd/features/scripting")
    (copy / "muxd/frontends/tmux/runner.py").write_text("raise SystemError('another release')")
    mux.run("send", "main", "hello")
    assert mux.run("tmux", "--", "display", "-p", "#S").stdout == "main\n"


def test_no_front_end_assigns_a_field_of_the_model():
    kinds = (Session, Window, WindowLink, Client)
    fields = {each.name for kind in kinds for each in dataclasses.fields(kind)}
    fields |= Registry.__annotations__.keys()
    for path in (ROOT / "muxd/frontends").rglob("*.py"):
        assigned = [
            f"{path.name}:{node.lineno}"
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Store)
            and node.attr in fields
            and ast.unparse(node.value) != "self"
        ]
        assert not assigned
