"""Reading and writing workspace files, with no server."""

import os
import random
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from harness import ROOT

from muxd.features.workspaces.plans import commands, reader, writer
from muxd.features.workspaces.plans.dormant import set_aside
from muxd.features.workspaces.plans.lingering import with_lingering
from muxd.features.workspaces.plans.plan import After, PanePlan, SessionPlan, WindowPlan
from muxd.model import cells, layout
from muxproto.files import saves
from muxproto.files.reading import MAX_WORKSPACE, read_workspace
from muxproto.wire.errors import MuxError

SIZE = (100, 40)
PAGE = (ROOT / "docs/workspaces.md").read_text()
EXAMPLES = re.findall(r"```toml\n(name.*?|\[\[sessions.*?)```", PAGE, re.DOTALL)
HEAD = 'name = "s"\n[[windows]]\n'


def read(text):
    content = text if isinstance(text, bytes) else text.encode()
    return reader.read_text(content, b"/project/muxd.toml", SIZE)


def sizes(window):
    return [rect.size for rect in layout.arrange(window.tree, window.size)[0].values()]


def test_the_manuals_examples_are_read_and_the_first_has_ten_lines():
    assert len(EXAMPLES) >= 3
    assert all(map(read, EXAMPLES))
    assert len(EXAMPLES[0].splitlines()) == 10


def test_directories_and_variables_are_inherited_from_the_files_own_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    (session,) = read("""
        name = "s"
        directory = "src"
        environment = { A = 1 }
        [[windows]]
        directory = "web"
        environment = { B = "window", C = "window" }
        panes = ["", { directory = "../..", environment = { C = false } }, { directory = "~/x" }]
    """)
    panes = list(session.panes.values())
    assert [pane.directory for pane in panes] == [b"/project/src/web", b"/project", b"/home/me/x"]
    assert session.environment == {b"A": b"1"}
    assert panes[1].environment == {b"B": b"window", b"C": None}


def test_parts_without_a_size_share_the_rest():
    (session,) = read(
        HEAD + 'columns = [{ size = 19 }, "", { size = "40%", rows = ["", { size = 5 }] }]'
    )
    assert sizes(session.windows[0]) == [(19, 40), (40, 40), (39, 34), (39, 5)]


