"""What tmux's commands, hooks and options do to attached clients."""

import os
import signal
from pathlib import Path

import pytest
from harness import wait_for, wait_until_equal
from harness.dialect import MUXD_TMUX
from harness.killing import crash
from harness.relay import Relay

QUERY = b"\x1b]52;;?\a"


def attached_here(main):
    """A terminal that has had a key's echo, and so has offered to run commands."""
    terminal = main.attach("attach")
    terminal.type("joined")
    terminal.expect("joined")
    return terminal


def test_the_prefix_in_a_popup_is_for_the_tmux_inside_it(main):
    terminal = main.attach("attach")
    popup = main.mux.spawn([MUXD_TMUX, "popup", "-E", "tmux new -A -s scratch 'echo inner; cat'"])
    terminal.expect("inner")
    terminal.type("\x02d")
    assert popup.wait() == 0
    assert main("lsc", "-F", "#S") == "main"


def test_the_clipboard_is_asked_for_only_if_the_config_allows_it(main):
    terminal = main.attach("attach")
    main("load-buffer", "-w", "-", input="copied")
    terminal.expect_raw(b"\x1b]52;c;Y29waWVk")
    main("refresh-client", "-l", ";", "display", "asked")
    terminal.expect("asked")
    assert QUERY not in terminal.raw
    main("set", "-s", "set-clipboard", "on", ";", "refresh-client", "-l")
    terminal.expect_raw(QUERY)
    terminal.type(b"\x1b]52;c;" + b"cGFz" * 5000 + b"\x1b\\typed")
    wait_until_equal(lambda: main("save-buffer", "-"), "pas" * 5000)
    wait_until_equal(lambda: main("capturep", "-p").strip(), "typed")


@pytest.mark.parametrize(
    ("hook", "cause"),
    [
        ("client-focus-out", b"\x1b[O"),
        ("client-focus-in", b"\x1b[O\x1b[I"),
        ("client-light-theme", b"\x1b[?997;2n"),
        ("client-dark-theme", b"\x1b[?997;2n\x1b[?997;1n"),
        ("client-active", b"x"),
        ("pane-mode-changed", b"\x02["),
        ("pane-set-clipboard", b"word\x02[\x01\x00\x05\x1bw"),
        ("after-lock-server", b"\x02L"),
    ],
)
def test_a_hook_runs(main, hook, cause):
    main("set", "-s", "focus-events", "on", ";", "set", "-g", "lock-command", "true")
    main("bind", "L", "lock-server")
    terminal = main.attach("attach")
    main.attach("attach")
    main("set-hook", "-g", hook, "set -g @ran yes")
    if cause.startswith(b"word"):
        terminal.type(cause[:4])
        terminal.expect("word")
    terminal.type(cause.removeprefix(b"word"))
    wait_until_equal(lambda: main.value("#{@ran}"), "yes")


@pytest.mark.parametrize("how", ["lock-client", "lock-session", "set -g lock-after-time 1"])
def test_a_lock_hides_the_session_until_its_command_ends(main, how):
    main("set", "-g", "lock-command", "trap '' INT; printf password:; read line")
    terminal = main.attach("attach")
    terminal.type("secret")
    terminal.expect("secret")
    main(*how.split())
    terminal.expect("password:")
    assert "secret" not in terminal.text
    main("set", "-g", "lock-after-time", "0")
    terminal.type("\x1a\x03\x02d")
    terminal.enter("hunter2")
    terminal.expect("secret")
    terminal.type("!")
    wait_until_equal(lambda: main("capturep", "-p").strip(), "secret!")


def test_a_client_can_be_replaced_by_a_command_or_hang_up_its_parent(main):
    terminal = attached_here(main)
    main("detach", "-E", "echo in its place; exit 4")
    assert terminal.wait() == 4
    terminal.expect("in its place")
    terminal = main.mux.terminal("sh", "-c", f"trap 'exit 9' HUP; {MUXD_TMUX} attach; exit 0")
    terminal.expect("joined")
    terminal.type("again")
    terminal.expect("again")
    main("detach", "-P")
    assert terminal.wait() == 9


def test_the_flags_of_a_client(main):
    main("splitw", "-d", "cat", ";", "new", "-d", "-s", "other", "cat")
    terminal = main.attach("attach", "-t", "main", "-f", "active-pane,no-detach-on-destroy")
    wait_for(lambda: "active-pane" in main("lsc"), "the flags")
    terminal.type("\x02oown")
    wait_until_equal(lambda: main("capturep", "-pt", "main:.1").strip(), "own")
    assert main("lsp", "-t", "main", "-F", "#{pane_active}") == "1\n0"
    main("kill-session", "-t", "main")
    assert main("lsc", "-F", "#S") == "other"


