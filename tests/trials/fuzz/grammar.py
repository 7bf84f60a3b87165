"""What the fuzzer's inputs are made of: words for each parser, and pieces of pane output."""

import random

import msgpack
from harness import streams

from muxproto.commands.catalogue import COMMANDS
from muxproto.ui.keynames import NAMED_KEYS
from muxproto.wire import messages

ARGUMENTS = [arg for command in COMMANDS.values() for arg in command.args]
_FIELDS = {name for kind in messages.Message.__subclasses__() for name in kind._types}
_ATOMS = [
    *(None, True, False, 0, 1, 2, 3, 7, -1, 1000, 1001, 2**63, 2**64 - 1, -(2**63)),
    *(0.5, 1e308, 5e-324, float("inf"), float("nan"), "", "main", "%0", "é\0", b"", b"K=V", b"\0"),
]


def words(*lists):
    return [word.encode(errors="surrogateescape") for each in lists for word in each]


ODD = ["日", "é", "\u0301", "ß", "İ", "²", "٣", "\udcff", "\udcc2", "\0", "9" * 30, *"0159"]
FRAMES = [
    *(b"\0\0\0%c" % length for length in range(4)),
    *(b"\x80", b"\x81", b"\x91", b"\xc1", b"\xd6\xff", b"\xdd\xff", b"\xa1a", b"\0\0\0\1\x80"),
]
COMMAND_LINES = words(
    (f"{name} " for name in COMMANDS),
    sorted({f" {flag}" for arg in ARGUMENTS for flag in arg.flags}),
    [" ", " ", " -- ", "-", "=", "'", '"', "\\", "''", " 80x24", "x", " nan", " main", "%", ":"],
    ODD,
)
OUTPUT = words(
    ("\x1b" + start for start in ("", "[", "[", "[?", "[>", "]", "P", "_", "\\", "(", "#", "k")),
    ("8;;", "52;c;", "2;", "4;1;", "11;", "9;4;", "6973;", "$q", "+q", "1049", "2026", "22"),
    ("7501;", "133;", "777;notify;"),
    "\a\n\x05\x18\x7f\x9b\x9c;:?$! bchlmnpqrtuZ36",
    ODD,
)
REPORTS = words(
    ("7501;", "7501;state=", "9;4;", "133;", "633;D;", ":state=", ":id=", ":msg=", ":progress="),
    ("9;", "99;", "99;i=1:d=0;", "777;notify;", "p=body", ":e=1", "i=1"),
    ("blocked", "working", "done", "clear", "a/b", "G1sySg==", "aGk", "wps", "YWFh" * 200),
    "\0\0:;=/ ACD01249²",
    ODD,
)
KEYS = words(
    ("\x1b" + start for start in ("", "[", "[", "[<", "[M", "O", "]11;", "\\", "[200~", "[201~")),
    ("27;5;", "98;5u", "98;5:3u", "57441", "1114112", "55296", "0;1;1", "1;5"),
    "\x02\x02\a\r\x7f;;:?~ uMmAZIcd",
    ODD,
)
TARGETS = words(["main", "other", "a.1", "@0", "%0", *"::..%@ \n12"], ODD)
TYPING = words(
    ("\x1b" + key for key in ("", "[", "[A", "[B", "[C", "[D", "OH", "[F", "[3~", "[1;5D")),
    ["help", "help ", "abc", *"\x01\x02\x03\x04\x05\x08\x0b\x15\x17\x7f\r\n '\\\x85\u202e"],
    ODD,
)
KEY_NAMES = words(NAMED_KEYS[:6], ["C-", "M-", "S-", "ctrl+", "btab", *"^-+ aI[@"], ODD)
SETTINGS = ["prefix", "shell", "history", "ring", "mouse", "status", "copy_keys", "colors.accent"]
SETTINGS += ["status_left", "status_style", "hooks.bell", "copy_bindings.y", "environment.A"]
SETTINGS += ["hosts"]
CONFIG = words(
    (f"\n{name} = " for name in (*SETTINGS, "bindings.x", "bindings", "colours")),
    ["[colors]\n", "[bindings]\n", "true", "1979-05-27", "inf", "0x" + "f" * 4000, *"\"'[]{}=,\n"],
    ['["me@web", ', '[{ host = "a", ', "socket = ", "muxctl = ", '"-o"', '"if"', "run = "],
    ['"C-a"', '"1 MiB"', '"#102030"', '"~a b"', '"split -h"', "'\"'", '" "', '"\\u0000"', '"#"'],
    ODD,
)
WORKSPACE = words(
    (f"\n{name} = " for name in ("directory", "index", "layout", "options", "environment")),
    (f"{name} = " for name in ("panes", "rows", "columns", "size", "name", "command", "shell")),
    ["\n[[windows]]\n", "\n[[windows.rows]]\n", "\n[[sessions]]\n", "zoom = true", "hex = ", "7"],
    [
        'after = { pane = "a", text = "b" }',
        '"a"',
        '""',
        '"40%"',
        '"9x9"',
        '"~a"',
        '"ff"',
        '"tiled"',
    ],
    ['["a", ""]', "[{", "}]", "}, {", "true", '"\\u0000"', *"\"'[]{}=,\n"],
    ODD,
)
FORMATS = words(
    ("#{" + start for start in ("", "?", "=", "p", "s/", "m/r:", "e|", "t/f/", "E:", "W:", "==:")),
    ("pane_title", "window_name", "status_left", "@x", "#[", "fg=", "range=", "#S", "%H", "##"),
    "}}}}::;,,/|#()[]\\%+*-.^ lRqbdnwacCNT",
    ODD,
)
TMUX_WORDS = words(
    ["C-", "M-", "S-", "0x", "User", "KP", "Enter", "btab", "MouseDown1Pane", "None", "on", "top"],
    ["colour", "red", "bright", "#102030", "fg=", "bg=", "align=", "range=", "default", "255"],
    ["-L", "-f", "--", "-CC", "new", "a", *"^-+ ,;|x#f"],
    ODD,
)
SHELL_WORDS = words(
    ["sh -c ", "sh", "-c", "vim", "tail", "-f", "$(", "\0\0", *"@@@'\"`()\\!/=% \n"], ODD
)
PATTERNS = words(
    ["(?i)", "(?x)", "(?i:", "(?:", "(?=", "(?<!", "{2}", "{0}", ".*", "\\n", "\\b", "\\1", "ab"],
    "\0\0aabAB()[]|?*+^$#. \n\\",
    ODD,
)
LINK = [
    *FRAMES,
    *(messages.encode(kind()) for kind in (messages.Heartbeat, messages.Closed, messages.Output)),
    *map(messages.encode, (messages.Hello(), messages.Welcome(), messages.Failure())),
    *(b"Permission denied (", b"timed out", b"\x1b[2J", b"\n"),
]
BYTES = [bytes([byte]) for byte in range(256)]


