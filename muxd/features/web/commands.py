"""Commands that make and end guests' links, and those by which the web page reads panes."""

import math
from functools import partial
from typing import Any

import trio

from muxd.features.web import lines, summary
from muxd.features.web.address import PageAddress
from muxd.features.web.changes import as_json, when_different
from muxd.features.web.shares import SessionShared, Shares
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.question import prompt_of
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import until_free
from muxproto.commands.rights import OWN
from muxproto.text import date_and_time, printable, quoted
from muxproto.wire.errors import LimitExceeded, NotFound, Refused, UsageError

Row = dict[str, Any]

_DEFAULT_SECONDS = 3600
_MOST_DAYS = 30
_MOST_URL = 2000
# The least time between two looks for a change: at all panes, and at one that is being read.
_SUMMARY_SECONDS = 0.25
_LINES_SECONDS = 0.03


@handles("share")
async def share(
    call: Call,
    session: str | None,
    write: bool,
    seconds: float | None,
    *,
    shares: Shares,
    address: PageAddress,
) -> Row:
    if not call.has_place(session):
        raise UsageError("this runs in no session: name the one to share")
    found = call.target(session)
    if found.named in ("window", "pane"):
        raise UsageError(f"a link shows a whole session: share {quoted(found.session.name)}")
    seconds = _DEFAULT_SECONDS if seconds is None else seconds
    if not 0 < seconds <= _MOST_DAYS * 86_400:
        raise LimitExceeded(f"bad time: a link must last over 0s, and {_MOST_DAYS}d at most")
    if not address.now:
        raise Refused("nothing serves the page that a guest would open: run 'muxctl web' first")
    token = shares.add(found.session, write, seconds, call.registry.panes.get(call.calling_pane))
    row = shares.row(shares.all[-1])
    name, until = quoted(row["session"]), date_and_time(row["expires"])
    may = "type in" if write else "read every pane and its history in"
    notices = [f"whoever has this link can {may} {name} until {until}, or 'unshare {row['id']}'"]
    if write:
        notices.append("a guest who can type into a shell can do all that you can on this machine")
    for notice in notices:
        await call.emit(b"", notice=notice)
    return row | {"url": f"{address.now}#guest={token}"}


@handles("shares")
async def list_shares(call: Call, *, shares: Shares) -> list[Row]:
    return list(map(shares.row, shares.all))


@handles("unshare")
async def unshare(call: Call, which: str | None, every: bool, *, shares: Shares) -> None:
    ended = shares.all
    if which is not None:
        ended = [each for each in ended if which in (each.id, shares.row(each)["session"])]
        if not ended:
            raise NotFound(f"no link {quoted(which)}, nor any to such a session: see 'shares'")
    elif not every and len(ended) != 1:
        count = len(ended)
        raise UsageError(f"there are {count} links: name one of 'shares', or give --all")
    shares.end(ended)


@handles("web-address")
async def web_address(call: Call, url: str, *, address: PageAddress) -> None:
    """It prints the ids of each newly shared session's panes, which may show a link to log in."""
    if not url.startswith(("http://", "https://")) or printable(url[:_MOST_URL]) != url:
        raise UsageError(f"bad url {quoted(url)}: use one that starts with http:// or https://")
    sender, events = trio.open_memory_channel[SessionShared](math.inf)
    with address.served_at(url), call.registry.events.subscribed(SessionShared, sender.send_nowait):
        call.set_resume_point([])
        async for event in events:
            await call.emit(as_json([pane.id for pane in event.session.panes()]))


@handles("summary")
async def print_summary(call: Call, after: str | None, *, shares: Shares) -> None:
    async def look() -> Row:
        links = map(shares.row, shares.all) if call.grant.has(OWN) else ()
        return {"rights": call.grant.rights, "shares": [*links], "panes": await summary.rows(call)}

    panes = partial(summary.places, call)
    seen, mark = await when_different(call.registry, panes, look, after, _SUMMARY_SECONDS)
    await call.emit_in_parts(as_json({"mark": mark, **seen}))


@handles("lines")
async def print_lines(
    call: Call, target: str, start: int | None, before: int | None, after: str | None
) -> None:
    id = call.target(target).pane.id

    async def look() -> tuple[Row, object]:
        await until_free(call.pane(id).screen)
        window, pane, *_ = call.target(id)
        text = pane.ring.end, pane.size, pane.screen.erasures
        return summary.pane_row(call, pane, window), text

    if before is not None:
        await run_in_slices(call.pane(id).screen.whole_history())
    (row, _), mark = await when_different(
        call.registry, lambda: [call.pane(id)], look, after, _LINES_SECONDS
    )
    pane = call.pane(id)
    text = lines.read(pane.screen, start, before) | {"prompt": prompt_of(pane)}
    await call.emit_in_parts(as_json({"mark": mark, "pane": row, **text}))
