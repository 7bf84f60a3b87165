"""What a program supplied is never code, wherever a format puts it."""

import os
import random
import subprocess

import pytest
from harness import Puppet, wait_for, wait_until_equal
from harness.desk import CANCEL, expect_gone, press

from muxd.formats.inert import inert
from muxd.formats.shell import shell_line

pytestmark = pytest.mark.any_server

HOSTILE = ["#(touch x)", "#[fg=red]a", "$(touch x)", "; kill", "`touch x`'\"\\ #{pid}%Y, --help"]
SOURCES = {
    "title": "#{pane_title}",
    "name": "#{window_name}",
    "directory": "#{b:pane_current_path}",
}


@pytest.fixture(params=HOSTILE, ids=range(len(HOSTILE)))
def text(request, mux):
    yield request.param
    assert not list(mux.home.rglob("x"))


@pytest.fixture
def pane(mux, client, text):
    """Its title, its window's name and its directory are all the text."""
    (mux.home / text).mkdir()
    puppet = Puppet(mux)
    pane = client.new("main", puppet.argv, cwd=mux.home / text).pane
    pane.window.rename(text)
    puppet.print(f"\x1b]2;{text}\a")
    wait_until_equal(lambda: pane.info()["title"], text)
    return pane


def test_it_shows_as_it_is(mux, client, pane, text):
    every = "|".join(SOURCES.values())
    client.set("@stored", every)
    for name, value in {
        "status": "on",
        "status_left": f"{every}|#{{T:#{{E:@stored}}}}|",
        "status_right": "",
        "pane_border_status": "top",
        "pane_border_format": f"{every}|#(printf %%s #T)|",
        "terminal_title": "<#T>",
    }.items():
        client.set(name, value)
    terminal = mux.attach(cols=300)
    wait_for(lambda: terminal.lines[-1].startswith(f"{text}|" * 6 + f"0:{text[:23]}"), "the status")
    wait_for(lambda: f"{text}|" * 4 in terminal.lines[0], "the border")
    assert terminal.screen.title == f"<{text}>"
    press(terminal, "w")
    wait_for(lambda: terminal.lines[1].count(text) == 2, "the chooser")
    terminal.type(CANCEL)
    expect_gone(terminal, "filter")
    client.menu((every, "", "zoom"))
    terminal.expect("│ " + "|".join([text] * 3))
    assert all(cell.fg != "red" for row in terminal.screen.cells() for cell in row)


def test_it_stays_one_word_in_jobs_hooks_and_bindings(mux, client, pane, text):
    for variable in SOURCES.values():
        quoted = f"#{{q:{variable}}}"
        places = f"""{variable} "{variable}" '{variable}' {quoted} "$(printf %%s {variable})" """
        assert pane.format(f"#(printf '<%%s>' {places})") == f"<{text}>" * 5

    title = SOURCES["title"]
    commands = [
        f"""shell -- sh -c 'printf "<%s>" "$1" >> ~/out' sh {title}""",
        f"""shell -- sh -c 'printf "<%s>" {title} "{title}" >> ~/out'""",
        f"""shell -c 'printf "<%s>" {title} >> ~/out'""",
        f"""shell -- bash -c -e -- 'printf "<%s>" {title} >> ~/out'""",
        f"""shell -c 'bash -lc "printf \\"<%s>\\" {title} >> ~/out"'""",
        f"set @kept {title}",
        """shell -c 'printf "<%s>" #{E:@kept} >> ~/out'""",
    ]
    condition = f"""test {title} = "#W" """
    client.hook("window_renamed", *commands, shell_condition=condition)
    pane.window.rename(text)
    wait_until_equal(lambda: mux.written("out"), f"<{text}>" * 7)
    client.bind("t", *commands, f"confirm -- format {title}", shell_condition=condition)
    terminal = mux.attach()
    press(terminal, "t")
    terminal.expect("(y/n)")
    terminal.type("y")
    wait_until_equal(lambda: terminal.lines[-1], text)
    assert mux.written("out") == f"<{text}>" * 14
    client.bind("s", f"""set shell "sh -c 'printf %s {title} > ~/shown; cat'" """, "window")
    press(terminal, "s")
    wait_until_equal(lambda: mux.written("shown"), text)
    assert (pane.get("@kept"), pane.format("#{E:@kept}")) == (text, text)


def test_an_empty_variable_is_still_a_word(client):
    pane = client.new("main", ["cat"]).pane
    assert pane.format("#(printf '<%%s>' #T #{b:pane_title} #{@none} #{?@none,x} b)") == "<><><b>"


@pytest.mark.parametrize("shell", ["dash", "bash", "zsh"])
def test_any_text_reaches_a_shell_whole(shell, tmp_path):
    rng, pieces = random.Random(shell), [*"'\"\\`$;&|<>()[]{}*?!#~= \n\t%", "$(", "touch x", "é"]
    places = ["{}", '"{}"', "'{}'", '"$(printf %s. {})"', '"`printf %s. {}`"', """\\"'a'"{}"\\'"""]
    wrappers = ["{}", "{}", "{}", "{}.", "{}.", "\"a{}'"]
    places += ["''\"$(sh -c 'printf %s. \"{}\"')\"", '"$(sh -ec "printf %s. \'{}\'")"']
    wrappers += ["{}.", "{}."]
    lines, expected = [], ""
    for _ in range(200):
        text, at = "".join(rng.choices(pieces, k=rng.randint(1, 8))), rng.randrange(len(places))
        lines.append(shell_line(f"printf '<%s>' {places[at].format(inert(text))}"))
        expected += f"<{wrappers[at].format(text)}>"
    done = subprocess.run([shell, "-c", "\n".join(lines)], capture_output=True, cwd=tmp_path)
    assert (os.fsdecode(done.stdout), done.stderr, os.listdir(tmp_path)) == (expected, b"", [])


def test_a_directory_that_is_not_utf8_is_drawn(mux, client):
    directory = mux.home / os.fsdecode(b"caf\xe9")
    directory.mkdir()
    client.new("main", ["cat"], cwd=directory)
    client.set("status", "on")
    client.set("status_left", "<#{b:pane_current_path}>")
    mux.attach().expect("<caf\N{REPLACEMENT CHARACTER}>")
