"""`run` in four real shells: exact output and status, turns, refusals and interrupts."""

import os
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import MUXCTL, PROMPT, Puppet, wait_for
from shells import SHELLS, run

from muxctl import LimitExceeded, Refused, TimedOut

VI_MODE = {
    "bash": ["-o", "vi"],
    "zsh": ["-o", "vi"],
    "fish": [
        "-C",
        "source $__fish_data_dir/config.fish; set fish_key_bindings fish_vi_key_bindings",
    ],
}
SLEEPER = "sh -c 'echo started; exec sleep 600'"


def caller(mux, shell, line):
    """A `muxctl run` whose command has printed its first line."""
    argv = [MUXCTL, "run", shell.name, "-c", line]
    process = mux.spawn(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert process.stdout.readline() == b"started\n"
    return process


def assign(kind, name, value):
    return f"set {name} {value}" if kind == "fish" else f"{name}={value}"


def test_runs_in_a_row_have_the_right_output_and_status(shell, kind):
    chance = random.Random(kind)
    for number in range(250):
        status, end = chance.randrange(256), chance.choice(["", "\n", "\n\n", " "])
        if number % 5:
            assert run(shell, ["printf", "%s", f"{number}{end}"]) == (0, f"{number}{end}")
        else:
            assert run(shell, f"sh -c 'echo {number} >&2; exit {status}'") == (
                status,
                f"{number}\n",
            )


def test_words_stay_words(shell):
    words = [
        *["'", '"', "\\", "\\\\", "\\'", "$HOME", "$(id)", "`id`", "!!", "!$", "*", "~", "{a,b}"],
        *["(id)", ";", "&", "|", ">", "#", "%1", "=ls", "", " ", "a  b", "a\nb", "a\tb", "-n"],
        *["é日本🙂", "@LINE@", "@BOUNDARY@", "x" * 20_000],
    ]
    assert run(shell, ["printf", "<%s>", *words]) == (0, "".join(f"<{word}>" for word in words))
    controls = bytes(range(1, 256))
    status, output = run(shell, ["sh", "-c", 'printf %s "$0" | od -An -v -tx1', controls])
    assert (status, bytes.fromhex(output)) == (0, controls)
    assert run(shell, ["echo hi"])[0] == 127


def test_output_is_plain_text_and_nothing_else(shell):
    assert run(shell, ["printf", r"\033[1;31mred\033[m\033]0;title\007\n"]) == (0, "red\n")
    assert run(shell, ["printf", rf"{PROMPT} \033]133;D;0\007a\n"]) == (0, f"{PROMPT} a\n")
    assert run(shell, "true") == run(shell, "") == run(shell, "# a comment") == (0, "")
    assert run(shell, "false") == (1, "")
    assert run(shell, "echo one\n\necho two # note\necho 'a\nb'\nfalse\n") == (
        1,
        "one\ntwo\na\nb\n",
    )


def test_directory_variables_and_functions_persist(mux, shell, kind):
    define = "function hi; echo hi; end" if kind == "fish" else "hi() { echo hi; }"
    for line in ("cd /usr", assign(kind, "kept", "42"), "export SENT=on", define):
        assert run(shell, line) == (0, "")
    assert run(shell, "pwd; echo $kept; printenv SENT; hi") == (0, "/usr\n42\non\nhi\n")
    shell.wait("typed-42", after=shell.send("echo typed-$kept", enter=True), timeout=20)
    assert sorted(mux.socket.parent.glob("socket.????????????")) == []


def test_bad_lines_fail_and_leave_the_shell_usable(shell):
    for line in ("echo 'open", "if true", "echo )", "no-such-program", "echo ${nope?}", "ls /no*"):
        status, output = run(shell, line)
        assert status, line
        assert output, line
        assert run(shell, "echo fine") == (0, "fine\n"), line


@pytest.mark.parametrize("line", ["echo $(ls", "diff <(ls", 'echo "$(echo "$(ls', "echo it's"])
def test_an_unclosed_line_gives_one_error_and_does_bash_no_harm(bash, line):
    for _ in range(5):
        status, output = run(bash, line)
        assert (status, len(output.splitlines())) == (2, 1), output
        assert run(bash, "echo fine") == (0, "fine\n")


def test_a_line_may_end_in_a_backslash(bash):
    assert run(bash, "echo a \\") == (0, "a \\\n")


def test_return_gives_its_status(shell):
    assert run(shell, "echo a; return 3; echo b") == (3, "a\n")
    assert run(shell, "echo fine") == (0, "fine\n")


def test_exit_gives_its_status(shell):
    status, output = run(shell, "echo bye; exit 7")
    assert status == 7
    assert output.startswith("bye\n")


def test_a_command_may_change_the_prompt(shell, kind):
    """As a virtual environment's `activate` does."""
    line = "function fish_prompt; echo '(env) '; end" if kind == "fish" else 'PS1="(env) $PS1"'
    assert run(shell, line) == (0, "")
    assert run(shell, "false") == (1, "")
    assert run(shell, "echo fine") == (0, "fine\n")
    if kind != "fish":
        # A run ends before the prompt is printed, and keys sent meanwhile would echo ahead of it.
        shell.wait(rf"^fine\n\(env\) {PROMPT}")
        shell.wait(rf"^=\(env\) {PROMPT} =$", after=shell.send('echo "=$PS1="', enter=True))


def test_output_far_larger_than_the_ring_arrives_whole(shell):
    status, output = run(shell, ["seq", "400000"])
    whole = output == "".join(f"{number}\n" for number in range(1, 400_001))
    assert (status, whole) == (0, True)


def test_a_caller_far_behind_is_told_what_it_missed_and_slows_nothing(mux, bash):
    size, received = 80_000_000, []

    def stall(data):
        wait_for((mux.home / "flooded").exists, "the flood to end", timeout=60)
        received.append(len(data))

    with pytest.raises(LimitExceeded, match=r"missed \d+ bytes") as failure:
        bash.run(f"head -c {size} /dev/zero | tr '\\0' x; touch flooded", on_output=stall)
    assert f"missed {size - sum(received)} bytes" in str(failure.value)
    assert run(bash, "echo fine") == (0, "fine\n")


def test_concurrent_runs_take_turns(shell):
    def one(number):
        return run(shell, f"echo {number}; sh -c 'echo {number}; exit {number}'")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(one, range(16))) == [(n, f"{n}\n{n}\n") for n in range(16)]


