import pytest

from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.manual import help_text, synopsis
from muxproto.commands.parsing import find, parse, parse_line
from muxproto.wire.errors import UsageError


@pytest.mark.parametrize(
    ("line", "name", "args"),
    [
        ("ls --json", "list", {"json": True}),
        ("attach -rd a", "attach", {"name": "a", "read_only": True, "detach_others": True}),
        ("new --size=9X5 -eA=1 -e B=", "new", {"size": [9, 5], "env": [b"A=1", b"B="]}),
        ("new a -- ls --help -- ''", "new", {"name": "a", "argv": [b"ls", b"--help", b"--", b""]}),
        ("resize 1000x1", "resize", {"size": [1000, 1]}),
        ("resize a", "resize", {"target": "a"}),
        ("resize a 1x2", "resize", {"target": "a", "size": [1, 2]}),
        ("rename -- a -b", "rename", {"target": "a", "name": "-b"}),
        ("kill --help", "help", {"command": "kill"}),
        ("", "help", {}),
    ],
)
def test_words_become_arguments(line, name, args):
    assert parse_line(line) == (COMMANDS[name], args)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("atach", "did you mean 'attach'"),
        ("list --jsno", "did you mean --json"),
        ("list --json=1", "takes no value"),
        ("new --size", "needs COLSxROWS"),
        ("new a vim", "goes after --"),
        ("new -e =1", "K=V"),
        ("new --cwd ''", "a path"),
        ("kill", "needs TARGET"),
        ("capture --format pdf", "one of text, ansi"),
        ("new 'a", "quotes"),
        *((f"new --size {size}", "COLSxROWS") for size in ["0x5", "1001x5", "80", "-1x5", "٣x٣"]),
    ],
)
def test_misuse_is_explained(line, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse_line(line)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("send-keys -t a ls Enter", "here that is 'send TARGET TEXT --enter' or 'keys "),
        ("last-pane", "here that is 'focus --last'"),
        ("has-session -t a", "here that is 'panes SESSION'"),
        ("set-option -g mouse on", "here that is 'set OPTION VALUE"),
        ("clock-mode", "here that is 'clock'"),
        ("set -g mouse on", r"'-g' \(leave it out"),
        ("bind -n M-x zoom", "here that is --table root"),
        ("bind v split -h", "in one pair of quotes"),
        ("attach -t a", "leave it out, as in 'attach NAME'"),
        ("new -d -s a", "leave it out, as in 'new NAME'"),
        ("kill -ta", "leave it out, as in 'kill TARGET'"),
        ("resize-pane -L 5", r"'-L' \(did you mean --left"),
        ("list -t a", "has no option '-t': see"),
        ("-L a list", "unknown option '-L'"),
    ],
)
def test_tmux_habits_are_answered_with_what_to_type(line, advice):
    with pytest.raises(UsageError, match=advice):
        parse_line(line)


@pytest.mark.parametrize("name", ["", "a:b", "a\n", "\x1b[m", "\x9b", "\udcff", "80x24", "%3"])
def test_bad_names_are_refused_in_printable_words(name):
    with pytest.raises(UsageError, match="bad name") as refusal:
        parse(["new", name])
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize("name", ["x" * 128, "日本語", "a b", "v1.2", "0", "%", "<b>"])
def test_good_names(name):
    assert parse(["new", name])[1] == {"name": name}


@pytest.mark.parametrize(
    "args",
    [
        {"name": b"a"},
        {"name": "x" * 129},
        {"detached": 1},
        {"size": [80]},
        {"size": [True, True]},
        {"argv": b"ls"},
        {"argv": ["ls"]},
        {"argv": [b"a\0b"]},
    ],
)
def test_arguments_off_the_wire_are_checked(args):
    with pytest.raises(UsageError):
        find("new").check(args)


def test_checking_fills_in_what_is_missing_and_drops_what_is_unknown():
    assert find("windows").check({"later": 1}) == {"target": None, "json": False, "format": None}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_help_covers_the_table_and_its_examples_parse(command):
    assert command.summary in help_text(None)
    page = help_text(command.name, "muxctl ")
    assert page.startswith(f"usage: muxctl {command.name}")
    assert all(flag in page for arg in command.args for flag in arg.flags)
    for example in command.examples:
        assert parse_line(example)[0] is command


def test_a_synopsis_brackets_what_is_optional():
    assert synopsis(find("attach")) == "attach [NAME] [-r] [-d] [--no-create] [-- CMD…]"
    assert synopsis(find("rename")) == "rename TARGET NEW"


def test_h_is_help_unless_the_command_has_a_use_for_it():
    assert parse_line("split -h")[1] == {"right": True}
    assert parse_line("join :1 -v")[1] == {"source": ":1", "down": True}
    assert parse_line("split --help")[0].name == parse_line("kill -h")[0].name == "help"
