"""What scripts ask of tmux's commands, beyond what the recorded answers cover."""

import subprocess

import pytest
from harness import processes, wait_for
from harness.dialect import MUXD_TMUX
from harness.killing import crash
from harness.waiting import wait_until_equal


def test_what_muxd_lacks_fails_and_says_so(main):
    assert main.error("server-access", "-a", "x") == "server-access -a is not supported by muxd"


def test_an_error_ends_its_line_and_a_shells_status_is_passed_on(main):
    done = main.run("display", "-p", "a", ";", "selectw", "-t", ":9", ";", "display", "-p", "b")
    assert (done.returncode, done.stdout, done.stderr) == (1, "a\n", "can't find window: 9\n")
    done = main.run("run", "echo #S $TMUX_PANE; exit 3")
    assert (done.returncode, done.stdout) == (
        3,
        "main\n'echo main $TMUX_PANE; exit 3' returned 3\n",
    )
    assert main("if", "false", "display -p yes", "display -p no") == "no"
    assert main("display", "-p", "é\t", env={"LANG": "C"}) == "__"


def test_buffers_and_files_go_through_standard_input_and_output(main):
    text = "line\n" * 100_000
    main("load-buffer", "-b", "big", "-", input=text)
    assert main("save-buffer", "-b", "big", "-") + "\n" == text
    assert main("source", "-", input="display -p piped") == "piped"
    main("set-buffer", "one\n", ";", "paste-buffer", "-d")
    main.mux.expect("main", "one\none")  # or cat's line could land amid the next keys' echo
    main("send", "-H", "41", ";", "send", "Space", "b")
    main.mux.expect("main", "A b")
    assert main("capture-pane", "-p", "-S", "1", "-E", "2") == "one\nA b"


def test_a_programs_text_is_never_code(main):
    title = "#(touch job) '; touch quoted; ' \"; run 'touch parsed'; \""
    main("respawnp", "-k", "sh", "-c", 'printf "\\033]2;%s\\007set" "$0"; cat', title)
    main.mux.expect("main", "set")
    assert main("run", "printf %s #T") == main("run", "printf %s '#T'") == title
    assert main("run", "-C", 'display -p "#T"') == title
    assert main("set", "-F", "@t", "#T", ";", "display", "-p", "#{E:@t}") == title
    assert main("setenv", "-gF", "V", "#T", ";", "if", "-F", "1", 'run "printf %s $V"') == title
    assert not {"job", "quoted", "parsed"} & {each.name for each in main.mux.home.iterdir()}


@pytest.mark.parametrize(("allowed", "title"), [("all", "inside"), ("on", ""), ("off", "")])
def test_wrapped_sequences_go_through_the_sieve(main, allowed, title):
    main("set", "-g", "allow-passthrough", allowed)
    wrapped = "\\033Ptmux;\\033\\033]2;inside\\033\\033\\\\\\033\\033_Gimage\\033\\033\\\\\\033\\\\"
    main("respawnp", "-k", f"printf 'a{wrapped}b'; cat")
    main.mux.expect("main", "ab")
    assert main.value("#T") == (title or main.value("#H"))


def test_hooks_follow_commands_and_events_and_do_not_set_each_other_off(main):
    main("set-hook", "-g", "after-new-window", "set -gaF @log '+#W'; neww -d -n inner cat")
    main("set-hook", "-g", "window-unlinked", "set -gaF @log ' gone:#{hook_window_name}'")
    main("set-hook", "-w", "pane-died", "set -gaF @log ' died:#{pane_dead_status}'")
    main("neww", "-d", "-n", "outer", "cat", ";", "killw", "-t", "outer")
    wait_until_equal(lambda: main.value("#{@log}"), "+outer gone:outer")
    main("set", "-w", "remain-on-exit", "on", ";", "respawnp", "-k", "exit 7")
    wait_until_equal(lambda: main.value("#{@log}"), "+outer gone:outer died:7")