def test_a_run_that_times_out_in_the_queue_disturbs_nothing(mux, bash):
    first = caller(mux, bash, "echo started; read answer; echo got $answer")
    with pytest.raises(TimedOut):
        bash.run("touch queued", timeout=0.1)
    bash.send("yes", enter=True)
    assert first.communicate(timeout=20) == (b"yes\ngot yes\n", b"")
    assert run(bash, "test -e queued") == (1, "")


def test_busy_panes_are_refused_and_not_typed_into(mux, start):
    puppet = Puppet(mux)
    panes = [start(*puppet.argv), start("sh", "-c", "echo ready-1; read line")]
    puppet.print("ready-1")
    for argv in SHELLS.values():
        panes.append(start(*argv))
        panes[-1].wait(PROMPT, timeout=20)
        panes[-1].send("sh -c 'echo ready-$#; exec cat'", enter=True)

    def refused(pane):
        pane.wait(r"ready-\d", timeout=20)
        before = pane.capture()
        with pytest.raises(Refused, match="busy"):
            run(pane, "echo typed")
        assert pane.capture() == before

    with ThreadPoolExecutor(len(panes)) as pool:
        list(pool.map(refused, panes))
    panes[0].send("only this")
    puppet.expect(b"only this")


def test_a_time_out_interrupts_the_whole_line(shell, kind):
    assert run(shell, "cd /usr") == (0, "")
    # fish's `read` takes an interrupt for its own, and the line goes on, also at the prompt.
    for line in (f"{SLEEPER}; cd /", "read answer; cd /")[: 1 if kind == "fish" else 2]:
        with pytest.raises(TimedOut):
            shell.run(line, timeout=0.15)
        assert run(shell, "pwd") == (0, "/usr\n"), line


