"""tmux's keys, prompts, popups and status line, for a user who has attached."""

import subprocess

from harness import wait_for
from harness.desk import WHEEL_UP, click, expect_gone, expect_status, press, report
from harness.dialect import MUXD_TMUX
from harness.waiting import wait_until_equal


def test_the_default_keys_and_status_line_are_tmuxs(main):
    main("set", "-g", "default-command", "cat")
    terminal = main.attach("attach", ";", "display", "-d0", "hello #{client_session}")
    terminal.expect("hello main")
    press(terminal, "c", ",\x15second\r", "%", "z")
    expect_status(terminal, r"^\[main\] 0:first- 1:second\*Z ")
    press(terminal, "&")
    terminal.expect("kill-window second? (y/n)")
    terminal.type("y")
    expect_status(terminal, r"^\[main\] 0:first\* ")
    press(terminal, "d")
    assert terminal.wait() == 0


def test_clients_share_a_focus_and_a_group_gives_each_its_own(main):
    main("neww", "-d", "-n", "second", "cat")
    one, two, own = (
        main.attach(*words) for words in (["a"], ["a"], ["new", "-t", "main", "-s", "own"])
    )
    press(one, "n")
    expect_status(two, r"1:second\*")
    expect_status(own, r"^\[own\] 0:first\* 1:second ")
    main(
        "set",
        "-t",
        "own",
        "destroy-unattached",
        "on",
        ";",
        "set",
        "-t",
        "main",
        "detach-on-destroy",
        "off",
    )
    main("new", "-d", "-s", "next", "cat")
    press(own, "d")
    wait_until_equal(lambda: main("ls", "-F", "#S").split(), ["main", "next"])
    main("kill-session", "-t", "main")
    expect_status(two, r"^\[next\]")


def test_the_prompt_takes_either_language(main):
    terminal = main.attach("attach")
    press(terminal, ":set -g @a 'one two' ; neww -n tmuxs cat\r", ":window --name own -- cat\r")
    expect_status(terminal, r"1:tmuxs- 2:own\*")
    assert main.value("#{@a}") == "one two"
    press(terminal, ":nonsense\r")
    terminal.expect("Unknown command: nonsense")


def test_a_prompt_fills_its_template_and_a_windows_name_stays_text(main):
    name = "it's; set -g @ran 1; '"
    main(
        "rename-window",
        name,
        ";",
        "bind",
        "a",
        "command-prompt",
        "-I",
        "#W",
        "-p",
        "A,B",
        "set -g @got '%1+%2'",
    )
    terminal = main.attach("attach")
    press(terminal, "a\r")
    terminal.expect("B")
    terminal.enter("more")
    wait_until_equal(lambda: main.value("#{@got}#{@ran}"), f"{name}+more")


def test_bindings_in_the_root_copy_and_own_tables_and_for_the_mouse(main):
    main.configure(
        """
        set -g mouse on
        set -g mode-keys vi
        bind -n C-h if -F '#{@vim}' { send-keys } { set -g @left 1 }
        bind g switch-client -T mine
        bind -T mine Any set -g @any 1
        bind -T copy-mode-vi y { send -X select-line; send -X copy-pipe-and-cancel 'cat > copied' }
        bind -n WheelUpPane { copy-mode -e; send -M }
        """,
        "keys.conf",
    )
    main(
        "source",
        "keys.conf",
        ";",
        "respawnp",
        "-k",
        "seq 100; stty -icanon -echo; cat -v",
        ";",
        "neww",
        "-d",
        "cat",
    )
    terminal = main.attach("attach")
    terminal.expect("100")
    terminal.type("\x08\x02gx")
    wait_until_equal(lambda: main.value("#{@left}#{@any}"), "11")
    main("set", "-p", "@vim", "1")
    terminal.type("\x08")
    terminal.expect("^H")
    press(terminal, "[2ky")
    wait_until_equal(lambda: main.mux.written("copied"), "99\n")
    terminal.type(report(WHEEL_UP, 5, 5))
    terminal.expect("[0/")
    terminal.type(report(WHEEL_UP, 5, 5))
    terminal.expect("[5/")
    terminal.type(click(17, 23))
    wait_until_equal(lambda: main.value("#I"), "1")


