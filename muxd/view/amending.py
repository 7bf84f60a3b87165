"""Changes part of a frame without composing it again, for the answer to a key."""

from muxd.model.layout import Rect
from muxd.screen.line import BLANK, Line
from muxd.view.frame import Frame, PaintedPicture, Patch, Picture

# No screen holds this, so a patch that has it is sure to be painted again.
UNKNOWN = "\0"


def with_picture(frame: Frame, rect: Rect, picture: Picture | PaintedPicture) -> Frame | None:
    """The frame with a new picture in a rectangle that nothing covers or cuts.

    None if a line there wraps on the terminal, or should, which only composing works out.
    """
    x, rows, is_full_width = rect.x, frame.rows.copy(), rect.cols == frame.cols
    for y, line in enumerate(picture.lines, rect.y):
        row, at = rows[y], 0
        while row[at].x != x:
            at += 1
        if line != row[at].line:
            if is_full_width and (
                _is_in_a_wrap(frame, y) or (isinstance(line, Line) and line.wrapped)
            ):
                return None
            rows[y] = row = row.copy()
            row[at] = Patch(x, rect.cols, line)
    if picture.cursor is None:
        return frame._replace(rows=rows)
    cursor = (x + picture.cursor[0], rect.y + picture.cursor[1])
    return frame._replace(rows=rows, cursor=cursor, cursor_hidden=picture.cursor_hidden)


def with_unknown_rows(frame: Frame, rect: Rect) -> Frame:
    """Somebody else has drawn on the first patch of each of these rows."""
    rows = frame.rows.copy()
    for y in range(rect.y, rect.y + rect.rows):
        rows[y] = [rows[y][0]._replace(line=UNKNOWN), *rows[y][1:]]
    return frame._replace(rows=rows)


def scrolled(frame: Frame, count: int) -> Frame:
    """What the terminal shows once so many rows have gone into its scrollback."""
    rows = frame.rows[count:] + [[Patch(0, frame.cols, BLANK)]] * count
    wraps = frozenset(y - count for y in frame.wraps if y >= count)
    images = (
        each._replace(y=each.y - count, cells=each.cells >> count * frame.cols)
        for each in frame.images
    )
    showing = tuple(each for each in images if each.cells)
    return frame._replace(rows=rows, cursor=None, wraps=wraps, images=showing)


def room_at_cursor(frame: Frame) -> int:
    """How many characters can be printed at the cursor, and leave it in the same pane's row."""
    if frame.cursor is None or frame.cursor_hidden or _is_in_a_wrap(frame, frame.cursor[1]):
        return 0
    patch = patch_at(frame, *frame.cursor)
    return patch.x + patch.width - frame.cursor[0] - 1


def with_echo(frame: Frame, text: str, after: Frame | None) -> Frame:
    """What the terminal shows once it has printed plain text at the frame's cursor.

    `after` is the frame that the text led to. The terminal has that one's row, if the text was
    simply added to the end of it. Otherwise the row counts as unknown.
    """
    assert frame.cursor
    (x, y), rows = frame.cursor, frame.rows.copy()
    old, cursor = patch_at(frame, x, y), (x + len(text), y)
    new = patch_at(after, x, y) if after and after.cursor == cursor else None
    if new is None or not _is_added(text, old.line, new.line):
        new = old._replace(line=UNKNOWN)
    rows[y] = [new if patch is old else patch for patch in rows[y]]
    return frame._replace(rows=rows, cursor=cursor)


def _is_added(text: str, old: Line | str, new: Line | str) -> bool:
    if not (isinstance(old, str) and isinstance(new, str) and new.endswith(text)):
        return False
    return new.removesuffix(text).rstrip(" ") == old.rstrip(" ")


def _is_in_a_wrap(frame: Frame, y: int) -> bool:
    return y in frame.wraps or y - 1 in frame.wraps


def patch_at(frame: Frame, x: int, y: int) -> Patch:
    return next(patch for patch in frame.rows[y] if x < patch.x + patch.width)