def test_the_callers_ctrl_c_and_a_watchers_interrupt_the_command(mux, shell):
    process = caller(mux, shell, SLEEPER)
    os.kill(process.pid, signal.SIGINT)
    assert process.wait(20) in (130, -signal.SIGINT)
    assert b"Traceback" not in process.stderr.read()
    assert run(shell, "echo fine") == (0, "fine\n")

    process = caller(mux, shell, SLEEPER)
    shell.keys("C-c")
    assert process.wait(20) == 130
    assert run(shell, "echo fine") == (0, "fine\n")


def test_a_command_that_ignores_interrupts_is_ended(start):
    def stubborn(argv):
        shell = start(*argv)
        assert run(shell, "cd /usr") == (0, "")
        with pytest.raises(TimedOut):
            shell.run(["sh", "-c", "trap '' INT; exec sleep 600"], timeout=0.5)
        return run(shell, "pwd")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(stubborn, SHELLS.values())) == [(0, "/usr\n")] * 4


def test_killing_a_raw_mode_program_leaves_the_terminal_usable(start):
    dash = start("dash")
    assert run(dash, "true") == (0, "")
    with pytest.raises(TimedOut):
        dash.run(["sh", "-c", "trap '' INT; stty raw; exec sleep 600"], timeout=0.3)
    assert run(dash, "echo fine") == (0, "fine\n")


@pytest.mark.parametrize("kind", ["bash", "zsh", "dash"])
def test_tracing_shows_nothing_of_how_a_run_works(shell, kind):
    assert run(shell, "set -x")[0] == 0
    status, output = run(shell, "echo fine")
    assert status == 0 and "fine" in output.splitlines()
    if kind != "zsh":  # whose trace cannot be redirected from inside a sourced file
        assert output.splitlines()[-1] == "fine" and "muxd" not in output


def test_a_half_typed_line_is_not_run(shell, kind):
    shell.wait(PROMPT, timeout=20)
    shell.send("echo 'half typed")
    if kind != "dash":
        shell.keys("Left", "Left")
    shell.wait("half typed", timeout=20)
    assert run(shell, "echo fine") == (0, "fine\n")


@pytest.mark.parametrize("kind", VI_MODE)
def test_vi_mode(start, kind):
    shell = start(*SHELLS[kind], *VI_MODE[kind])
    assert run(shell, "echo inserting") == (0, "inserting\n")
    shell.wait("half", after=shell.send("echo half"), timeout=20)
    assert run(shell, "echo typing") == (0, "typing\n")
    shell.wait("half", after=shell.send("echo half"), timeout=20)
    shell.keys("Escape", "0")
    assert run(shell, "echo commanding") == (0, "commanding\n")


@pytest.mark.parametrize("keys", [[], VI_MODE["fish"]], ids=["emacs", "vi"])
def test_half_a_line_is_not_run_when_fish_misses_the_ctrl_c(start, keys):
    fish = start(*SHELLS["fish"], *keys)
    assert run(fish, r"bind -M default \cc true; bind -M insert \cc true") == (0, "")
    fish.wait("half", after=fish.send("echo half"), timeout=20)
    fish.keys("Left", "Left")
    assert run(fish, "echo fine") == (0, "fine\n")


def test_a_watcher_sees_each_command_and_its_output(mux, shell):
    watcher = mux.attach(shell.name)
    watcher.expect(PROMPT)
    run(shell, "echo one")
    run(shell, ["echo", "two words"])
    seen = [f"{PROMPT} echo one", "one", f"{PROMPT} echo 'two words'", "two words", PROMPT]
    wait_for(lambda: watcher.lines[:5] == seen, repr(seen))


def test_the_command_line(mux):
    mux.new("login")
    done = mux.run("run", "login", "--", "sh", "-c", 'echo "$0"; exit 3', "$x !", check=False)
    assert (done.returncode, done.stdout, done.stderr) == (3, "$x !\n", "")
    done = mux.run("run", "login", "--timeout", "0.3", "-c", "sleep 600", check=False)
    assert (done.returncode, done.stdout) == (124, "")
    assert "timed out" in done.stderr
    for words in ([], ["-c", "true", "--", "true"], ["--timeout", "soon", "-c", "true"]):
        assert mux.run("run", "login", *words, check=False).returncode == 2, words
    done = mux.run("run", "nowhere", "-c", "true", check=False)
    assert (done.returncode, "nowhere" in done.stderr) == (1, True)
    mux.run("kill", "login")
