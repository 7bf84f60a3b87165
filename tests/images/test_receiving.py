"""What a pane makes of the images that a program sends it."""

import base64
import gc
import os
import random
import struct
import zlib

import pytest
from harness import streams
from harness.offline import OfflinePane
from harness.pictures import (
    PROTOCOLS,
    as_iterm2,
    as_kitty,
    as_pixels,
    as_sixel,
    command,
    passed_through,
    quarters,
    saved,
)
from PIL import ExifTags, Image

from muxd.base import image_file
from muxd.images import store

PICTURE = quarters(32, 48)  # 4 columns and 3 rows
PNG = saved(PICTURE)
WHOLE = ["####"] * 3


def placed(pane):
    """Each image's column, its row, and the cells in which it shows."""
    if pane.screen.placements is None:
        return []
    return [
        (
            each.x,
            each.y,
            [f"{bits:b}"[::-1].translate({48: " ", 49: "#"}).rstrip() for bits in each.cells],
        )
        for each in pane.screen.placements.images(with_history=True).placed
    ]


def answer(pane, data):
    pane.replies.clear()
    return b"".join(pane.print(data).replies).removeprefix(b"\x1b_G").removesuffix(b"\x1b\\")


def png_of(width, height, data):
    def chunk(body):
        return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return PNG[:8] + b"".join(map(chunk, (header, b"IDAT" + data, b"IEND")))


def in_parts(png):
    text = base64.b64encode(png)
    parts = [b"FilePart=" + text[at : at + 50] for at in range(0, len(text), 50)]
    return b"".join(
        b"\x1b]1337;%s\a" % each for each in (b"MultipartFile=inline=1", *parts, b"FileEnd")
    )


def each_chunk_padded(png):
    chunks = (
        b"\x1b_Gm=1;%s\x1b\\" % base64.b64encode(png[at : at + 50]) for at in range(0, len(png), 50)
    )
    return b"\x1b_Ga=T,f=100,m=1\x1b\\" + b"".join(chunks) + b"\x1b_Gm=0\x1b\\"


