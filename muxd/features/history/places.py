"""Takes a client to a line of any pane's history, in copy mode."""

from muxd.clients.viewer import Viewer
from muxd.input.copying.mode import CopyMode
from muxd.input.copying.text import Spot
from muxd.model.registry import Registry
from muxd.operations import viewing
from muxd.pane.pane import Pane
from muxd.pane.slices import run_in_slices
from muxd.screen.steps import Steps
from muxproto.wire.errors import NotFound, Refused


async def go_to_line(
    registry: Registry, viewer: Viewer, pane: Pane, line: int | None, needle: str = ""
) -> None:
    """With no `line` it is the screen that shows. The cursor goes to the `needle`, if any."""
    client = viewer.client
    if pane not in registry.windows:
        raise NotFound(f"{pane.id} has closed")
    links = (
        each for each in registry.windows[pane].links if client.grant.covers(each.session.name)
    )
    session = client.session if pane in client.session else next(links).session
    if session.exit_status is not None:
        raise Refused(f"its session has exited: 'capture {pane.id} --history' prints its lines")

    def place(mode: CopyMode) -> Steps[None]:
        text, view, finder = mode.browser.text, mode.browser.view, mode.browser.finder
        row = 0 if line is None else min(text.grid.line_numbers().row_of(line), text.rows[-1])
        # A match has some lines above it for context, and an output has its command's.
        view.show_first(Spot(max(row - (view.height // 3 if needle else 1), 0), 0))
        view.place(Spot(row, 0))
        if line is not None and text.grid.line_numbers().line_at(row) > line:
            mode.bar.notice = "the history has dropped that line"
        elif needle:
            yield from finder.start_from_row(needle)

    viewing.move_to(registry, client, pane, session)
    try:
        await run_in_slices(viewer.copier.open_afresh(pane, place, on_primary=line is not None))
    finally:
        viewer.refresh()