def steps(data):
    """Four bytes make one step, so a mutation changes one step and leaves the others alone."""
    return [random.Random(data[at : at + 4]) for at in range(0, len(data), 4)]


def value(rng, depth=2):
    """Anything that msgpack can carry."""
    kind = rng.randrange(6) if depth else 0
    if kind < 4:
        return rng.choice(_ATOMS)
    items = [value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return items if kind == 4 else {rng.choice(sorted(_FIELDS)): item for item in items}


def damaged(data, rng):
    """As msgpack would bring it back, with one part replaced, removed or repeated."""
    holder = [msgpack.unpackb(msgpack.packb(data))]
    parent, key = holder, 0
    while isinstance(child := parent[key], list | dict) and child and rng.random() < 0.9:
        parent, key = child, rng.choice(list(child if type(child) is dict else range(len(child))))
    action = rng.randrange(6) if parent is not holder else 2
    if action == 0:
        del parent[key]
    elif action == 1 and isinstance(parent, list):
        parent.append(parent[key])
    else:
        parent[key] = value(rng)
    return holder[0]


_CLUSTERS = (
    *("©\u200d", "☝\u0301", "🏽", "\u200b", "\ufe0f", "\x1b[2b"),
    "x",
    "日",
    "👧",
    "e\u0301",
    "\u0301",
    "\u200d",
    "☀\ufe0f",
    "\ufe0f",
    "⌚\ufe0e",
    "🇳",
    "क्ष",
    "श्री",
    "\u094d",
    "\u093e",
    "❤\u200d🔥",
    "👩\u200d🔬",
    "🇯🇵",
    "🏽",
    "\u200b",
    "\u0600",
    "\t",
    "x\ty",
)
_MODES = (3, 6, 7, 45, 47, 69, 69, 1045, 1047, 1048, 1049, 2026, 2027, 2048)


def output(rng, cols, rows):
    """One piece of output, leaning on what fills the engine's pages: links, styles and marks."""

    def number(edge):
        return rng.choice((0, 1, 2, edge - 1, edge, edge + 1, rng.randint(1, edge), 65535, 2**32))

    def many(piece):
        return "".join(map(piece, range(rng.choice((*[1, 2, 5, min(cols, 200)] * 3, 1500)))))

    x, y, cluster, salt = number(cols), number(rows), rng.choice(_CLUSTERS), rng.randrange(256)
    uri = "http://a.test/" + "u" * rng.choice((0, 0, 0, 200, 2000))
    return rng.choice(
        (
            *[lambda: streams.exotic(rng, max(cols, 2), rows)] * 6,
            *[lambda: f"\x1b[{rng.choice((x, y))}{rng.choice('@LMPSTXbIZ')}"] * 3,
            *[lambda: f"\x1b[{y};{x}H"] * 2,
            *[lambda: f"\x1b[?{rng.choice(_MODES)}{rng.choice('hhl')}"] * 2,
            *[lambda: f"\x1b[{y};{x}H{cluster}{rng.choice(_CLUSTERS)}"] * 2,
            lambda: many(lambda _: cluster),
            lambda: many(lambda _: rng.choice(_CLUSTERS)),
            lambda: many(lambda _: "\r\n"),
            lambda: many(lambda n: f"\x1b[38;2;{salt};{n >> 8};{n & 255}m{cluster}"),
            lambda: many(lambda n: f"\x1b]8;;{uri}{salt}/{n}\a{cluster}")[:100_000] + "\a",
            lambda: many(lambda _: "e" + "\u0301" * (salt % 40)),
            lambda: f"\x1b]8;{rng.choice(('', 'id=1'))};{uri}\a",
            lambda: streams.LINK_END,
            lambda: f"\x1b[{y};{number(rows)}r",
            lambda: f"\x1b[?69h\x1b[{x};{number(cols)}s",
            lambda: f"\x1b[{rng.choice(('', '?'))}{rng.randrange(4)}{rng.choice('JK')}",
            lambda: rng.choice(("\x1bM", "\x1bD", "\x1b#8", "\x1bc", '\x1b[1"q', "\x1b[?6n")),
            lambda: f"\x1b]133;{rng.choice(('A', 'A;redraw=1', 'B', 'C', 'D', 'L', 'P'))}\a",
            lambda: b"".join(rng.choices(OUTPUT, k=8)).decode(errors="ignore"),
        )
    )()


TMUX_CONFIG = [
    *(b"send ", b"if x ", b"bind k ", b"set -g @a ", b"al ", b"neww -n", b"-t", b"--", b"-", b"x"),
    *(
        b" ",
        b"\n",
        b"\r\n",
        b";",
        b" \\; ",
        b"{ ",
        b" }",
        b"'",
        b'"',
        b"\\",
        b"\\\n",
        b"#",
        b"#{a}",
    ),
    *(b"$V", b"${V}", b"$", b"~", b"\\e", b"\\303", b"\\u00e9", b"V=1 ", b"%", b"%1", b"\xff"),
    *(b"\n%if a\n", b"\n%elif #{ab}\n", b"\n%else\n", b"\n%endif\n", b"%hidden H=2"),
]
TMUX_TARGETS = [
    bytes(word, "ascii")
    for word in (
        *"main ma 0 1 99999999999 : . = $ @ % ! ^ + - * ? [ ] { }".split(),  # noqa: SIM905
        *("{last}", "{end}", "{up-of}", "{top-left}", "bottom"),
    )
]
TMUX_LAYOUTS = [
    b"3x3,0,0",
    b"1x3,0,0",
    b"3x1,0,0,1",
    b"0x0,0,0",
    b",",
    b"{",
    b"}",
    b"[",
    b"]",
    b"9",
]
