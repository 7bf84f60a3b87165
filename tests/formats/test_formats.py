"""The format language, beside tmux's own answers."""

import re
import time

import pytest
from harness import Tmux

from muxctl import LimitExceeded, UsageError
from muxd.model.public_events import PUBLIC_NAMES
from muxd.view.variables import VARIABLES
from muxproto.commands.event_names import EVENT_NAMES

pytestmark = pytest.mark.any_server

OPTIONS = {
    "@a": "hello world",
    "@format": "#S:#{@a}",
    "@zero": "0",
    "@empty": "",
    "@year": "%Y",
    "@wide": "日本語text",
    "@styled": "#[fg=red]abc#[default]def",
    "@time": "1700000000",
    "@path": "/a/b/",
    "@quotes": 'a "b" $c #d',
}
# Every release of tmux since 3.3 gives the same for these.
AS_IN_TMUX = r"""
#S #I #W #P ## #, #} #x
#{session_name}#{nope}
#{?@zero,a,b}#{?@a,a,b}#{?@empty,a,b}#{?nope,a,b}#{?1,a,b}#{?#S,y,n}
#{?#{==:#S,main},y#,z,n} #{?@a,#[fg=white#,bg=red],x}#W
#{==:a,a}#{!=:a,a}#{<:10,9}#{>=:b,a}#{==:a,a,b}#{||:0,#{@a}}#{&&:1,0}
#{m:*ell*,#{@a}}#{m/r:^h.*d$,#{@a}}#{m/ri:^HE,#{@a}}#{m/r:[[:space:]],#{@a}}#{m:[^h]*,xa}
#{C:Start}#{C/r:^Sta}#{C:nope}#{C/i:start}
#{e|+:1,2} #{e|*|f|4:5.5,3} #{e|%%:7,3} #{e|/:7,2} #{e|/|f:7,2} #{e|>=:10,9} #{e|+:a,1}|#{a:98}
#{=5:@a}|#{=-5:@a}|#{=/5/...:@a}|#{=/-5/...:@a}|#{=50:@a}|#{=3:@wide}|#{=4:@styled}
#{p15:@a}|#{p-15:@a}|#{p12:@wide}|#{p#{e|+:10,4}:@a}|#{n:@wide} #{w:@wide} #{w:@styled}
#{t:@time}|#{t:@a}|#{b:@path}|#{d:@path}|#{d:@a}|#{q:@quotes}|#{q/h:@quotes}
#{@format}|#{E:@format}|#{E:@year}|#{T:@year}|#{T;=2:@year}|#{E;=4:@format}
#{W:#I:#W ,[#I] }|#{P:#P ,<#P> }|#{S:#S }|#{W:#{P:#I.#P }}|#{N:one}#{N/w:x}#{N/s:main}
#{s/l/L/:@a}|#{s/(h)(e)/\2\1/:@a}|#{s/L/_/i:@a}|#{s|o|/|:@a}|#{s/l/1/;s/o/2/:@a}
#{l:#{?a,b,c}}|#{l:#S}|##[fg=red] #[fg=#00ff00,bg=#{@zero}] ####|100% %%
#{window_panes} #{pane_width}x#{pane_height} #{pane_right} #{pane_at_left}#{pane_at_right} #F
#{session_windows} #{pane_active} #{cursor_y} #{pane_dead} #{base-index} #{synchronize-panes}
"""
# tmux 3.6 gives these, which earlier releases lack.
AS_IN_NEWER_TMUX = {
    "#{?@a,x}#{?@zero,x}|#{?@zero,a,@a,b,c}#{?@zero,a,@zero,b,c}": "x|bc",
    "#{&&:1,1,1}#{||:0,0,1}#{!:0}#{!!:abc}#{!:#{@a}}|#{R:ab,3}": "11110|ababab",
    "#{W/r:#W }|#{W:#I#{?loop_last_flag,,-}}|#{c:colour100}": "two one |0-1|878700",
    "#[fg=#FF0000]": "#[fg=#FF0000]",
}
PROGRAM = ["sh", "-c", "echo Start here; cat"]


@pytest.fixture
def session(client):
    client.set("status", False)
    session = client.new("main", PROGRAM)
    session.pane.window.rename("one")
    session.new_window(["cat"], name="two")
    session.split(["cat"], right=True)
    session.wait("Start")
    for name, value in OPTIONS.items():
        client.set(name, value)
    return session


