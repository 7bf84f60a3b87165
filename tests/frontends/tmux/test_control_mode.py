"""Control mode, as iTerm2 and overmind use it."""

import re

from harness import wait_for
from harness.dialect import MUXD_TMUX
from harness.killing import crash


def test_blocks_notices_and_output_come_in_order(main):
    control = main.control("attach")
    opening = control.until("%session-changed")
    assert re.fullmatch(
        r"%begin (\d+ \d+ 0)\n%end \1\n%session-changed \$\d+ main", "\n".join(opening)
    )
    assert control.ask("display -p 'a\tb'") == (["a\tb"], True)
    assert control.ask("nope") == (["parse error: unknown command: nope"], False)
    assert control.ask("selectw -t :9 ; display -p skipped") == (["can't find window: 9"], False)

    (made,), _ = control.ask("neww -P -F '#{window_id} #D' 'printf \"\\033[1mé\\\\\\\\\"; cat'")
    window, pane = made.split()
    assert f"%window-add {window}" in control.until(f"%output {pane}")
    assert control.output(pane) == "\\033[1mé\\134"
    control.ask("refresh -C 100,30")
    assert ",100x30,0,0," in control.until(f"%layout-change {window}")[-1]
    control.ask("refresh -B 'name:@*:#W' ; renamew new")
    control.until(f"%window-renamed {window} new")
    control.until(f"%subscription-changed name {main.value('#{session_id}')} {window} 1 - : new")
    main("set-hook", "-g", "after-rename-window", "display -p hooked")
    control.ask("renamew again")
    assert control.until("hooked")[-2].endswith(" 0")
    control.send("")
    control.until("%exit")
    assert (control.process.wait(), main("lsc")) == (0, "")
    assert "skipped" not in control.lines


def test_a_client_that_stops_reading_blocks_nothing_and_is_paused(main):
    control = main.control("attach", "-f", "pause-after=1")
    control.until("%session-changed")
    pane = main.value("#D")
    main("respawnp", "-k", "seq 400000; echo done; sleep 1.1; echo later; cat")
    main.mux.expect("main", "later")
    assert control.until("%pause")[-1] == f"%pause {pane}"
    control.ask(f"refresh -A '{pane}:continue' ; send again")
    control.until(f"%continue {pane}")
    assert control.until(f"%extended-output {pane}")[-1].endswith(" : again")


def test_double_c_wraps_it_all_in_one_sequence(main):
    terminal = main.mux.terminal(MUXD_TMUX, "-CC", "attach")
    terminal.expect_raw(b"%session-changed")
    terminal.type("display -p hi\r")
    terminal.expect_raw(b"\r\nhi\r\n%end")
    main("detach-client")
    assert terminal.wait() == 0
    terminal.expect_raw(b"%exit\r\n\x1b\\")
    assert terminal.raw.startswith(b"\x1bP1000p%begin")


def test_a_client_carries_on_through_an_upgrade_and_a_crash(mux, tmux):
    control = tmux.control("new", "i=0; while :; do i=$((i+1)); echo $i; sleep .01; done")
    control.until("%output")
    for change in (lambda: mux.run("upgrade"), lambda: crash(mux)):
        control.send("display -p one ; wait-for never ; display -p three")
        control.until("one")
        control.until("%begin")
        change()
        control.until("three")
        assert control.ask("display -p '#{client_control_mode}'") == (["1"], True)
        control.until("%output")
    numbers = list(
        map(int, re.findall(r"(\d+)\\015\\012", control.output("%0").replace("\\012", "\\012 ")))
    )
    assert numbers == list(range(1, len(numbers) + 1))
    control.send("kill-session")
    control.until("%exit")
    wait_for(lambda: not mux.socket.exists(), "the server's end")


def test_muxctl_lists_a_control_client(main):
    main.control("attach").until("%session-changed")
    assert [(row["session"], row["view"]) for row in main.mux.json("clients")] == [
        ("main", "control")
    ]
    assert "control" in main.mux.run("clients").stdout
