"""What a program asks of the user's terminal: the clipboard, notifications, and room for emoji."""

import re
from base64 import b64encode

import pytest
from harness import MUXCTL, Puppet, wait_for, wait_until_equal

pytestmark = pytest.mark.any_server


def copies(text):
    return f"\x1b]52;c;{b64encode(text.encode()).decode()}\a"


@pytest.mark.parametrize("status", ["off", "on"], ids=["direct", "composed"])
def test_set_clipboard_guards_the_clipboard(mux, client, status):
    mux.configure(f'status = "{status}"')
    puppet = Puppet(mux).start()
    terminal = mux.attach("main")
    for setting in ("off", "external", "on"):
        client.tmux("set", "-s", "set-clipboard", setting)
        puppet.print(f"{copies(setting)}after {setting} ")
        terminal.expect(f"after {setting}")
    terminal.expect_raw(copies("external").encode())
    terminal.expect_raw(copies("on").encode())
    assert copies("off").encode() not in terminal.raw
    assert client.tmux("list-buffers", "-F", "#{buffer_sample}").output == "on\n"


def test_the_longest_notification_arrives_and_its_query_is_answered(mux):
    puppet = Puppet(mux).start()
    terminal = mux.attach("main")
    puppet.print(f"\x1b]99;i=1:p=body;{'long ' * 819}!\x1b\\")
    terminal.expect_raw(b"long long long")
    puppet.print(f"\x1b]777;notify;t;{'wide ' * 819}!\a")
    terminal.expect_raw(b"wide wide wide")
    puppet.print("\x1b]99;i=a1:p=?;\x1b\\\x1b]99;i=$(x):p=?;\a")
    answer = b"\x1b]99;i=%s:p=?;o=always:p=title,body,?"
    puppet.expect(answer % b"a1" + b"\x1b\\" + answer % b"0" + b"\a")


def test_a_result_that_nobody_has_told_gets_a_neutral_mark(mux, client):
    mux.configure("done_after = 1")
    session = client.new("main", ["sh"])
    job = session.pane
    session.new_window(["cat"], focus=True)
    terminal = mux.attach("main")
    job.send("sleep 1.3; false", enter=True)
    terminal.expect("•")
    assert "✓" not in terminal.text
    assert (job.info()["program_state"], job.info()["program_result_unknown"]) == ("done", True)


@pytest.mark.parametrize("status", ["off", "on"], ids=["direct", "composed"])
def test_emoji_show_inside_a_real_tmux(mux, status):
    mux.configure(f'status = "{status}"')
    puppet = Puppet(mux).start()
    outer = mux.tmux(MUXCTL, "attach", "main")
    wait_for(lambda: mux.json("clients"), "the client")
    puppet.print("a⚠️ careful\r\n🇯🇵 flag 👩‍🔬 end")
    # Before 3.6, tmux gives the warning sign one cell, and so shows a gap after it.
    wait_until_equal(lambda: outer.text.split()[:6], ["a⚠️", "careful", "🇯🇵", "flag", "👩‍🔬", "end"])


def test_the_emoji_of_a_flood_are_put_right_when_it_is_over(mux):
    (mux.home / "lines").write_text("".join(f"{n:04} 👍🏽|\n" for n in range(2000)))
    mux.new("main", "sh", "-c", "echo ready; read go; cat lines; exec cat")
    recorder = mux.attach("main")
    recorder.expect("ready")
    recorder.enter("")
    recorder.expect("1999")
    # Most are sent as they came, and a repaint then places the cursor after each on the screen.
    assert recorder.raw.count("👍🏽|".encode()) > 1000
    wait_for(lambda: re.search(rb"1990 [^|]*\x1b\[\d+G\|", recorder.raw), "a repaint")
