"""`run` acts as a typed line would, whatever the shell's options, and leaves no trace in it."""

import pytest
from harness import PROMPT
from shells import run


@pytest.mark.parametrize("kind", ["bash", "zsh", "dash"])
def test_set_e_ends_the_shell_only_where_it_would_if_typed(shell):
    assert run(shell, "set -e") == (0, "")
    for line in ("test -e nope && echo found", "! true", "false && true # a comment"):
        assert run(shell, line) == (1, ""), line
    assert run(shell, "false || echo saved") == (0, "saved\n")
    status, output = run(shell, "false; echo on")
    assert (status, "on" in output.split()) == (1, False)
    assert shell.wait_exit(timeout=20) == 1


@pytest.mark.parametrize("kind", ["bash", "zsh"])
def test_an_err_trap_fires_as_if_typed(shell):
    assert run(shell, "trap 'echo trapped' ERR") == (0, "")
    assert run(shell, "false") == (1, "trapped\n")
    assert run(shell, "false && true") == (1, "")
    assert run(shell, "true") == (0, "")
    assert shell.capture(history=True).split("\n").count("trapped") == 1


@pytest.mark.parametrize("kind", ["bash", "zsh", "dash"])
@pytest.mark.parametrize("option", ["-v", "-u", "-C", "-a", "-f", "-eu"])
def test_options_show_nothing_of_how_a_run_works(shell, option):
    assert run(shell, f"set {option}") == (0, "")
    for _ in range(2):
        status, output = run(shell, "env | grep -c '^__mu' || :")
        assert (status, output.splitlines()[-1]) == (0, "0")
        assert "muxd" not in output + shell.capture(history=True)
    assert "ve".count(option[1]) == 0 or option[1] in run(shell, "echo $-")[1].splitlines()[-1]


@pytest.mark.parametrize("kind", ["zsh"])
@pytest.mark.parametrize(
    "setup",
    [
        "setopt rc_quotes ksh_arrays sh_word_split warn_create_global",
        "setopt ignore_braces ignore_close_braces",
        "emulate sh",
        "emulate ksh",
    ],
)
def test_zshs_own_options_change_nothing(shell, setup):
    assert run(shell, setup)[0] == 0
    assert run(shell, ["printf", "<%s>", "''", "", "a 'b'"]) == (0, "<''><><a 'b'>")


@pytest.mark.parametrize("kind", ["bash", "zsh", "dash"])
@pytest.mark.parametrize("line", ["echo a \\", "echo a &&", "echo a |", "cat <<END\na"])
def test_an_unfinished_line_takes_in_nothing_of_the_script(shell, line):
    assert "muxd" not in run(shell, line)[1]
    assert run(shell, "echo fine") == (0, "fine\n")


@pytest.mark.parametrize("kind", ["bash", "dash"])
def test_a_line_may_use_an_alias_from_the_line_before(shell):
    assert run(shell, "alias hi='echo hello'\nhi") == (0, "hello\n")


@pytest.mark.parametrize("query", [r"\033[6n", r"\033[c", r"\033]11;?\007"])
def test_an_answer_that_nobody_read_does_not_spoil_the_next_run(shell, query):
    assert run(shell, ["sh", "-c", f"printf '{query}'; sleep 0.1"])[0] == 0
    assert run(shell, "echo fine") == (0, "fine\n")


@pytest.mark.parametrize(
    ("kind", "vi_keys"),
    [
        ("bash", "set -o vi"),
        ("zsh", "bindkey -v"),
        ("fish", "set -g fish_key_bindings fish_vi_key_bindings; fish_vi_key_bindings"),
    ],
)
def test_nor_does_one_that_vi_keys_read_as_commands(shell, vi_keys):
    assert run(shell, vi_keys)[0] == 0
    for query in (r"\033[6n", r"\033[c"):
        assert run(shell, ["sh", "-c", f"printf '{query}'; sleep 0.1"])[0] == 0
        assert run(shell, "echo fine") == (0, "fine\n")


@pytest.mark.parametrize(
    ("kind", "setup"),
    [
        ("bash", "HISTFILE=~/@; PROMPT_COMMAND='history -a'"),
        ("bash", "HISTFILE=~/@; HISTCONTROL=ignorespace; HISTTIMEFORMAT='%T '"),
        ("zsh", "HISTFILE=~/@; SAVEHIST=99; setopt rcs"),
        ("zsh", "HISTFILE=~/@; SAVEHIST=99; setopt rcs share_history"),
        ("zsh", "HISTFILE=~/@; SAVEHIST=99; setopt rcs inc_append_history hist_ignore_space"),
        ("fish", "set --erase fish_private_mode; set fish_history fish # @"),
    ],
)
def test_the_history_keeps_what_was_typed_and_never_names_the_script(mux, shell, kind, setup):
    file = mux.home / f"history-{shell.name}"
    shell.wait(PROMPT, timeout=20)
    for line in (setup.replace("@", file.name), "echo typed-early"):
        shell.wait(f"\n{PROMPT}", after=shell.send(line, enter=True), timeout=20)
    for number in range(3):
        listed = run(shell, {"fish": "history | cat", "zsh": "fc -l 1"}.get(kind, "history"))[1]
        # When a shared file is rewritten, zsh reads its last second again. The file stays right.
        counts = (1, 2) if "share_history" in setup else (1,)
        assert listed.count("echo typed-early") in counts and "socket." not in listed, number
    shell.send("exit", enter=True)
    shell.wait_exit(timeout=20)
    if kind != "fish":
        saved = file.read_text()
        assert (saved.count("echo typed-early"), "socket." in saved) == (1, False), saved
        assert saved.count("fc -l 1") == (3 if kind == "zsh" else 0), saved
    assert list(mux.socket.parent.glob("*.history*")) == []
