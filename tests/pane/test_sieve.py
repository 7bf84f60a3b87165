import random
import re

import pytest
from harness import streams
from harness.offline import OfflinePane

from muxd.pane.sieve import MAX_CLIPBOARD, MAX_STRING, Sieve
from muxd.screen.engine import Terminal

ANSWERS = {
    b"\x1b[6n": rb"\x1b\[1;2R",
    b"\x1b[?6n": rb"\x1b\[\?1;2R",
    b"\x1b[5n": rb"\x1b\[0n",
    b"\x1b[c": rb"\x1b\[\?62;4;22c",
    b"\x1b[0c": rb"\x1b\[\?62;4;22c",
    b"\x1bZ": rb"\x1b\[\?62;4;22c",
    b"\x1b[>c": rb"\x1b\[>1;10;0c",
    b"\x1b[=c": rb"\x1bP!\|0+\x1b\\",
    b"\x1b[>q": rb"\x1bP>\|muxd [\d.]+\x1b\\",
    b"\x1b[?u": rb"\x1b\[\?0u",
    b"\x1b[?4m": rb"\x1b\[>4;0m",
    b"\x1b[18t": rb"\x1b\[8;24;80t",
    b"\x1b[14t": rb"\x1b\[4;384;640t",
    b"\x1b[16t": rb"\x1b\[6;16;8t",
    b"\x1b[?1;1S": rb"\x1b\[\?1;0;256S",
    b"\x1b[?2;1;0S": rb"\x1b\[\?2;0;640;384S",
    b"\x1b[?3;1;0S": rb"\x1b\[\?3;1S",
    b"\x1b]1337;ReportCellSize\a": rb"\x1b\]1337;ReportCellSize=16.0;8.0;1.0\x1b\\",
    b"\x1b_Gi=1,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\": rb"\x1b_Gi=1;OK\x1b\\",
    b"\x1bPtmux;\x1b\x1b_Gi=1,s=1,v=1,a=q,f=24;AAAA\x1b\x1b\\\x1b\\": rb"\x1b_Gi=1;OK\x1b\\",
    b"\x1b[?996n": rb"\x1b\[\?997;1n",
    b"\x1b[?2004$p": rb"\x1b\[\?2004;2\$y",
    b"\x1b[4$p": rb"\x1b\[4;2\$y",
    b"\x1b[?2048h": rb"\x1b\[48;24;80;384;640t",
    b"\x1b]11;?\a": rb"\x1b\]11;rgb:0000/0000/0000\a",
    b"\x1b]10;?\x1b\\": rb"\x1b\]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]4;1;?\a": rb"\x1b\]4;1;rgb:[0-9a-f/]{14}\a",
    b"\x1bP$qm\x1b\\": rb"\x1bP1\$r0m\x1b\\",
}
DROPPED = [
    *(b"\x05", b"\x1b[21t", b"\x1b[13t", b"\x1b[8;50;132t", b"\x1b[x", b"\x1b[?1S"),
    *(b"\x1b[?40h", b"\x1b[?2031h", b"\x1b]52;c;?\a", b"\x1b]21;foreground=?\a"),
    b"\x1b_another use\x1b\\",
    b"\x1bPq#0;2;0;0;0#0~~\x18",
    b"\x1b]1337;File=name=eA==:AAAA\a",
    b"\x1b]2;cancelled\x18",
    b"\x1b]2;" + b"x" * MAX_STRING + b"\a",
    b"\x1b[" + b"1" * 300 + b"m",
    "\x9b".encode(),
]
KEPT = [
    *("é日👧".encode(), b"\x1b[38:2::1:2:3m", b"\x1b[?1049h", b"\x1b[5 q", b"\x1b[>1u", b"\x1b(0"),
    *(b"\x1b]0;\xe2\x9c\x9c\a", b"\x1b]8;id=1;http://a.test\x1b\\", b"\x1b]52;c;aGk=\a"),
    *(b"\x1b[?2026h", b"\x1b]133;C\a", b"\x1b[3b", b"\x1b#8"),
]
FRAGMENTS = [
    *(b"\x1b", b"\x1b[", b"\x1b]", b"\x1bP", b"\x1b\\", b"\x1b_", b"\x1b(", b"\a", b"\x18", b"\n"),
    *(b"\x7f", b"\0", b"\xc2", b"\x9b", b"\xe6", b"\x9c", b"\xff", b"[", b"6", b"n", b"c", b"?"),
    *(b";", b"11;", b"2;", b"8;;", b"$", b"p", b">", b" ", b"m", b"u", b"q", b"Z", b"t", b"h"),
]


def cuttings(data):
    yield [data]
    yield [data[at : at + 1] for at in range(len(data))]
    yield streams.cut_up(random.Random(data), data, 3)


