import random

import pytest

from muxproto.ui import keys
from muxproto.ui.keynames import parse_key
from muxproto.ui.keys import KeyDecoder
from muxproto.wire.errors import UsageError

NAMED = {
    b"a": "a",
    b" ": "Space",
    b"\r": "Enter",
    b"\x00": "C-Space",
    b"\x02": "C-b",
    b"\x1c": "C-\\",
    b"\x7f": "BSpace",
    b"\x1bx": "M-x",
    b"\x1b\x02": "C-M-b",
    b"\x1b[A": "Up",
    b"\x1bOA": "Up",
    b"\x1b[1;5D": "C-Left",
    b"\x1b[15;8~": "C-M-S-F5",
    b"\x1b[Z": "S-Tab",
    b"\x1b[27;5;98~": "C-b",  # modifyOtherKeys
    b"\x1b[98;5u": "C-b",  # kitty
    b"\x1b[98;197u": "C-b",  # with Caps Lock and Num Lock
    b"\x1b[1080::98;5u": "C-b",  # on a Cyrillic layout
    b"\x1b[98::110;5u": "C-b",  # on Dvorak
    b"\x1b[100;65;68u": "D",  # with Caps Lock, and its text
    b"\x1b[0;;229u": "å",
    b"\x1b[57414u": "Enter",  # the keypad
    b"\x1b[57417;5u": "C-Left",
    b"\x1b[57426u": "Delete",
    b"\x1bOu": "5",
    b"\x1bOM": "Enter",
    b"\x1b[53:37;2u": "%",
    b"\x1b[53;2u": "%",
    b"\x1b[27u": "Escape",
    b"\x1b[98;13u": "",  # with Super, so not the prefix
    b"\x1b[99999999999u": "",
}
OTHERS = {
    b"\x1b[98;5:3u": keys.AFTERMATH,
    b"\x1b[57442;5u": keys.AFTERMATH,
    b"\x1b[<0;10;20M": keys.MOUSE,
    b"\x1b[M \xff!": keys.MOUSE,
    b"\x1b[I": keys.FOCUS,
    b"\x1b[?62;22c": keys.REPLY,
    b"\x1b[?1u": keys.REPLY,
    b"\x1b]11;rgb:00/00/00\a": keys.REPLY,
    b"\x1b]10;rgb:00/00/00\x1b\\": keys.REPLY,
}


def decode(*pieces, run_until=None, flush=False):
    decoder, events = KeyDecoder(), []
    for piece in pieces:
        decoder.feed(piece)
        events += iter(lambda: decoder.take(run_until), None)
        if flush:
            events += iter(decoder.flush, None)
    return events


def bytewise(data):
    return [bytes([byte]) for byte in data]


@pytest.mark.parametrize("raw", [*NAMED, *OTHERS])
def test_a_sequence_is_one_event_whole_or_byte_by_byte(raw):
    expected = [(OTHERS.get(raw, keys.KEY), NAMED.get(raw, ""), raw), (keys.KEY, "z", b"z")]
    for pieces in ([raw + b"z"], bytewise(raw + b"z")):
        assert [(event.kind, event.key, event.raw) for event in decode(*pieces)] == expected


def test_a_lone_escape_is_held_until_flushed():
    assert decode(b"\x1b") == []
    assert [event.key for event in decode(b"\x1b", b"j", flush=True)] == ["Escape", "j"]


def test_a_sequence_is_recognised_after_its_start_was_flushed():
    start, rest = decode(b"\x1b[9", b"8;5u", flush=True)
    assert (start.raw, rest.raw, rest.whole, rest.key) == (b"\x1b[9", b"8;5u", b"\x1b[98;5u", "C-b")


def test_a_release_is_paired_with_its_press():
    press, other, release = decode(b"\x1b[98;5u\x1b[100;1:3u\x1b[98;1:3u")
    assert press.button == release.button != other.button


@pytest.mark.parametrize("cut", [lambda data: [data], bytewise], ids=["whole", "bytewise"])
def test_nothing_inside_a_paste_is_a_key(cut):
    paste = b"\x1b[200~\x02d\x1b[201\x1b[A\x1b[201~"
    *pasted, after = decode(*cut(paste + b"\x02"))
    assert {event.kind for event in pasted} == {keys.PASTE}
    assert b"".join(event.raw for event in pasted) == paste
    assert after.key == "C-b"


def test_plain_text_comes_in_runs_up_to_the_watched_key():
    events = decode(b"ab\x02cd\x1b[A", run_until=keys.watching(["C-b"]))
    assert [event.key or event.raw for event in events] == [b"ab", "C-b", b"cd", "Up"]


@pytest.mark.parametrize("run_until", [None, keys.watching(["C-b"])], ids=["keys", "runs"])
def test_no_byte_is_lost_or_repeated(run_until):
    chance = random.Random(2)
    parts = [*NAMED, *OTHERS, keys.PASTE_START, keys.PASTE_END, "中".encode(), b"\x1b", b"\xff"]
    for _ in range(1500):
        pieces = [part[chance.randrange(2) :][: chance.randrange(1, 16)] for part in parts]
        data = b"".join(chance.sample(pieces, 6))
        first, second = sorted(chance.choices(range(len(data) + 1), k=2))
        cut = data[:first], data[first:second], data[second:]
        events = decode(*cut, run_until=run_until, flush=True)
        assert b"".join(event.raw for event in events) == data


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("C-a", ["C-a", "c-A", "ctrl+a", "^A", "Control-a"]),
        ("C-M-S-F5", ["S-M-C-f5", "shift+alt+ctrl+F5"]),
        ("A", ["A", "S-a"]),
        ("Tab", ["tab", "C-i"]),
        ("S-Tab", ["BTab"]),
        ("PageDown", ["NPage", "pgdn"]),
        ("M--", ["M--", "alt+-"]),
        ("+", ["+"]),
    ],
)
def test_spellings_of_a_key(name, spellings):
    assert {parse_key(spelling) for spelling in spellings} == {name}


def test_decoded_names_are_canonical():
    for name in filter(None, NAMED.values()):
        assert parse_key(name) == name


@pytest.mark.parametrize("written", ["", "C-", "X-a", "\x01"])
def test_an_unknown_key_gets_the_rule(written):
    with pytest.raises(UsageError, match=": a key is one character"):
        parse_key(written)


def test_a_misspelt_key_gets_a_suggestion():
    with pytest.raises(UsageError, match="did you mean 'Enter'"):
        parse_key("Entr")