def test_formats_give_what_tmux_gives(mux, session):
    with Tmux(PROGRAM, socket=mux.directory / "peer", env=mux.environment()) as tmux:
        tmux.run("rename", "main", ";", "renamew", "one", ";", "neww", "-dn", "two", "cat")
        tmux.run("splitw", "-dh", "cat")
        tmux.expect("Start")
        tmux.run(*(word for pair in OPTIONS.items() for word in ("set", "-g", *pair, ";")))
        for line in AS_IN_TMUX.strip().splitlines():
            assert session.format(line) == tmux.run("display", "-p", line).rstrip("\n")
    assert {line: session.format(line) for line in AS_IN_NEWER_TMUX} == AS_IN_NEWER_TMUX


def test_every_variable_can_be_read_with_and_without_a_client(mux, client):
    everything = "".join(f"{name}=#{{{name}}}\n" for name in VARIABLES)
    assert f"\npid={client.status()['pid']}\n" in client.format(everything)
    pane = client.new("main", ["cat"]).pane
    terminal = mux.attach(cols=90)
    facts = dict(re.findall(r"(\w+)=(.*)", pane.format(everything)))
    expected = {"client_tty": terminal.name, "pane_id": pane.id, "pane_width": "90"}
    expected |= {"pane_current_command": "cat", "pane_current_path": str(mux.home)}
    assert expected.items() <= facts.items()


def test_every_event_can_have_a_hook():
    assert {*PUBLIC_NAMES.values(), "recording_started", "recording_stopped"} == set(EVENT_NAMES)


def test_lists_take_a_format(mux, client, session):
    mux.attach()
    client.set_buffer("some text", "mine")
    for words, expected in {
        ("list", "-F", "#S\t#{session_windows}"): "main\t2\n",
        ("windows", "--format", "#I:#W#F %Y"): "0:one* %Y\n1:two %Y\n",
        ("panes", "main:0", "--format", "#{line} #P #(echo #P)"): "0 0 0\n1 1 1\n",
        ("clients", "--format", "#{client_width} #S"): "80 main\n",
        ("buffers", "--format", "#{buffer_name} #{buffer_size}"): "mine 9\n",
        ("format", "#{window_name} %Y", "main:1"): f"two {time.strftime('%Y')}\n",
    }.items():
        assert mux.run(*words).stdout == expected


def test_a_job_runs_once_even_if_its_command_changes_meanwhile(mux, session):
    job = "#(echo >> runs; muxctl title new; echo #T)"
    session.set_title("old")
    assert (session.format(job), mux.written("runs")) == ("old", "\n")


def test_released_commands_take_a_format_as_plain_text(mux, client):
    pane = client.new("#{x}", ["cat"]).pane
    mux.run("send", pane.id, "#{pane_id} #(touch x)", "--enter")
    pane.wait(re.escape("#{pane_id} #(touch x)"))
    assert session_names(client) == ["#{x}"]


def session_names(client):
    return [session.name for session in client.sessions()]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x" * 20_000, "too long: at most 16384"),
        ("#{?a," * 40 + "}" * 40, "nested too deeply"),
        ("#{E:@self}", "does an option expand itself"),
        ("#{E:@twice}", "nested too deeply"),
        ("#{W:" * 20 + "x" + "}" * 20, "takes too long"),
        ("#{p999999999:@a}", "too much text"),
        ("#{R:#{R:abc,1000},1000}", "too much text"),
        ("#{m/r:(a|aa)+$,#{R:a,50}!}", "backtracks too much"),
        ("#{m/r:(a|aa)+$,#{R:a,18}!}" * 500, "at most 0.1 s"),
        ("#{m:#{R:[,6000},x}", "glob is too long"),
    ],
    ids=range(10),
)
def test_a_format_past_a_limit_is_refused(session, text, complaint):
    session.set("@self", "#{E:@self}")
    session.set("@twice", "#{E:@twice}#{E:@twice}")
    with pytest.raises(LimitExceeded, match=complaint):
        session.format(text)


def test_an_unclosed_format_is_refused(client):
    with pytest.raises(UsageError, match="no closing }"):
        client.format("#{host")
