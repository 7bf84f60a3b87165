"""A shell behaves with muxd's integration just as it does without."""

import re

import pytest
from harness import PROMPT
from harness.shells import RC_FILES, start_shell, typed, write_rc
from harness.waiting import TIMEOUT

pytestmark = pytest.mark.any_server

_OWN = "grep -v -e MUXD_PANE -e MUXD_SESSION"
_OF_BASH = [
    "false | true",
    'echo "$? ${PIPESTATUS[*]} $- $0 ${PROMPT_COMMAND-} $HISTFILE ${ENV-none}"',
    ": last word",
    'echo "$_"',
    "(exit 3) && :",
    "trap -p; history",
    "{ set -o; shopt; } | cksum",
    f"env | grep -v ^PS1= | {_OWN} | sort | cksum",
    "compgen -v | grep -v -e __muxlog_ -e ^PS0 -e ^PROMPT_COMMAND | cksum",
]
_OF_ZSH = [
    "false | true",
    'echo "$? $pipestatus $- $0 $PS1 ${ZDOTDIR-none}"',
    "(exit 3) && :",
    "printf abc",
    "trap; fc -l 1",
    "setopt | cksum",
    f"env | {_OWN} | sort | cksum",
]
_OF_FISH = [
    "false | true",
    'echo "$status $pipestatus"',
    "history | cat",
    f"env | {_OWN} | sort | cksum",
]
CASES = {
    "bash": ("bash", "", []),
    "bash, a failing last line": ("bash", "PS1='[$?] sh> '; false", []),
    "bash, a hook": ("bash", "PROMPT_COMMAND='PS1=\"$? ${PIPESTATUS[*]} sh> \"'", []),
    "bash, hooks in an array": ("bash", "PROMPT_COMMAND=('echo a$?' 'echo b$?')", []),
    "bash, strict": ("bash", "set -eu; trap 'echo trapped' ERR; [ -e nope ] && :", []),
    "bash, exporting all": ("bash", "set -aC; IFS=x; alias printf=false command=false", []),
    "bash, a trap": ("bash", "trap 'echo \"<$BASH_COMMAND>\"' DEBUG", []),
    "bash, tracing": ("bash", "PS4=; set -x", []),
    "bash, no expansions": ("bash", "shopt -u promptvars", []),
    "bash, read-only": ("bash", "readonly PROMPT_COMMAND=:", []),
    "bash, another file": ("bash", "", ["--rcfile", "other"]),
    "bash, no file": ("bash", "", ["--norc"]),
    "bash, a login": ("bash", "", ["-l"]),
    "zsh": ("zsh", "", []),
    "zsh, hooks": (
        "zsh",
        'precmd_functions=(h); h() { PS1="$? sh> " }; PROMPT_EOL_MARK=@',
        [],
    ),
    "zsh, strict": ("zsh", "set -eu; trap 'echo trapped' ZERR", []),
    "zsh, odd options": (
        "zsh",
        "setopt ksh_arrays sh_word_split warn_create_global all_export",
        [],
    ),
    "zsh, a login": ("zsh", "", ["-l"]),
    "fish": (
        "fish",
        "function fish_prompt; printf '%s sh> ' $status; end; set fish_history ''",
        [],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_same_lines_give_the_same_screen(mux, client, case):
    kind, rc, words = CASES[case]
    (mux.home / "other").write_text("declare word=other; PS1='$word sh> '")
    (mux.home / ".bash_profile").write_text("echo profile; shopt login_shell; PS1='sh> '")
    (mux.home / ".profile").write_text("echo the wrong profile")
    for name in (".zshenv", ".zprofile", ".zlogin"):
        (mux.home / name).write_text(f"echo {name} $+functions[TRAPZERR]")
    lines = {"bash": _OF_BASH, "zsh": _OF_ZSH, "fish": _OF_FISH}[kind]
    if "tracing" in case:  # the stages of a pipeline are traced in any order
        lines = [line for line in lines if "|" not in line]
    screens = []
    for is_on in (False, True):
        client.set("shell_integration", is_on)
        pane = start_shell(mux, client, kind, rc, words=words, size=(200, 100))
        for line in lines:
            pane.ask(line, rf"{PROMPT} \Z", timeout=TIMEOUT)
        # A login shell's PATH has lost muxctl's folder, which only the integration puts back.
        screens.append(
            re.sub(r"env .*\n.*", "", pane.capture()) if "-l" in words else pane.capture()
        )
    assert screens[1] == screens[0]
    logged = [row["command"] for row in pane.log() if row["typed"]]
    assert logged == ([] if case in ("bash, no expansions", "bash, read-only") else lines)


def test_zsh_reads_the_files_in_the_users_own_zdotdir(mux, client):
    (folder := mux.home / "z").mkdir()
    (folder / ".zshrc").write_text("PS1='own sh> '")
    pane = start_shell(mux, client, "zsh", env={"ZDOTDIR": str(folder)})
    assert client.output(typed(pane, "printenv ZDOTDIR")["id"]) == f"{folder}\n"
    assert pane.capture().startswith("own")


@pytest.mark.parametrize("kind", RC_FILES)
def test_beside_the_line_from_the_manual_each_command_is_logged_once(mux, client, kind):
    line = (
        f"muxctl integration {kind} | source"
        if kind == "fish"
        else f'eval "$(muxctl integration {kind})"'
    )
    pane = start_shell(mux, client, kind, line)
    for _ in range(2):
        assert client.output(typed(pane, "echo a; false")["id"]) == "a\n"
    assert [(row["status"], row["typed"]) for row in pane.log()] == [(1, True)] * 2


def test_a_start_up_file_that_is_read_again_does_not_end_the_log(mux, client):
    pane = start_shell(mux, client, "bash", "PROMPT_COMMAND=(: :)")
    pane.ask(". ~/.bashrc", PROMPT, timeout=TIMEOUT)
    assert typed(pane, "(exit 2)")["status"] == 2


@pytest.mark.parametrize("kind", [*RC_FILES, "sh"])
def test_muxctl_and_tmux_stay_on_a_path_that_a_start_up_file_replaces(mux, client, kind):
    mux.configure("tmux = true")
    mux.new("first", "cat")
    client.reload()
    (mux.home / ".profile").write_text("PATH=/usr/bin:/bin; PS1='sh> '")
    rc = "set PATH /usr/bin /bin" if kind == "fish" else "PATH=/usr/bin:/bin"
    pane = start_shell(mux, client, kind, rc, words=["-l"] * (kind == "sh"))
    shown = pane.ask("tmux -V; muxctl format '#{pane_id}'", PROMPT, timeout=TIMEOUT)
    assert shown == f"tmux 3.6\n{pane.id}\n{PROMPT} "


def test_a_program_finds_muxctl_though_its_path_has_none(mux, client):
    pane = client.new(argv=["sh", "-c", "muxctl state done; cat"], env={"PATH": "/usr/bin:/bin"})
    pane.wait_state("done", timeout=TIMEOUT)


def test_a_shell_that_default_command_starts_has_it_too(mux, client):
    write_rc(mux, "zsh")
    client.set("default_command", "exec zsh -l")
    pane = client.new().pane
    pane.wait(PROMPT, timeout=TIMEOUT)
    assert typed(pane, "false")["status"] == 1