def test_a_file_as_people_save_it_reads_like_a_clean_one():
    clean = (
        HEAD
        + """layout = "main-vertical"
        options = { remain_on_exit = "on" }
        panes = ["Make", { command = "b", after = { pane = "Make", text = "Ok" } }]"""
    )
    words = r"name|windows|layout|main-vertical|options|remain_on_exit|panes?|command|after|text"
    saved = re.sub(words, lambda found: found[0].upper(), clean).replace("\n", "\r\n")
    assert read(b"\xef\xbb\xbf" + saved.encode()) == read(clean)
    assert read(clean)[0].panes[2].after == After("Make", "Ok")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the session has no name"),
        ('nmae = "s"', "unknown key 'nmae': did you mean 'name'?"),
        ('name = "s"\nroot = "x"', "did you mean 'directory'?"),
        ('name = "a:b"', "name: bad name 'a:b'"),
        ('version = 2\nname = "s"', "version: this muxd reads files up to version 1"),
        ('name = "s"\n[windows]\nname = "w"', "windows: bad value"),
        (HEAD + 'layout = "tilde"', "window 1: layout: bad value 'tilde': did you mean 'tiled'?"),
        (
            HEAD + 'panes = ["", { comand = "x" }]',
            "window 1: pane 2: unknown key 'comand': did you",
        ),
        (HEAD + 'command = "x"', "unknown key 'command': it belongs under another heading"),
        (HEAD + 'Name = "a"\nname = "b"', "'Name' and 'name' are the same"),
        (HEAD + 'panes = ["a\\nb"]', "pane 1: command: bad value 'a\\x0ab': use one line"),
        (HEAD + "panes = [3]", "command: bad value '3'"),
        (HEAD + "panes = [{ size = 3 }]", "'size' does not go with a named layout"),
        (HEAD + 'layout = "tiled"\nrows = [""]', "'layout' and 'rows' do not go together"),
        (HEAD + 'rows = [{ size = "60%" }, { size = "50%" }]', "add up to over 100%"),
        (HEAD + 'rows = [{ columns = [{ size = "x" }] }]', "row 1: column 1: size: bad size 'x'"),
        (HEAD + 'rows = [{ command = "a", columns = [""] }]', "'command' is for a pane"),
        (HEAD + "rows = [{ zoom = true }, { zoom = true }]", "an earlier pane"),
        (HEAD + "index = 1\n[[windows]]\nindex = 1", "two windows have the index '1'"),
        (HEAD + "options = { remain_on_exti = true }", "did you mean 'remain_on_exit'?"),
        (HEAD + "options = { prefix = 'C-a' }", "an option of the session, not of a window"),
        (HEAD + 'panes = [{ command = "a", after = "b" }]', "after: bad value 'b': use { pane"),
        (
            HEAD + 'panes = ["server", { command = "a", after = { pane = "srever", text = "x" } }]',
            "no pane 'srever': did you mean 'server'?",
        ),
        (
            HEAD + 'panes = [{ command = "a", after = { pane = "b", text = "x" } },\n'
            '{ command = "b", after = { pane = "a", text = "x" } }]',
            "would wait for itself",
        ),
        ('[[sessions]]\nname = "a"\n[[sessions]]\nname = "a"', "two sessions have the name 'a'"),
        ('[[sessions]]\nname = "a"\n[[windows]]', "'windows' belongs to one session"),
        (b'name = "\xe9"', "line 1 is not UTF-8"),
        ("name: s", "not valid TOML"),
        pytest.param("#" * (MAX_WORKSPACE + 1), "too large: at most 256 KiB", id="size"),
        pytest.param(HEAD + "panes = [" + '"",' * 501 + "]", "at most 500", id="panes"),
        pytest.param(HEAD + "rows = [{ " * 17 + "}]" * 17, "at most 16 levels", id="splits"),
        pytest.param("a = " + "[" * 99_999, "nested too deeply", id="brackets"),
        pytest.param("a." * 99_999 + "a = 1", "nested too deeply", id="dots"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(MuxError, match=re.escape(message)):
        read(text)


def random_window(chance, count, index=0):
    first, size = index * 100, (chance.randrange(40, 300), chance.randrange(40, 100))
    tree = first
    for new in range(first + 1, first + count):
        tree = cells.split(
            tree, size, chance.randrange(first, new), new, chance.randrange(2), False, None
        )
        divider = chance.choice(layout.arrange(tree, size)[1])
        tree = cells.with_divider_moved(tree, size, divider, chance.randrange(-9, 9))
    words = [b"a b", b"\xff", b"~", b"'\"\\", b"\n", "é漢".encode()]
    panes = {
        key: PanePlan(
            b"/"
            + chance.choice([b"project", b"project/~", b"other"])
            + b"/"
            + chance.choice(words),
            chance.choice(["", "make 'x'", (b"vim", *chance.sample(words, 2))]),
            options=chance.choice([{}, {"@x": 'y"\x1b'}, {"remain_on_exit": "on"}]),
        )
        for key in layout.leaves(tree)
    }
    focus, tree = chance.choice(list(panes)), cells.measured(tree, size).node()
    zoomed = chance.choice([None, focus])
    return WindowPlan(size, tree, panes, focus, zoomed, index=index, id=f"@{index}")


@pytest.mark.parametrize("seed", range(40))
def test_what_is_written_is_read_back(seed):
    chance = random.Random(seed)
    windows = tuple(random_window(chance, chance.randrange(1, 9), at) for at in range(3))
    options = {
        "accent": "colour1",
        "status_format": ("a", "b"),
        "lock_after_time": 5,
        "mouse": False,
    }
    plan = SessionPlan("s", b"/project", windows, options=options, id=7)
    (table,) = tomllib.loads(writer.save([plan], {}).decode())["sessions"]
    assert reader.read_saved(table) == plan

    (again,) = read(writer.workspace_file(plan, b"/project"))
    assert again.options == options
    assert list(map(sizes, again.windows)) == list(map(sizes, windows))
    assert [replace(pane, name="") for pane in again.panes.values()] == list(plan.panes.values())


@pytest.mark.parametrize("seed", range(40))
def test_panes_that_die_in_any_order_keep_their_places(seed):
    chance = random.Random(seed)
    windows = [random_window(chance, chance.randrange(1, 6), at) for at in range(3)]
    saved = whole = SessionPlan("s", b"/", tuple(windows))
    dead = set()
    for key in chance.sample(list(whole.panes), len(whole.panes)):
        dead.add(key)
        alive = []
        for window in windows:
            if panes := {k: pane for k, pane in window.panes.items() if k != key}:
                tree = (
                    cells.without(window.tree, window.size, key)
                    if key in window.panes
                    else window.tree
                )
                focus = window.focus if window.focus in panes else min(panes)
                zoomed = None if key in window.panes else window.zoomed
                moved = {"focus": focus, "zoomed": zoomed, "index": len(alive)}  # renumbered
                alive.append(replace(window, tree=tree, panes=panes, **moved))
        now = replace(whole, windows=tuple(windows := alive)) if alive else None
        assert (saved := with_lingering(now, saved, dead)) == whole


def test_a_save_of_version_1_opens_whole():
    """A server wrote this file. It must never be written again, since users have ones like it."""
    (table,) = saves.sessions_in(saves.read(Path(__file__).with_name("version-1.save")), "later")
    session = reader.read_saved(table)
    assert (session.name, session.options) == ("shop", {"accent": "colour3"})
    code, logs = session.windows
    assert sizes(code) == [(84, 40), (35, 20), (35, 19)]
    assert (code.name, code.focus, logs.index, logs.is_current, logs.zoomed) == (
        "code",
        2,
        4,
        True,
        4,
    )
    assert [(pane.directory, pane.command) for pane in session.panes.values()] == [
        (b"/usr", "sleep 600 | cat"),
        (b"/usr/lib", ""),
        (b"/etc", ""),
        (b"/usr", (b"tail", b"-f", b"/dev/null")),
        (b"/usr", ""),
    ]


def test_a_name_that_is_taken_after_every_boot_keeps_the_newest_and_the_largest():
    chance, dormant = random.Random(1), {}
    for count in (2, 5, 1, 3):
        dormant["s"] = SessionPlan("s", b"/", (random_window(chance, count),))
        set_aside(dormant, "s", {"s"})
    assert {name: len(plan.panes) for name, plan in dormant.items()} == {"s~old": 3, "s~older": 5}


@pytest.mark.parametrize(
    ("command", "is_listed"),
    [
        ("vim 'a b'", True),
        ((b"/usr/bin/vim", b"x"), True),
        ((b"/bin/sh", b"-c", b"tail -f log"), True),
        ("tail -n 3 log", False),
        ("vimdiff a", False),
        ("vim x; rm y", False),
        ("vim $(rm y)", False),
        ("tail -f log | sh", False),
        ((b"sh", b"-c", b"vim x && rm y"), False),
        ("", False),
    ],
)
def test_restore_commands_go_by_first_words_and_never_match_a_compound_line(command, is_listed):
    assert commands.is_listed(command, ["vim", "tail -f", " "]) is is_listed


def test_a_job_with_a_control_character_is_never_a_line_to_type():
    assert commands.of_job([[b"echo", b"a\rrm x"]]) == (b"echo", b"a\rrm x")
    assert commands.of_job([[b"echo", b"\x03"], [b"cat"]]) == ""
    assert commands.of_job([[b"npm run dev", b"", b""]]) == "npm run dev"


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(MuxError, match="not a regular file"):
        read_workspace(bytes(pipe))
