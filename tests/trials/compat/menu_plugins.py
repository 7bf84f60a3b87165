"""Plugins that open popups and menus, loaded by tpm at a cold start."""

from compat import installing
from compat.sandbox import PATIENCE, Pair, Sandbox, expect
from harness import PROMPT, wait_for

# The name of each clone, and the name under which tpm looks for it.
_FOR_TPM = {name: name for name in ("tpm", "tmux-floax", "tmux-menus", "tmux-which-key")}
_FOR_TPM["catppuccin"] = "tmux"
_CONFIG = """\
set -g assume-paste-time 0
set -g @plugin 'omerxx/tmux-floax'
set -g @plugin 'jaclu/tmux-menus'
set -g @plugin 'alexwforsythe/tmux-which-key'
set -g @plugin 'catppuccin/tmux'
set -g @tmux-which-key-disable-autobuild 1
run '~/.tmux/plugins/tpm/tpm'
"""
_PREFIX = "\x02"


def no_error(sandbox, terminal):
    assert sandbox.show("#{pane_in_mode}") == "0", terminal.text
    assert "returned" not in sandbox.tmux("show-messages")
    assert sandbox.show("#{@thm_bg}")


def floax(sandbox, terminal):
    terminal.type(_PREFIX + "p")
    wait_for(lambda: f"│{PROMPT}" in terminal.text, "a shell in the popup", PATIENCE)
    terminal.enter("echo scratch-$((6 * 7))")
    for is_shown in (True, False, True):
        wait_for(
            lambda: ("scratch-42" in terminal.text) == is_shown,  # noqa: B023
            f"the popup to be {'shown' if is_shown else 'hidden'}",
            PATIENCE,
        )
        terminal.type(_PREFIX + "p")
    expect(lambda: sandbox.tmux("list-clients", "-F", "#S"), "work", "the clients' sessions")


def menus(sandbox, terminal):
    wait_for(lambda: "tmux-menus" in sandbox.tmux("list-keys"), "the plugin's key", PATIENCE)
    terminal.type(_PREFIX + "\\")
    terminal.expect("Handling Window", PATIENCE)
    terminal.type("W")
    terminal.expect("Rename", PATIENCE)


def which_key(sandbox, terminal):
    terminal.type(_PREFIX + " ")
    terminal.expect("+Windows", PATIENCE)
    terminal.type("w")
    terminal.expect("+Layout", PATIENCE)
    terminal.type("c")
    expect(lambda: sandbox.show("#{session_windows}"), "2", "the number of windows")


def run(programs, clones, report):
    if missing := [name for name in _FOR_TPM if not (clones / name).is_dir()]:
        raise installing.Unavailable(f"{clones} lacks {', '.join(missing)}")

    def after_a_cold_start(check, program):
        with Sandbox(program) as sandbox:
            for clone, name in _FOR_TPM.items():
                sandbox.copy(clones / clone, f".tmux/plugins/{name}")
            sandbox.write(".tmux.conf", _CONFIG)
            check(sandbox, sandbox.attached())

    failures = {
        check.__name__: Pair(
            *(report.attempt(after_a_cold_start, check, each) for each in programs)
        )
        for check in (no_error, floax, menus, which_key)
    }
    report.checks("plugins with popups and menus", failures)
