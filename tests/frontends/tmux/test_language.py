"""tmux's config language, with no server. Each expected line is what tmux 3.6a prints."""

import pytest

from muxd.frontends.tmux import grammar, key_names
from muxd.frontends.tmux.default_keys import OWN_KEYS, default_keys
from muxd.frontends.tmux.script import answered
from muxproto.wire.errors import MuxError


class Around:
    def __init__(self):
        self.variables = {"HOME": "/home/me", "V": "a b"}

    def variable(self, name):
        return self.variables.get(name, "")

    def assign(self, name, value, hidden):
        self.variables[name] = value

    def holds(self, condition):
        return condition not in ("", "0", "#{no}")

    def alias(self, name):
        return {"two": "next ; display -p"}.get(name)


def read(text):
    return grammar.parse(text, Around(), "file").printed()


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("send-key -lt0 x", "send-keys -l -t 0 x"),
        ("neww -d ; splitw\nnext", "new-window -d ; split-window ;; next-window"),
        ("send $V '$V' \"${V}c\" \\$V", 'send-keys "a b" "\\$V" "a bc" "\\$V"'),
        ("send ~/x '~' \"~/y\" a~", "send-keys /home/me/x \\~ /home/me/y a~"),
        ("send \\033 \\u00e9 \\303\\251 \\n", "send-keys \\033 é é \\n"),
        ("send a#b #{comment}", 'send-keys "a#b"'),
        ("send a \\\n  b\r\nnext\r\n", "send-keys a b ;; next-window"),
        ("send 'a\n   # gone\n   b'", "send-keys a\\n\\nb"),
        ("bind x send a \\; next", "bind-key x send a \\; next"),
        ("if x {\n next\n prev } { }", "if-shell x { next-window ;; previous-window } {  }"),
        ("W=1\n%if $W\nnext\n%else\nprev\n%endif", "next-window"),
        ("%if #{no}\nnonsense\n%elif 1\nlast\n%endif", "last-window"),
        ("%if 0 next %else prev %endif", "previous-window"),
        ("%if 1\nW=1\n%elif 0\n%else\nW=3\n%endif\nsend $W", "send-keys 3"),
        (r"""send '"\n' '"'a""", r"""send-keys "\"\\n" '"a'"""),
        ("two x", "next-window ; display-message -p x"),
    ],
)
def test_text_reads_as_in_tmux(text, printed):
    assert read(text) == printed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("next\n\nnope", "file:3: unknown command: nope"),
        (
            "next \\\n -a\nkill-s",
            "file:3: ambiguous command: kill-s, could be: kill-server, kill-session",
        ),
        ("next -Q", "file:1: command next-window: unknown flag -Q"),
        ("next -t", "file:1: command next-window: -t expects an argument"),
        ("rename", "file:1: command rename-session: too few arguments (need at least 1)"),
        ("next }", "file:1: syntax error"),
        ("%if 1\nnext", "file:2: syntax error"),
        ("send \\400", "file:1: invalid octal escape"),
        ("send ${a-b}", "file:1: invalid environment variable"),
        ("if x {" * 60, "file:1: nested too deeply: at most 50 levels"),
        ("#" * (2 << 20), "file is too long: at most 1 MiB"),
    ],
    ids=range(11),
)
def test_a_mistake_names_its_line(text, message):
    with pytest.raises(MuxError) as caught:
        read(text)
    assert str(caught.value) == message


def test_a_command_line_is_cut_at_semicolons():
    words = ["send", "a;", "send", "b\\;", ";", "next", ";"]
    assert (
        grammar.parse_words(words, Around()).printed()
        == 'send-keys a ; send-keys "b;" ; next-window'
    )


def test_every_default_key_reads_back_as_it_is_written():
    bindings = [binding for table in default_keys().values() for binding in table.values()]
    lines = [binding.commands[0] for binding in bindings if binding not in OWN_KEYS.values()]
    assert len(lines) > 250
    assert [grammar.parse(line, Around()).printed() for line in lines] == lines


def test_answers_fill_a_template():
    assert answered("%% %2 '%%%' %1", ["a", 'b"']) == "a b\" 'b\\\"' a"


@pytest.mark.parametrize(
    ("written", "listed", "pressed_as"),
    [
        ("^A", "C-a", "C-a"),
        ("m-c-pgup", "C-M-PPage", "C-M-PageUp"),
        ("btab", "BTab", "S-Tab"),
        ("0x41", "A", "A"),
        ("M--", "M--", "M--"),
        ("C-i", "C-i", "C-i"),
        ("wheeluppane", "WheelUpPane", "WheelUpPane"),
    ],
)
def test_a_key_has_the_same_name_when_it_is_listed(written, listed, pressed_as):
    assert key_names.in_tables(key_names.canonical(written)) == pressed_as
    assert key_names.from_tables(pressed_as) == listed
