from muxproto.commands.catalogue import COMMANDS
from muxproto.text import nearest, printable, quoted, width


def test_controls_are_spelled_out():
    assert printable("a\x1b[m\n\x9b\u202e中") == r"a\x1b[m\x0a\x9b\u202e中"


def test_undecodable_text_is_spelled_out():
    assert printable(b"\xff\x07") == r"\xff\x07"
    assert printable("\udcff") == r"\udcff"


def test_a_quotation_is_short():
    assert quoted("x" * 1000) == f"'{'x' * 140}…'"


def test_width_counts_columns():
    assert [width(text) for text in ("ab", "中a", "e\u0301")] == [2, 3, 1]


def test_only_a_likely_slip_gets_a_suggestion():
    words = ("lsit", "atach", "SPLIT", "capt", "import", "xyzzy", "")
    meant = [nearest(word, COMMANDS) for word in words]
    assert meant == ["list", "attach", "split", "capture", None, None, None]