def test_copy_mode_works_with_no_client_and_the_next_one_takes_it_over(main):
    main("send", "alpha beta", "Enter")
    main.mux.expect("main", "alpha beta\nalpha beta")
    assert main.error("send", "-X", "cancel") == "not in a mode"
    main(
        "copy-mode",
        ";",
        "send",
        "-X",
        "search-backward",
        "beta",
        ";",
        "send",
        "-X",
        "copy-end-of-line",
    )
    assert (main("show-buffer"), main.value("#{pane_in_mode}")) == ("beta", "1")
    terminal = main.attach("attach")
    terminal.expect("[0/")
    terminal.type("q")
    wait_until_equal(lambda: main.value("#{pane_in_mode}"), "0")


def test_muxctl_links_groups_and_rotates_too(main):
    mux = main.mux
    mux.run("new", "other", "-d", "--", "cat")
    mux.run("link", "main:0", "other:4")
    mux.run("new", "twin", "-d", "--group", "other")
    first, second = (
        main.value("#D", "main:"),
        mux.run("split", "twin:4", "--", "cat").stdout.strip(),
    )
    mux.run("rotate", "other:4")
    assert main("lsp", "-t", "main:", "-F", "#D").split() == [second, first]
    mux.run("unlink", "twin:4")
    assert main("lsw", "-a", "-F", "#S:#I").split() == ["main:0", "other:0", "twin:0"]
    assert "'kill' ends it" in mux.run("unlink", "main:0", check=False).stderr


def test_links_groups_channels_and_pipes_outlive_the_server(mux, tmux):
    tmux("new", "-d", "-s", "a", "cat", ";", "splitw", "-h", "-l", "20", "cat", ";", "neww", "cat")
    tmux(
        "new",
        "-d",
        "-s",
        "b",
        "cat",
        ";",
        "linkw",
        "-s",
        "a:0",
        "-t",
        "b:7",
        ";",
        "new",
        "-d",
        "-t",
        "b",
    )
    tmux("pipe-pane", "-t", "%0", "cat >> log", ";", "wait", "-L", "lock")
    tree = [
        "lsp",
        "-a",
        "-F",
        "#S:#I#F #{session_group} #{window_layout} #D #{pane_active}#{pane_pipe}",
    ]
    before = tmux(*tree)
    words = [
        "set",
        "-ga",
        "@ran",
        "x",
        ";",
        "display",
        "-p",
        "waiting",
        ";",
        "wait",
        "go",
        ";",
        "display",
        "-p",
        "woken",
    ]
    waiter = mux.spawn([MUXD_TMUX, *words], stdout=subprocess.PIPE, text=True)
    assert waiter.stdout.readline() == "waiting\n"
    for number, change in enumerate((lambda: mux.run("upgrade"), lambda: crash(mux))):
        change()
        assert tmux(*tree) == before
        tmux("send", "-t", "%0", f"line{number}", "Enter")
        wait_for(lambda: mux.written("log").count(f"line{number}") == 2, "the pipe")  # noqa: B023
    tmux("wait", "-S", "go", ";", "wait", "-U", "lock")
    assert (waiter.communicate()[0], waiter.returncode, tmux.value("#{@ran}")) == (
        "woken\n",
        0,
        "x",
    )

    tmux("neww", "-t", "b:", "-n", "new", "cat", ";", "kill-session", "-t", "a")
    assert tmux("lsw", "-t", "b-2", "-F", "#I:#{window_panes}").split() == ["0:1", "1:1", "7:2"]


def test_a_pipe_that_is_not_read_blocks_nothing(main):
    main("respawnp", "-k", "read go; seq 300000; echo done; cat", ";", "pipe-pane", "sleep 60")
    main("send", "Enter")
    main.mux.expect("main", "done")
    main("pipe-pane", "-I", "echo typed")
    main.mux.expect("main", "typed")