FORMS = {
    **{name: encode(PICTURE) for name, encode in PROTOCOLS.items()},
    "rgb": as_pixels(PICTURE),
    "zlib": as_pixels(PICTURE.convert("RGBA"), compressed=True),
    "zlib png": command("a=T,f=100,o=z", zlib.compress(PNG)),
    "padded chunks": each_chunk_padded(PNG),
    "padded within a chunk": each_chunk_padded(PNG).replace(b"=\x1b\\\x1b_Gm=1;", b"="),
    "keys in each chunk": as_pixels(PICTURE).replace(b"_Gm=", b"_Ga=T,f=24,s=32,v=48,m="),
    "sixel of no stated size": as_sixel(PICTURE).replace(b'"1;1;32;48', b"\r\n"),
    "sixel that understates": as_sixel(PICTURE).replace(b'"1;1;32;48', b'"1;1;1;1'),
    "multipart": in_parts(PNG),
    "gif": as_iterm2(PICTURE, format="GIF"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("wrap", [bytes, passed_through])
def test_an_image_is_placed_however_its_bytes_are_cut(form, wrap):
    data = b"\nab" + wrap(FORMS[form]) + b"end"
    for chunks in ([data], streams.cut_up(random.Random(form), data, 7)):
        pane = OfflinePane()
        for chunk in chunks:
            pane.print(chunk)
        assert placed(pane) == [(2, 1, WHOLE)]
        after = ["", "", "end"] if "sixel" in form else ["", "      end", ""]
        assert pane.rows[1:5] == ["ab", *after]
        assert len(pane.in_ring) < 50


BAD = {
    "cut short": as_kitty(PICTURE)[:60] + b"\x1b[m",
    "a chunk is missing": as_pixels(PICTURE).partition(b"\x1b\\")[0] + b"\x1b\\",
    "half a PNG": command("a=T,f=100", PNG[:-30]),
    "damaged PNG": command("a=T,f=100", PNG[:45] + b"x" + PNG[46:]),
    "PNG that claims much": command("a=T,f=100", png_of(7000, 7000, zlib.compress(b"x"))),
    "PNG that claims too much": command("a=T,f=100", png_of(99_999, 99_999, b"")),
    "too few pixels": command("a=T,f=24,s=9,v=9", b"abc"),
    "too large": command("a=T,f=24,s=99999,v=99999", b"abc"),
    "zlib bomb": command("a=T,f=24,s=9,v=9,o=z", zlib.compress(bytes(20_000_000))),
    "not base64": b"\x1b_Ga=T,f=24,s=1,v=1;@@@@\x1b\\",
    "over too many cells": as_kitty(PICTURE, "a=T,r=4000000000"),
    "bad keys": as_kitty(PICTURE, "a=T,i=x"),
    "a file": command("a=T,f=100,t=f", b"/etc/passwd"),
    "wide sixel": b"\x1bPq!999999999~\x1b\\",
    "tall sixel": b"\x1bPq" + b"~-" * 3000 + b"\x1b\\",
    "sixel with a long number": b"\x1bPq!" + b"9" * 5000 + b"~\x1b\\",
    "cancelled sixel": as_sixel(PICTURE)[:-2] + b"\x18",
    "no picture": b"\x1b]1337;File=inline=1:AAAA\a",
    "half a JPEG": b"\x1b]1337;File=inline=1:%s\a" % base64.b64encode(saved(PICTURE, "JPEG")[:-40]),
    "PostScript": as_iterm2(PICTURE, format="EPS"),
    "a download": as_iterm2(PICTURE).replace(b"inline=1", b"inline=0"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_image_costs_nothing_else(name):
    pane = OfflinePane().print(as_kitty(PICTURE, "a=T,C=1") + BAD[name] + b"text\r\n")
    pane.print(as_pixels(PICTURE))
    assert (pane.rows[0], placed(pane)) == ("text", [(0, 0, WHOLE), (0, 1, WHOLE)])


@pytest.mark.parametrize("start", [b"\x1b_Ga=T,f=100;", b"\x1bPq", b"\x1b]1337;File=inline=1:"])
def test_an_endless_image_is_dropped_at_the_limit(monkeypatch, start):
    monkeypatch.setattr(image_file, "MAX_BYTES", 1 << 20)
    pane = OfflinePane().print(start + b"AAAA" * 500_000)
    assert len(pane.output.sieve.held) < 10
    pane.print(b"\x1b\\text")
    assert (pane.rows[0], placed(pane), len(pane.output.images.refusals.untold)) == ("text", [], 1)


def test_kitty_commands_are_answered_as_they_ask():
    pane = OfflinePane()
    assert answer(pane, as_kitty(PICTURE, "a=q,i=3")) == b"i=3;OK"
    assert answer(pane, command("a=p,i=3")).startswith(b"i=3;ENOENT:")
    assert answer(pane, command("a=p,i=3,q=2")) == answer(pane, as_kitty(PICTURE, "i=3,q=1")) == b""
    assert answer(pane, command("a=p,i=3,p=5")) == b"i=3,p=5;OK"
    assert answer(pane, as_kitty(PICTURE, "I=9")) == b"i=%d,I=9;OK" % (1 << 30)
    assert answer(pane, as_kitty(PICTURE, "i=1,I=9")).startswith(b"i=1,I=9;EINVAL:")
    assert answer(pane, command("i=3,f=100", PNG[:-30])).startswith(b"i=3;EBADPNG:")
    assert answer(pane, command("a=p,i=3,p=6,P=3,Q=5")).startswith(b"i=3,p=6;ENOTSUP:")
    assert answer(pane, command("a=a,i=3,s=3")) == b""
    assert len(placed(pane)) == 1


@pytest.mark.parametrize("medium", "fts")
def test_the_answer_is_the_same_whether_a_file_exists_or_not(tmp_path, medium):
    (path := tmp_path / "tty-graphics-protocol.png").write_bytes(PNG)
    names = (bytes(path), b"/no/such/file")
    answers = {answer(OfflinePane(), command(f"a=T,i=1,f=100,t={medium}", each)) for each in names}
    assert len(answers) == 1 and answers.pop().startswith(b"i=1;EBADF:") and path.exists()


@pytest.mark.parametrize(
    ("keys", "left", "kept"),
    [
        ("", [], {1, 2, 3}),
        ("d=A", [], {3}),
        ("d=i,i=1", [2], {1, 2, 3}),
        ("d=I,i=1,p=1", [1, 2], {1, 2, 3}),
        ("d=I,i=3", [1, 1, 2], {1, 2}),
        ("d=R,x=2,y=3", [1, 1], {1}),
        ("d=C", [1, 1], {1, 3}),
        ("d=p,x=2,y=2", [1, 2], {1, 2, 3}),
        ("d=q,x=2,y=2,z=4", [1, 1, 2], {1, 2, 3}),
        ("d=x,x=11", [1, 2], {1, 2, 3}),
        ("d=Y,y=3", [2], {2, 3}),
        ("d=z,z=4", [1, 1], {1, 2, 3}),
    ],
)
def test_deletions(keys, left, kept):
    pane = OfflinePane().print(as_kitty(PICTURE, "a=T,i=1,p=1") + as_kitty(PICTURE, "i=3"))
    pane.print(b"\x1b[1;11H" + command("a=p,i=1,p=2") + b"\x1b[9H")
    pane.print(as_kitty(PICTURE, "a=T,i=2,z=4,C=1") + command(f"a=d,{keys}"))
    assert [each.ids[0] for each in pane.screen.placements.all] == left
    assert pane.output.images.store.named.keys() == kept


def test_an_id_is_used_again_to_move_or_replace():
    pane = OfflinePane().print(as_kitty(PICTURE, "a=T,i=1,p=1") + b"\x1b[5;5H")
    assert placed(pane.print(command("a=p,i=1,p=1,c=2,r=1"))) == [(4, 4, ["##"])]
    assert placed(pane.print(as_kitty(PICTURE, "a=t,i=1"))) == []


@pytest.mark.parametrize(
    ("image", "size"),
    [
        (as_kitty(PICTURE, "a=T,c=8"), (8, 6)),
        (as_kitty(PICTURE, "a=T,r=6"), (8, 6)),
        (as_kitty(PICTURE, "a=T,X=1,Y=1"), (5, 4)),
        (as_kitty(PICTURE, "a=T,x=16,h=16"), (2, 1)),
        (as_iterm2(PICTURE, "width=8"), (8, 6)),
        (as_iterm2(PICTURE, "width=16px;height=auto"), (2, 2)),
        (as_iterm2(PICTURE, "width=50%;height=3"), (4, 3)),
        (as_iterm2(PICTURE, "width=50%;height=3;preserveAspectRatio=0"), (40, 3)),
        (as_iterm2(quarters(1280, 64)), (80, 2)),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_sizes(image, size):
    assert placed(OfflinePane().print(image)) == [(0, 0, ["#" * size[0]] * size[1])]


def test_a_photograph_on_its_side_is_turned():
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    data = base64.b64encode(saved(PICTURE, "JPEG", exif=exif))
    pane = OfflinePane().print(b"\x1b]1337;File=inline=1:%s\a" % data)
    assert placed(pane) == [(0, 0, ["######"] * 2)]


@pytest.mark.parametrize(
    ("output", "kitty", "sixel"),
    [
        ("\x1b[5;2Hab", (3, WHOLE), (3, ["####", "#  #", "####"])),
        ("\x1b[5;3H\x1b[K", (3, WHOLE), (3, ["####", "##", "####"])),
        ("\x1b[5H\x1b[J", (3, WHOLE), (3, ["####", "", ""])),
        ("\x1b[2J", None, None),
        ("\x1bc", None, None),
        ("\x1b[24H\n\n", (1, WHOLE), (1, WHOLE)),
        ("\x1b[2S", (1, WHOLE), (1, WHOLE)),
        ("\x1b[H\x1bM", (4, WHOLE), (4, WHOLE)),
        ("\x1b[20T", (23, ["####", "", ""]), (23, ["####", "", ""])),
        ("\x1b[H\x1b[2L", (3, WHOLE), (5, WHOLE)),
        ("\x1b[3;9r\x1b[9H\n\n", (1, ["", *WHOLE[1:]]), (1, ["", *WHOLE[1:]])),
        ("\x1b[24H" + "x" * 170, (1, WHOLE), (1, WHOLE)),
        ("\x1b[2;9r\x1b[9H" + "x" * 90, (2, WHOLE), (2, WHOLE)),
        ("\x1b[2;9r\x1b[9H" + "\n" * 30, None, None),
        ("\x1b[9;20r\x1b[20H\n\n", (3, WHOLE), (3, WHOLE)),
        ("\x1b[1;2r\x1b[2H\n\n", (3, WHOLE), (3, WHOLE)),
    ],
    ids=repr,
)
@pytest.mark.parametrize("screen", ["", "\x1b[?1049h", "\n" * 30], ids=["new", "alternate", "old"])
def test_images_follow_the_text(screen, output, kitty, sixel):
    for encode, expected in ((as_kitty, kitty), (as_sixel, sixel)):
        pane = OfflinePane().print(f"{screen}\x1b[4H").print(encode(PICTURE)).print(output)
        assert placed(pane) == ([(0, *expected)] if expected else [])


@pytest.mark.parametrize("clear", ["\x1b[H\x1b[2J", "\x1b[H\x1b[J"])
def test_a_clear_takes_images_into_the_history_until_that_is_erased(clear):
    pane = OfflinePane().print(as_kitty(PICTURE) + b"\r\n$ clear").print(clear)
    assert placed(pane) == [(0, -4, WHOLE)]
    assert placed(pane.print("\x1b[3J")) == []


def test_an_image_is_freed_with_its_history():
    pane = OfflinePane(history=100).print(as_kitty(PICTURE) + b"\r\n" * 100)
    assert len(placed(pane)) == 1
    assert placed(pane.print(b"line\r\n" * 20_000)) == pane.output.images.store.images() == []


@pytest.mark.parametrize("cover", ["", "\x1b[?1049h"], ids=["showing", "under an editor"])
def test_an_image_keeps_its_place_and_its_width_through_reflows(cover):
    pane = OfflinePane(10, 10).print(b"x" * 9 + b"\r\n" + as_sixel(PICTURE) + b"end").print(cover)
    for cols, top in ((3, 3), (5, 2), (10, 1)):
        pane.screen.resize(cols, 10)
        pane.print(cover.replace("h", "l"))
        assert (placed(pane), pane.rows[top + 3]) == ([(0, top, WHOLE)], "end")
        pane.print(cover)
    assert placed(pane.print("\x1b[?1049l\x1b[2H\x1b[K")) == [(0, 1, ["", *WHOLE[1:]])]


def test_past_the_quota_unplaced_images_go_first_and_then_the_oldest(monkeypatch):
    monkeypatch.setattr(store, "PANE_BYTES", 3 * len(PNG))
    pane = OfflinePane()
    for keys, kept in (("a=T,i=1 a=t,i=2 a=T,i=3 a=T,i=4", {1, 3, 4}), ("a=T,i=5", {3, 4, 5})):
        pane.print(b"".join(as_kitty(PICTURE, each) for each in keys.split()))
        assert pane.output.images.store.named.keys() == kept
    assert len(placed(pane)) == 3


def test_an_old_image_outlasts_the_unwrapping_of_the_lines_below_it():
    pane = OfflinePane().print(as_kitty(PICTURE) + b"\r\n" + (b"x" * 100 + b"\r\n") * 40)
    pane.screen.resize(120, 24)
    assert placed(pane) == [(0, -pane.screen.history, WHOLE)]


def test_an_image_taller_than_the_alternate_screen_shows_its_end():
    pane = OfflinePane().print(b"\x1b[?1049h" + as_kitty(quarters(8, 960)))
    assert placed(pane) == [(0, -36, [""] * 36 + ["#"] * 24)]


@pytest.mark.parametrize("seed", range(20))
def test_a_sixel_stays_beside_its_label_through_any_scrolling(seed):
    rng = random.Random(seed)
    pane = OfflinePane(20, 12).print(rng.choice(("", "\x1b[?1049h", "\n" * 30)))
    pane.print(b"\x1b[6H@" + as_sixel(quarters(8, 16)))
    moves = ["\n", "\n\n", "\x1bM", "\x1b[S", "\x1b[T", "\x1b[L", "\x1b[M", "\x1b[r"]
    moves += ["\x1b[12H", "\x1b[H", "\x1b[3;10r\x1b[10H", "\x1b[1;9r\x1b[9H", "\x1b[3H"]
    for _ in range(12):
        pane.print("".join(rng.choices(moves, k=3)))
        labels = [y for y, row in enumerate(pane.rows) if "@" in row]
        assert [y for _, y, _ in placed(pane) if y >= 0] == labels


def test_much_work_on_images_lets_other_tasks_run():
    pane = OfflinePane()
    pane.output.take(b"\x1bPq~\x1b\\" * 900 + b"end")
    assert pane.output.job and pane.output.waiting
    pane.output.finish_jobs()
    assert (len(placed(pane)), pane.rows[-1]) == (900, "end")


def test_a_refused_image_is_freed_without_the_garbage_collector():
    cut_short = command("a=T,f=24,s=300,v=300,o=z", zlib.compress(bytes(270_000))[:-9])
    pane = OfflinePane().print(as_kitty(PICTURE))
    gc.collect()
    gc.disable()
    try:
        before = len(os.listdir("/proc/self/fd"))
        pane.print(cut_short * 3 + BAD["not base64"] + BAD["half a PNG"])
        assert len(os.listdir("/proc/self/fd")) == before
    finally:
        gc.enable()


def test_an_interrupted_image_is_not_waited_for():
    pane = OfflinePane().print(as_pixels(PICTURE).partition(b"\x1b\\")[0] + b"\x1b\\")
    assert pane.output.is_mid_image
    assert not pane.print("^C$ ").output.is_mid_image