def printed(chunks):
    pane = OfflinePane()
    for chunk in chunks:
        pane.print(chunk)
    return pane


@pytest.mark.parametrize("query", ANSWERS)
def test_a_query_is_answered_once_and_stays_out_of_the_ring(query):
    for chunks in cuttings(b"a" + query + b"b"):
        pane = printed(chunks)
        assert pane.in_ring == b"ab"
        assert re.fullmatch(ANSWERS[query], b"".join(pane.replies))


@pytest.mark.parametrize("sequence", DROPPED, ids=lambda sequence: repr(sequence[:20]))
def test_dropped(sequence):
    for chunks in cuttings(b"a" + sequence + b"b"):
        pane = printed(chunks)
        assert (pane.in_ring, pane.replies, pane.rows[0]) == (b"ab", [], "ab")


@pytest.mark.parametrize("sequence", KEPT)
def test_kept_unchanged_and_never_torn(sequence):
    for chunks in cuttings(b"a" + sequence + b"b"):
        assert printed(chunks).in_ring == b"a" + sequence + b"b"
    if sequence.startswith(b"\x1b"):
        assert printed([sequence[:-1]]).in_ring == b""


@pytest.mark.parametrize(
    ("output", "in_ring"),
    [
        (b"\x1b[?1;2031;2004h", b"\x1b[?1h\x1b[?2004h"),
        (b"\x1b^C\r\n$ ", b"C\r\n$ "),  # Ctrl-C has cut a flood just after an escape
        (b"\x1b[3\n1m", b"\n\x1b[31m"),
        (b"\x1b[6\x1b[1mn", b"\x1b[1mn"),
        (b"\xe6\x97\x1b[m\xff", "\ufffd\x1b[m\ufffd".encode()),
        (b"\x1b]2;a\a\x1b[22t\x1b]2;b\a\x1b[23t", b"\x1b]2;a\a\x1b]2;b\a\x1b]2;a\x1b\\"),
    ],
)
def test_rewritten(output, in_ring):
    for chunks in cuttings(output):
        assert printed(chunks).in_ring == in_ring


def test_garbage_gives_the_same_however_it_is_cut_and_leaves_no_query():
    for seed in range(500):
        rng = random.Random(seed)
        data = b"".join(rng.choice(rng.choice([FRAGMENTS] * 5 + [[*ANSWERS]])) for _ in range(40))
        whole, *others = map(printed, cuttings(data))
        for other in others:
            assert (other.in_ring, other.replies) == (whole.in_ring, whole.replies), data
        replies, terminal = [], Terminal.blank(80, 24)
        terminal.answer_through(replies.append)
        terminal.set_default_colors(1, 2)
        terminal.feed(whole.in_ring)
        assert replies == [], data
        assert terminal.number("VT_GROUND"), data
        assert not re.search("[\x05\x80-\x9f]", whole.in_ring.decode()), data


def test_everyday_output_passes_unchanged():
    rng = random.Random(0)
    data = streams.stream(rng, streams.common, 80, 24, 2000)
    assert printed(streams.cut_up(rng, data, 500)).in_ring == data


@pytest.mark.parametrize(
    "start", [b"\x1b[", b"\x1b]0;", b"\x1b]52;c;", b"\x1bP", b"\x1b_", b"\x1b"]
)
def test_an_endless_sequence_is_not_hoarded(start):
    sieve = Sieve()
    sieve.sift(start)
    for _ in range(20):
        assert sieve.sift(b" " * 65536) == []
        assert len(sieve.held) <= (MAX_CLIPBOARD if b"52" in start else MAX_STRING)
    assert [piece.data for piece in sieve.sift(b"\x1b[mok")] == [b"\x1b[mok"]


@pytest.mark.parametrize("size", [20_000, MAX_CLIPBOARD - 8, MAX_CLIPBOARD])
@pytest.mark.parametrize("form", [b"\x1b]52;c;%s\x1b\\ok", b"\x1bPtmux;\x1b\x1b]52;c;%s\a\x1b\\ok"])
def test_a_long_clipboard_write_gives_the_same_in_small_reads(form, size):
    data, sieve = form % (b"QUJD" * (size // 4)), Sieve()
    pieces = [piece for at in range(0, len(data), 251) for piece in sieve.sift(data[at : at + 251])]
    whole = b"".join(piece.data for piece in Sieve().sift(data))
    assert b"".join(piece.data for piece in pieces) == whole and whole.endswith(b"ok")


def test_text_at_another_size_shows_at_the_normal_one():
    for chunks in cuttings("x\x1b]66;s=2;BIG;é\ay".encode()):
        assert printed(chunks).rows[0] == "xBIG;éy"