def test_a_window_that_is_replaced_in_a_group_lives_on_where_else_it_is_linked(main):
    main("new", "-d", "-s", "twin", "-t", "main", ";", "new", "-d", "-s", "other", "cat")
    main(
        "linkw",
        "-s",
        "main:0",
        "-t",
        "other:5",
        ";",
        "neww",
        "-k",
        "-t",
        "twin:0",
        "-n",
        "new",
        "cat",
    )
    main("splitw", "-t", "other:5", "cat")
    listed = main("lsw", "-a", "-f", "#{m/r:new|first,#W}", "-F", "#S:#I:#W:#{window_panes}")
    assert listed.split() == ["main:0:new:1", "other:5:first:2", "twin:0:new:1"]
    pid = int(main.value("#{pane_pid}", "main:"))
    main("neww", "-k", "-t", "twin:0", "cat")
    wait_for(lambda: not processes.alive(pid), "the replaced program's end")


@pytest.mark.any_server
def test_every_session_of_a_group_gets_the_exit_status(mux):
    mux.new("a", "sh", "-c", "read go; exit 7")
    mux.run("new", "b", "-d", "--group", "a")
    terminal = mux.attach("b")
    terminal.enter("")
    assert terminal.wait() == mux.run("wait", "a", "--exit", check=False).returncode == 7


def test_capture_writes_only_the_attributes_that_change(main):
    main("respawnp", "-k", "printf '\\033[1;31ma\\033[32mb\\033[22mc\\033[md'; cat")
    main.mux.expect("main", "abcd")
    expected = "\x1b[1m\x1b[31ma\x1b[32mb\x1b[0m\x1b[32mc\x1b[39md"
    assert main("capture-pane", "-peE0") == expected


def test_input_that_would_swell_is_refused(main):
    doubling = "A=aaaaaaaaaaaaaaaa\n" + "A=$A$A\n" * 10 + "display " + "$A" * 6000
    assert "variables give too much text" in main.run("source", "-", input=doubling).stdout
    assert "MiB of keys" in main.error("send", "-N", "100000000", "")


def test_a_named_buffer_is_passed_over_unless_it_is_asked_for(main):
    main("set-buffer", "copied", ";", "set-buffer", "-b", "slime", "a plugin's")
    assert main("show-buffer") == "copied"
    main("delete-buffer")
    assert main("show-buffer", "-b", "slime", ";", "delete-buffer", "-b", "slime") == "a plugin's"


def test_a_sessions_option_needs_only_the_session_of_its_target(main):
    main("set", "-t", "main:nowhere", "@one", "1")
    assert main("show", "-v", "-t", "main", "@one") == "1"
    refusal = main.error("set", "-w", "-t", "main:nowhere", "@one", "1")
    assert refusal == "no such window: main:nowhere"


def test_a_group_of_one_outlives_a_crash(mux, tmux):
    tmux("new", "-d", "cat", ";", "new", "-d", "-s", "first", "-t", "fresh")
    crash(mux)
    assert tmux.value("#{session_group}", "first:") == "fresh"


def test_link_counts_a_bare_number_in_the_session_that_was_named(main):
    main("new", "-d", "-s", "other", "cat", ";", "linkw", "-s", "main:0", "-t", "other:3")
    main.mux.run("link", "other:3", ":7")
    assert main("lsw", "-a", "-F", "#S:#I").split() == ["main:0", "other:0", "other:3", "other:7"]


def test_a_shell_line_runs_on_a_server_that_muxctl_started(mux, tmux):
    mux.new("main", "cat")
    pane = tmux("new-window", "-PF", "#{pane_id}", "echo $((6 * 7)); cat")
    mux.expect(pane, "42")
    assert tmux("show", "-gv", "default-shell") == "/bin/sh"
    assert tmux.error("set", "history-limit", "\x1d2").startswith("value is invalid")


def test_a_killed_session_has_left_the_save_when_the_command_returns(mux, tmux):
    tmux("new", "-ds", "kept", ";", "new", "-ds", "doomed")
    assert "doomed" in mux.run("list", "--saved").stdout
    tmux("kill-session", "-t", "doomed")
    newest = max(mux.state.rglob("*.toml"), key=lambda path: path.stat().st_mtime_ns).read_text()
    assert "kept" in newest and "doomed" not in newest
