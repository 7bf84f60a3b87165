"""The model's operations for a program that has exited, and for one that is started again."""

from muxd.formats.drawing import drawn_over
from muxd.formats.inert import inert
from muxd.model.events import PaneExited, PaneRespawned, ProgramEnded
from muxd.model.registry import Registry
from muxd.operations import closing
from muxd.pane.pane import Pane
from muxd.pane.program import in_words, known
from muxd.screen.line import BLANK
from muxd.screen.style import PLAIN
from muxd.view.expansion import FormatExpansion, Formats
from muxd.view.format_context import FormatContext, World
from muxproto.text import quoted
from muxproto.wire.errors import MuxError

MAX_EXITED = 64
MAX_STATUSES = 2 * 1024  # an exit can leave two: under the pane's id, and the session's name
_INTERRUPTED = 130  # a shell's status for SIGINT


def pane_ended(world: World, pane: Pane) -> None:
    """Closes the pane, unless it is to remain. A session that ends unseen stays as exited."""
    registry = world.registry
    registry.events.announce(ProgramEnded(pane))
    session, window = registry.session_of(pane), registry.windows.get(pane)
    status = pane.program.status
    remains = _remains(registry, pane)
    ending = registry.sessions_of_only(pane) if window and not remains else []
    ends_session = window and {link.session for link in window.links} == set(ending)
    with registry.changing(session, *ending):
        if window:
            registry.events.announce(PaneExited(session.name, pane.id, known(status), window.id))
        for each in ending:
            each.exit_status = status
        registry.statuses |= dict.fromkeys([pane.id, *(each.name for each in ending)], status or 0)
        while len(registry.statuses) > MAX_STATUSES:
            del registry.statuses[next(iter(registry.statuses))]
        if remains:
            _mark_as_ended(world, pane)
        elif ends_session:
            registry.exited += ending
        else:
            # The status of a popup that was cancelled is not worth a message.
            if status and (window or status != _INTERRUPTED) and registry.option("keep_exited"):
                registry.tell(session, _failure(pane))
            for each in ending:  # their clients are told the status, and not of a kill
                registry.remove(each)
            closing.close(registry, pane)
    while len(registry.exited) > MAX_EXITED:
        registry.remove(registry.exited[0])


def pane_restarted(registry: Registry, pane: Pane) -> None:
    """The pane has a new program, so its sessions run again if they had exited."""
    window = registry.windows[pane]
    with registry.changing(window.session):
        for session in (link.session for link in window.links):
            if session in registry.exited:
                registry.exited.remove(session)
            session.exit_status = None
            registry.statuses.pop(session.name, None)
        registry.statuses.pop(pane.id, None)
        registry.events.announce(PaneRespawned(window.session.name, pane.id))


def _mark_as_ended(world: World, pane: Pane) -> None:
    registry = world.registry
    window, format = registry.windows.get(pane), registry.option("remain_on_exit_format", pane)
    if window and format:
        cols, rows = pane.size
        try:
            expansion = FormatExpansion(Formats(world, None))
            text = expansion.expand(format, FormatContext(world, window, pane, None))
        except MuxError as error:
            text = inert(f"[{error}]")
        line = drawn_over(BLANK, text, PLAIN, cols).line.painted()
        pane.inject(f"\x1b[m\x1b[r\x1b[{rows}H\n{line}\x1b[?25l".encode())
    elif registry.option("tmux"):
        pane.inject(b"\x1b[?25l" if window else b"")
    else:
        closes_by_key = not window or registry.option("remain_on_exit", pane) == "key"
        what_next = "Enter closes this" if closes_by_key else "'respawn' starts it again"
        pane.notice(f"[muxd] exited with {in_words(pane.program.status)}: {what_next}")


def _remains(registry: Registry, pane: Pane) -> bool:
    has_failed = pane.program.status != 0
    if pane in registry.popups and (popup := registry.popups[pane].popup):
        return popup.modality.stays or (popup.modality.stays_on_failure and has_failed)
    when = registry.option("remain_on_exit", pane)
    return when in ("on", "key") or (when == "failed" and has_failed)


def _failure(pane: Pane) -> str:
    """What to tell those who may never have seen the screen of a program that failed."""
    last_line = pane.screen.text(join=True).rstrip().rpartition("\n")[2].strip()
    reason = f" after {quoted(last_line)}" if last_line else ""
    return f"{pane.id} exited with {in_words(pane.program.status)}{reason}; see 'capture {pane.id}'"
