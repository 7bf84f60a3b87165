"""What a client has open outlasts the server, so that no program gets the keys meant for it."""

import pytest
from harness import Puppet, wait_for, wait_until_equal
from harness.killing import crash

CHANGES = pytest.mark.parametrize(
    "change", [lambda mux: mux.run("upgrade"), crash], ids=["upgrade", "crash"]
)


def window_name(mux):
    return mux.json("windows")[0]["name"]


@CHANGES
def test_prompts_menus_lists_and_tables(mux, change):
    mux.configure("""
        [bindings]
        m = "menu -- one '' 'rename {window} one' two '' 'rename {window} two'"
        t = "table own"
        [tables.own]
        r = "rename {window} tabled"
    """)
    puppet = Puppet(mux).start()
    terminal = mux.attach("main")
    for keys, shown, rest, name in [
        ("\x02,\x15re", "name: re", "boot\r", "reboot"),
        ("\x02:rename main:0 ty", "main:0 ty", "ped\r", "typed"),
        ("\x02mj", "two", "\r", "two"),
        ("\x02w\x12\x15lis", "new name: lis", "ted\r\x03", "listed"),
    ]:
        terminal.type(keys)
        terminal.expect(shown)
        change(mux)
        terminal.type(rest)
        wait_until_equal(lambda: window_name(mux), name)
    terminal.type("\x02t")
    wait_until_equal(lambda: mux.read("format", "#{client_key_table}", "main"), "own\n")
    change(mux)
    terminal.type("r\x02?bind")
    terminal.expect("> bind")
    change(mux)
    terminal.type("ing")
    terminal.expect("> binding")
    terminal.type("\x03end")
    puppet.expect(b"end")
    assert window_name(mux) == "tabled"


@CHANGES
def test_tmuxs_prompts_keep_their_earlier_answers(mux, client, change):
    puppet = Puppet(mux).start()
    client.tmux("bind", "q", "command-prompt", "-p", "a:,b:", "rename-window '%1-%2'")
    terminal = mux.attach("main")
    terminal.type("\x02qfirst\rsec")
    terminal.expect("b: sec")
    change(mux)
    terminal.type("ond\rend")
    puppet.expect(b"end")
    assert window_name(mux) == "first-second"


@CHANGES
def test_copy_mode_keeps_its_place_and_its_selection(mux, change):
    mux.configure('copy_keys = "vi"')
    puppet = Puppet(mux).start()
    puppet.print("".join(f"line {n}\r\n" for n in range(200)))
    terminal = mux.attach("main")
    terminal.expect("line 199")
    terminal.type("\x02[?line 50\rVj")
    wait_for(lambda: terminal.lines[terminal.cursor[1]].startswith("line 51"), "the move")
    puppet.print("more\r\n" * 30 + "done")
    mux.expect("main", "done")
    change(mux)
    terminal.type("jyend")
    puppet.expect(b"end")
    assert mux.run("buffer").stdout == "line 50\nline 51\nline 52\n"


def test_a_dialog_that_cannot_come_back_still_takes_its_keys(mux):
    puppet = Puppet(mux).start()
    mux.run("buffer", "--set", "text")
    terminal = mux.attach("main")
    mux.run("choose", "buffers")
    terminal.expect("filter")
    mux.run("buffer", "--delete")
    crash(mux)
    terminal.expect("press Escape")
    terminal.type("reboot\rend")
    puppet.expect(b"end")
