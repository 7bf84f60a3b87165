"""Sends a client that takes rows each image once, as a PNG, which it then places and crops."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from itertools import count

from muxd.base.image_file import Pixels
from muxd.images.worker import Drawing
from muxd.model.layout import Rect
from muxd.view.frame import Frame, ShownImage
from muxd.view.images.cells import rectangles
from muxd.view.images.rendering import Located, drawing_of, rendered
from muxd.view.rows.terminal import RowsTerminal

# The client keeps so many that no longer show, in case they scroll back into view.
_MOST_SPARE = 8
# Of an image that has more cells than so many screens, only the part in view is drawn.
_MOST_SCREENS = 2
# Base64 makes four bytes of three.
_PACKED = 3 / 4
_LEAST_PART = 1 << 10

_ids = count(1)


class SentPictures:
    """The pictures that one client has, and those that the latest frame wants."""

    def __init__(self, terminal: RowsTerminal, cell: Pixels) -> None:
        self._terminal = terminal
        self._cell = cell
        self._wanted: dict[Drawing, tuple[int, Located]] = {}
        # The ids of those that are sent, or being sent. The least recently shown is first.
        self._sent: dict[Drawing, int] = {}

    def place(self, frame: Frame) -> list[dict[str, object]]:
        """Where the frame's images go, and the parts of the screen in which each shows."""
        before, self._wanted = self._wanted, {}
        places = []
        for shown in frame.images:
            parts = rectangles(shown.cells, frame.cols)
            area, located = _area(shown, frame), (shown.scaled, shown.x, shown.y)
            drawing = drawing_of([located], area, self._cell, "png")
            if drawing in self._sent:
                self._sent[drawing] = id = self._sent.pop(drawing)
            else:
                id = (self._wanted.get(drawing) or before.get(drawing) or (next(_ids),))[0]
            self._wanted[drawing] = id, (shown.scaled, shown.x - area.x, shown.y - area.y)
            places.append({"id": id, "area": area, "parts": parts, "under": shown.scaled.z < 0})
        return places

    async def send_next(self, room: Callable[[], Awaitable[int]]) -> bool:
        """Returns False if none is missing. One that has been begun is finished, for a video."""
        drawing = next((each for each in self._wanted if each not in self._sent), None)
        if drawing is None:
            return False
        id, located = self._wanted[drawing]
        self._sent[drawing] = id
        spare = [each for each in self._sent if each not in self._wanted]
        for old in spare[:-_MOST_SPARE]:
            del self._sent[old]
        if file := await rendered(drawing, [located]):
            at = 0
            while at < file.size:
                part = file.read(at, max(int(await room() * _PACKED), _LEAST_PART))
                at += len(part)
                data = b64encode(part).decode()
                self._terminal.send({"type": "picture_part", "id": id, "data": data}, is_image=True)
            kept = list(self._sent.values())
            self._terminal.send({"type": "picture", "id": id, "kept": kept}, is_image=True)
        return True


def _area(shown: ShownImage, frame: Frame) -> Rect:
    whole = Rect(shown.x, shown.y, shown.scaled.cols, shown.scaled.rows)
    if whole.cols * whole.rows <= _MOST_SCREENS * frame.cols * len(frame.rows):
        return whole
    x, y = max(whole.x, 0), max(whole.y, 0)
    right, bottom = (
        min(whole.x + whole.cols, frame.cols),
        min(whole.y + whole.rows, len(frame.rows)),
    )
    return Rect(x, y, right - x, bottom - y)
