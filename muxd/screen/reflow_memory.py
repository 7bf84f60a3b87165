"""Works out whether a reflow would run out of memory, which the engine cannot survive."""

from collections.abc import Callable

# A reflow of up to this many cells needs neither a thread nor a check of the memory.
QUICK_CELLS = 100_000
# What a plain cell of history costs the engine.
_CELL_BYTES = 9
# Left for everything else, such as the checkpoint that follows a resize.
_MARGIN = 64 << 20


class ReflowMemory:
    """For one terminal. `rows_set_aside` is the most that old_history.py may hold of it."""

    def __init__(self) -> None:
        self.rows_set_aside = 0
        self._peak_bytes = 0

    def rows_that_fit(
        self, rows: int, set_aside: bool, old_cols: int, cols: int, spare: Callable[[int], int]
    ) -> int | None:
        """None if all do. `spare` is given the bytes that the reflow can use again."""
        # The engine keeps the address space of the pages that it frees, for this terminal alone.
        self._peak_bytes = max(self._peak_bytes, rows * old_cols * _CELL_BYTES)
        rows = max(rows, self.rows_set_aside if set_aside else 0)
        if cols == old_cols or rows * max(cols, old_cols) <= QUICK_CELLS:
            return None
        # At a smaller width, each line's last row may be nearly empty.
        row_bytes = (cols if cols > old_cols else -(-old_cols // cols) * (cols + 1)) * _CELL_BYTES
        room = spare(self._peak_bytes) - _MARGIN
        # Two thirds are left free, since the history is read from a copy that a thread makes.
        fitting = max(room // row_bytes // 3, QUICK_CELLS // cols)
        if rows * row_bytes <= room or rows <= fitting:
            return None
        self.rows_set_aside = min(self.rows_set_aside, fitting)
        return fitting