def test_a_popup_blocks_and_a_menu_runs_its_item(main):
    assert main.error("popup", "true") == "no current client"
    terminal = main.attach("attach")
    words = [
        "popup",
        "-E",
        "-B",
        "-xR",
        "-y9999",
        "-w",
        "50%",
        "-h3",
        'echo "in[$TMUX_PANE]"; read n; exit $n',
    ]
    caller = main.mux.spawn([MUXD_TMUX, *words], stdout=subprocess.PIPE)
    wait_for(lambda: terminal.lines[21][40:].startswith("in[]"), "the popup, at the bottom right")
    terminal.enter("5")
    assert caller.wait() == 5
    words = ["menu", "-T", "#S", "Pick #W", "p", "set -g @picked '#W'", "", "-Off", "x", ""]
    caller = main.mux.spawn([MUXD_TMUX, *words])
    terminal.expect("Pick first")
    assert caller.poll() is None
    terminal.type("xp")
    expect_gone(terminal, "Pick first")
    assert caller.wait() == 0
    wait_until_equal(lambda: main.value("#{@picked}"), "first")


def test_the_status_line_can_have_several_rows_of_its_own(main):
    row = "#[fg=red]L#[align=centre]#S#[align=right]R"
    main("set", "-g", "status", "2", ";", "set", "-g", "status-format[1]", row)
    terminal = main.attach("attach")
    expect_status(terminal, r"^L {37}main {37}R$")
    assert terminal.lines[-2].startswith("[main] 0:first*")
    assert main.value("#{window_height} #{status}") == "22 2"


def test_a_read_only_client_changes_nothing(main):
    terminal = main.attach("attach", "-r")
    press(terminal, "c")
    terminal.expect("Client is read-only")
    assert main.value("#{session_windows}") == "1"


def test_a_read_only_client_can_leave_copy_mode_and_cannot_reach_others(main):
    writer, reader = main.attach("attach"), main.attach("attach", "-r")
    press(reader, "[")
    reader.expect("[0/0]")
    reader.type("q")
    expect_gone(reader, "[0/0]")
    control = main.control("attach", "-r")
    for line in (f"switchc -r -c {writer.name}", "attach -c /etc", "refresh -f !read-only"):
        assert control.ask(line) == (["client is read-only"], False)


def test_the_session_that_was_typed_in_last_is_the_current_one(main):
    terminal = main.attach("attach")
    main("new", "-d", "-s", "twin", "-t", "main")
    assert main.value("#S") == "twin"
    terminal.type("x")
    wait_until_equal(lambda: main.value("#S"), "main")


def test_a_popup_can_hold_another_session_and_a_pane_cannot(main):
    terminal = main.attach("attach")
    press(terminal, ":popup -E 'tmux new -A -s scratch cat'\r")
    terminal.expect("[scratch]")
    main("respawnp", "-kt", "main:", "tmux attach -t scratch; cat")
    main.mux.expect("main", "sessions should be nested with care")


def test_the_chooser_has_tmuxs_keys(main):
    main("neww", "-d", "-n", "second", "cat", ";", "neww", "-d", "-n", "third", "cat")
    terminal = main.attach("attach")
    for keys, window in (("wj\r", "second"), ("w3", "third"), ("w/fir\r\r", "first")):
        press(terminal, keys)
        expect_status(terminal, rf"{window}\*")
    press(terminal, "tq", "wq")
    terminal.type("typed")
    terminal.expect_line("typed")


def test_a_themes_borders_tints_and_selection_show(main):
    main("set", "-g", "pane-border-lines", "heavy", ";", "set", "-g", "window-style", "bg=colour53")
    main("set", "-g", "mode-style", "bg=colour99", ";", "splitw", "-h", "echo word; cat")
    terminal = main.attach("attach")
    terminal.expect("┃word")
    terminal.expect_raw(b"48;5;53m")
    main("copy-mode", ";", "send", "-X", "cursor-up", ";", "send", "-X", "select-word")
    terminal.expect_raw(b"48;5;99mword")


def test_commands_after_new_run_before_a_quick_program_can_end_the_session(mux, tmux):
    tmux.configure("set -g exit-unattached on")
    terminal = tmux.attach("new", "true", ";", "set", "remain-on-exit", ";", "neww", "cat")
    expect_status(terminal, r"0:.*dead.* 1:.*\*")
    press(terminal, "d")
    wait_for(lambda: not mux.socket.exists(), "the server's end")
