"""Targets for the parsers of images."""

import random
import re
import zlib
from unittest.mock import patch

from harness.graphics import decoded_sixel
from harness.offline import OfflinePane
from harness.pictures import as_iterm2, as_kitty, as_pixels, as_sixel, quarters, saved
from shared import built_from, cut_up

from muxd.base.image_file import BadImage
from muxd.images import checks
from muxd.images.codecs import sixel
from muxd.images.placeholders import MARKS
from muxd.images.sixel_header import header
from muxd.images.store import new_file
from muxd.images.worker import CHECKER
from muxd.model.layout import Rect
from muxd.screen.steps import at_once
from muxd.view.frame import Picture, with_images
from muxd.view.images.kitty_plans import plan_for
from muxd.view.stack import Stack

_SMALL = quarters(4, 4)
_PNG = saved(_SMALL)
SIXEL = [*(bytes([each]) for each in b'?@~N!#$-";0129\n'), b"#1;2;9;9;9", b"#2;1;9;50;99", b"!30"]
STRINGS = [
    *(as_kitty(_SMALL, "a=T,i=1"), as_pixels(_SMALL, "a=T,r=3,c=9"), as_sixel(_SMALL)),
    *(as_pixels(_SMALL, "a=T,i=1,U=1,c=3,r=2"), as_iterm2(_SMALL, "width=5"), b"\x1b_Ga=p,i=1"),
    *(b"\x1b_G", b"\x1b_Ga=d,d=", b"\x1bPq", b"\x1b]1337;File=inline=1", b"\x1b]1337;FilePart="),
    *(b"\x1b]1337;MultipartFile=inline=1\a", b"\x1b]1337;FileEnd\a", b"\x1b\\", b"\x1b\\", b"\x18"),
    *(b",%c=" % key for key in b"aiIpqmfsvotxywhXYcrCUzd"),
    *(b"1", b"24", b"-9", b"4294967295", b"T", b"A", b"z", b";", b":", b"AAAA", b"=", b"%", b"px"),
    *(b"\n", b"\x1bM", b"\x1b[2J", b"\x1b[K", b"\x1b[2L", b"\x1b[2;4r", b"\x1b[4H", b"\x1b[3S"),
    *(b"\x1b[?1049h", b"\x1b[?1049l", b"\x1b[3J", b"\x1b[38;5;1m", "\U0010eeee".encode()),
    *(mark.encode() for mark in (*MARKS[:2], MARKS[-1])),
    *SIXEL,
]


@built_from(STRINGS)
def image_strings(data):
    """They have one effect however they are cut, and whatever they leave can be drawn."""

    def after(chunks):
        pane = OfflinePane(20, 6, history=20)
        pane.output.use_images()
        pane.output.option = lambda _: False  # whether a clear keeps its lines depends on the time
        with patch.object(CHECKER, "size_of", side_effect=BadImage("it is no JPEG")):
            for chunk in chunks:
                pane.print(chunk)
        placed = pane.screen.placements.images(with_history=True).placed
        return pane, (pane.replies, pane.rows, [(each.scaled[1:], *each[1:]) for each in placed])

    pane, whole = after([data])
    assert whole == after(cut_up(data))[1]
    assert not re.search(rb"\x1b_|\x1bP|\x1b\]1337;File", pane.in_ring)
    rng = random.Random(data)
    pane.screen.resize(cols := rng.randint(1, 30), rows := rng.randint(1, 9))
    images = pane.screen.placements.images(with_history=False)
    stack = Stack(cols + 2, rows + 2)
    stack.lay(Rect(1, 1, cols, rows), with_images(Picture(pane.screen.visible_lines()), images))
    for shown in stack.flattened().images:
        for put in plan_for(shown, stack.cols, rng.choice(((8, 16), (11, 23))), 0).puts:
            assert min(put.rect[:2]) >= 1 and b"-" not in put.keys
            assert put.rect.x + put.rect.cols <= cols + 1 and put.rect.y + put.rect.rows <= rows + 1


@built_from(SIXEL)
def sixel_data(data):
    """No sixel draws outside the size that was counted for it."""
    pane = OfflinePane(20, 6).print(
        b"\x1bPq" + re.sub(rb"[\0-\x09\x0b-\x1f]", b"", data) + b"\x1b\\"
    )
    for image in pane.output.images.store.images():
        _, width, height, *_ = image.encoding
        if width * height < 100_000:
            assert sixel.decode(image.read(), width, height).size == (width, height)
            # The tests' own decoder is strict: it needs every colour defined, and in RGB.
            colorless = re.sub(rb"#[\d;]*", b"#0", image.read())
            decoded_sixel((header(width, height) + b"#0;2;0;0;0$" + colorless).decode())


@built_from([_PNG[:33], _PNG[33:-12], _PNG[-12:], _PNG[:16], b"\0\0\0\1", zlib.compress(bytes(52))])
def png_chunks(data):
    (file := new_file()).append(data)
    file.flush()
    try:
        assert at_once(checks.checked_png(file)).encoding.format == "png"
    except BadImage as refusal:
        assert str(refusal).isprintable()
    else:
        assert b"IEND" in data
