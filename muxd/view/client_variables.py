"""The variables of formats that describe a client."""

import getpass
import os
from collections.abc import Callable

from muxd.model.objects import Client
from muxd.screen.line import DEFAULT_CELL


def _client_flags(client: Client) -> str:
    flags = {
        "attached": True,
        "focused": client.has_focus,
        "control-mode": client.is_control,
        "ignore-size": client.ignores_size,
        "no-detach-on-destroy": client.outlives_session,
        "read-only": not client.may_type,
        "active-pane": client.has_own_pane,
        "suspended": client.suspended,
        "UTF-8": True,
    }
    return ",".join(filter(flags.get, flags))


OF_THE_CLIENT: dict[str, Callable[[Client], object]] = {
    "client_activity": lambda c: int(c.session.used_at),
    "client_cell_height": lambda c: (c.cell or DEFAULT_CELL)[1],
    "client_cell_width": lambda c: (c.cell or DEFAULT_CELL)[0],
    "client_discarded": lambda _: 0,  # a slow client is sent less, and nothing is thrown away
    "client_termtype": lambda c: c.appearance.version if c.appearance else "",
    "client_control_mode": lambda c: c.is_control,
    "client_created": lambda c: c.created,
    "client_flags": _client_flags,
    "client_pid": lambda c: c.pid,
    "client_termname": lambda c: c.terminal_type,
    "client_utf8": lambda _: True,
    "client_height": lambda c: c.size[1],
    "client_id": lambda c: c.id,
    "client_name": lambda c: c.name,
    "client_readonly": lambda c: not c.may_type,
    "client_session": lambda c: c.session.name,
    "client_theme": lambda c: c.appearance.theme if c.appearance else "",
    "client_tty": lambda c: c.terminal,
    "client_uid": lambda _: os.getuid(),
    "client_user": lambda _: getpass.getuser(),
    "client_width": lambda c: c.size[0],
}