@pytest.mark.parametrize(
    ("options", "rings", "message"),
    [
        ("", True, ""),
        ("bell-action other", False, ""),
        ("visual-bell on", False, "Bell in current window"),
        ("visual-bell both", True, "Bell in current window"),
    ],
)
def test_bells(main, options, rings, message):
    if options:
        main("set", "-g", *options.split())
    terminal = main.attach("attach")
    main("respawnp", "-k", "read line; printf '\\aafter'; read line; echo last; cat")
    for text in ("after", "last"):
        main("send", "Enter")
        terminal.expect(text)
    terminal.expect(message)
    assert (b"\a" in terminal.raw) == rings


def test_only_an_aggressive_window_ignores_those_who_do_not_view_it(main):
    main("neww", "-d", "cat", ";", "set", "-g", "window-size", "smallest")
    main("new", "-d", "-s", "twin", "-t", "main", ";", "selectw", "-t", "twin:1")
    main.attach("attach", "-t", "main", cols=100)
    main.attach("attach", "-t", "twin", cols=50)
    assert main.value("#{window_width}", "main:0") == "50"
    main("set", "-gw", "aggressive-resize", "on")
    assert main.value("#{window_width}", "main:0") == "100"


def test_a_job_that_keeps_printing_shows_each_line(main):
    main("set", "-g", "status-right", "#(n=0; while :; do n=$((n+1)); echo tick$n; sleep .1; done)")
    terminal = main.attach("attach")
    terminal.expect("tick", timeout=8)
    first = terminal.lines[-1]
    wait_for(lambda: terminal.lines[-1] != first, "a later line", 8)
    assert "tick" in main("show-messages", "-J")


def test_a_control_client_sizes_windows_only_while_it_is_there(main):
    main.attach("attach", cols=100, rows=30)
    control = main.control("attach")
    control.ask(f"refresh -C {main.value('#{window_id}')}:60x20")
    assert main.value("#{window_width}x#{window_height}") == "60x20"
    control.send("")
    control.until("%exit")
    assert main.value("#{window_width}x#{window_height}") == "100x29"


def test_a_control_client_hears_what_is_for_the_terminal_itself(main):
    control = main.control("attach")
    control.ask(r'refresh -r "%0:\033]11;rgb:1212/3434/5656\033\\"')
    said = r"\033]9;done\a\033]1337;SetMark\a\033]1337;ReportCellSize\a\033]11;?\a"
    main("set", "-w", "automatic-rename", "on", ";", "respawnp", "-k", f"printf '{said}'; exec cat")
    assert control.until("%window-renamed")
    wait_for(lambda: "rgb:1212/3434/5656" in main("capturep", "-p"), "the colour")
    control.ask("ls")
    output = control.output(main.value("#D"))
    assert r"\033]9;done\007\033]1337;SetMark\007" in output
    assert r"ReportCellSize\007" not in output  # muxd answers that itself


def test_an_empty_pane_shows_what_it_is_given_and_outlasts_an_upgrade(tmux):
    tmux("new", "-d", "cat")
    pane = tmux("splitw", "-dIPF", "#D", input="one\ntwo\n")
    tmux("display", "-I", "-t", pane, input="three")
    assert tmux.error("display", "-I", "-t", "%0") == "pane is not empty"
    tmux.mux.run("upgrade", "--force")
    assert tmux("capturep", "-pt", pane).split() == ["one", "two", "three"]
    tmux("respawnp", "-t", pane, "echo started; cat")
    tmux.mux.expect(pane, "started")


def test_the_rows_below_the_cursor_can_be_filled_from_the_history(main):
    main("respawnp", "-k", r"seq 100; printf '\033[5Hhere'; cat")
    main.mux.expect("main", "here")
    main("resizep", "-T")
    assert main("capturep", "-p").split()[-3:] == ["80", "81", "here"]
    assert main.value("#{cursor_y}") == "23"


def test_a_signal_is_told_from_a_status(main):
    main("set", "-g", "remain-on-exit", "on", ";", "respawnp", "-k", "kill -TERM $$")
    wait_until_equal(lambda: main.value("#{pane_dead_status}/#{pane_dead_signal}"), "/15")
    assert "signal 15" in main("capturep", "-p")


