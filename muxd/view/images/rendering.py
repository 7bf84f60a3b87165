"""Has the worker draw part of some images, at the size of one terminal's cells."""

from collections.abc import Sequence
from functools import partial

import trio

from muxd.base.image_file import BadImage, ImageFile, Pixels
from muxd.base.log import log
from muxd.images.worker import DRAWER, Drawing, Layer
from muxd.model.layout import Rect
from muxd.pane.worker_thread import in_thread
from muxd.screen.placed_image import ScaledImage

# An image, and the column and row of its first cell.
Located = tuple[ScaledImage, int, int]

# The worker does one thing at a time, and without this each client would keep a thread waiting.
_turn = trio.Lock()


def drawing_of(images: Sequence[Located], area: Rect, cell: Pixels, format: str) -> Drawing:
    """It refers to no file and no place on the terminal, so it also serves as a cache's key."""
    layers = []
    for scaled, x, y in images:
        across, down = cell[0] / scaled.cell[0], cell[1] / scaled.cell[1]
        left, top, width, height = scaled.target
        target = (
            (x - area.x) * cell[0] + round(left * across),
            (y - area.y) * cell[1] + round(top * down),
            max(round(width * across), 1),
            max(round(height * down), 1),
        )
        layers.append(Layer(scaled.image.serial, scaled.image.encoding, scaled.source, target))
    return Drawing(tuple(layers), (area.cols * cell[0], area.rows * cell[1]), format, area.size)


async def rendered(drawing: Drawing, images: Sequence[Located]) -> ImageFile | None:
    """None if it cannot be drawn, which leaves its cells blank."""
    files = [scaled.image for scaled, _, _ in images]
    try:
        async with _turn:
            return await in_thread(partial(DRAWER.draw, drawing, files), may_abandon=True)
    except (BadImage, OSError) as error:
        log(f"an image cannot be drawn: {error}")
        return None
