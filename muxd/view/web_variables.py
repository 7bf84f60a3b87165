"""The variables about the web page and its guests."""

from collections.abc import Callable

from muxd.view.format_context import FormatContext

OF_THE_PAGE: dict[str, Callable[[FormatContext], object]] = {
    "pane_url": lambda p: p.world.web_url and f"{p.world.web_url}#pane={p.pane.number}",
    "session_guests": lambda p: p.world.guests.get(p.session.id, 0),
}