RESTARTS = pytest.mark.parametrize("restart", [crash, lambda mux: mux.run("upgrade", "--force")])


@RESTARTS
def test_the_signal_that_ended_a_program_outlasts_the_server(main, restart):
    main("set", "-g", "remain-on-exit", "on", ";", "respawnp", "-k", "kill -TERM $$")
    main.mux.expect("main", "signal 15")
    restart(main.mux)
    assert main.value("#{pane_dead_status}/#{pane_dead_signal}") == "/15"


@RESTARTS
def test_messages_outlast_the_server_in_their_order(main, restart):
    terminal = main.attach("attach")
    main("set", "-g", "message-limit", "3")
    for word in ("one", "two", "three", "four"):
        main("display", word)
        terminal.expect(word)
    restart(main.mux)
    main("set", "-g", "message-limit", "9")
    lines = main("show-messages").splitlines()
    assert [line.split()[-1] for line in lines if "message: " in line] == ["four", "three", "two"]


@RESTARTS
def test_what_the_alternate_screen_hides_outlasts_the_server(main, restart):
    clears = r"seq 200; printf '\033[3J'; seq 50; printf 'abc\033[?1049h'"
    main("respawnp", "-k", f"{clears}; seq 90000; echo drawn; cat")
    main.mux.expect("main", "drawn")
    hidden = "#{alternate_on} #{alternate_saved_x} #{alternate_saved_y} #{history_size}"
    assert main.value(hidden) == "1 3 23 50"
    restart(main.mux)
    assert main.value(hidden) == "1 3 23 50"


@RESTARTS
def test_the_count_of_matches_outlasts_the_server(main, restart):
    main("respawnp", "-k", "seq 30; echo done; cat")
    terminal = main.attach("attach")
    terminal.expect("done")
    main("copy-mode", ";", "send", "-X", "search-backward", "7")
    terminal.expect("3 results")
    restart(main.mux)
    wait_until_equal(lambda: main.value("#{pane_in_mode} #{search_count}"), "1 3")


def test_only_a_file_is_told_of_an_option_with_no_effect_and_only_once(main):
    main.configure("set -g assume-paste-time 0\nset -s input-buffer-size 2000000\n", "a.conf")
    done = main.run("source", "a.conf")
    assert done.returncode == 0
    assert done.stderr.count("\n") == 1
    assert "a.conf:2: input-buffer-size has no effect in muxd" in done.stderr
    main("source", "a.conf", ";", "set", "-s", "input-buffer-size", "3000000")
    main.configure("set -ga terminal-overrides ',*:Tc:smcup@'", "b.conf")
    assert "b.conf:1: smcup@ has no effect" in main.run("source", "b.conf").stderr


def test_a_lock_command_that_cannot_run_does_not_leave_the_session_open(main):
    main("set", "-g", "lock-command", "no-such-lock")
    terminal = attached_here(main)
    main("lock-server")
    assert terminal.wait() == 1
    terminal.expect("the lock command could not be run")


def test_a_server_behind_a_forwarded_socket_has_no_command_run(main):
    with Relay(main.mux) as relay:
        Path(f"{relay.path}.lock").write_bytes(b"of an earlier local server")
        terminal = main.mux.attach("main", env=relay.env)
        terminal.type("joined")
        terminal.expect("joined")
        assert "another machine" in main.error("lock-server")
        assert "another machine" in main.error("detach", "-E", "touch ran")
        main("detach")
        assert terminal.wait() == 0


def test_a_client_can_leave_a_stuck_server_from_a_prompt(tmux):
    terminal = tmux.attach("new", "cat")
    terminal.type("\x02:")
    wait_for(lambda: terminal.lines[-1] == ":", "the prompt")
    os.kill(pid := int(tmux.value("#{pid}")), signal.SIGSTOP)
    try:
        wait_for(lambda: terminal.type("\x02d") or terminal.process.poll() is not None, "its exit")
    finally:
        os.kill(pid, signal.SIGCONT)


def test_all_of_a_long_history_is_captured_after_resizes(tmux):
    tmux.configure("set -g history-limit 100000")
    tmux("new", "-d", "-x", "200", "seq 45000; echo end; cat")
    tmux.mux.expect("0", "end")
    tmux("resizew", "-x", "190", ";", "resizew", "-x", "210")
    assert tmux("capturep", "-p", "-S", "-").split()[:2] == ["1", "2"]
