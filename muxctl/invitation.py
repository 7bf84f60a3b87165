"""Prints a link that logs in, unless it would reach a log or a guest."""

import io
import os
import stat
from contextlib import suppress
from urllib.parse import urlsplit

import segno

from muxctl.client import Client
from muxctl.streams import complain
from muxctl.web.logins import LINK_SECONDS
from muxctl.web.site import LOOPBACK_NAMES
from muxproto.launcher import write
from muxproto.wire.errors import NoServer, NotFound, Refused, UnknownCommand

# The code's light modules are drawn as blocks, so it needs these colours whatever the theme is.
_WHITE_ON_BLACK = "\x1b[38;5;231;48;5;16m"


def print_link(client: Client) -> None:
    pane = os.environ.get("MUXD_PANE", "") if client.host is None else ""
    if pane and _is_shared(client, pane):
        raise Refused("guests can read this pane: run 'muxctl web-login' in another session")
    link = client.web_login(pane)
    write(f"{link}\n".encode())
    if os.isatty(1):
        segno.make_qr(link, error="l").terminal(code := io.StringIO(), compact=True, border=2)
        *rows, margin = code.getvalue().splitlines()
        rows.append("█" * len(margin))  # the last is only half a row
        write("".join(f"{_WHITE_ON_BLACK}{row}\x1b[0m\n" for row in rows).encode())
    complain(f"it logs in once, within {LINK_SECONDS // 60} minutes; 'web-login' prints another")
    if urlsplit(link).hostname in LOOPBACK_NAMES:
        complain("only this machine can open it: for a phone, see --url in 'web --help'")


def print_first_link(client: Client, url: str) -> None:
    try:
        if stat.S_ISREG(os.fstat(1).st_mode) or _is_the_journal():
            raise Refused("this output is a log: 'muxctl web-login' prints a link that logs in")
        print_link(client)
    except Refused as error:
        write(f"{url}\n".encode())
        complain(str(error))


def _is_the_journal() -> bool:
    output = os.fstat(1)
    return os.environ.get("JOURNAL_STREAM") == f"{output.st_dev}:{output.st_ino}"


def _is_shared(client: Client, pane: str) -> bool:
    with suppress(NoServer, NotFound, UnknownCommand):
        shared = {row["session"] for row in client.call("shares")}
        return any(
            row["id"] == pane for name in shared for row in client.call("panes", target=name)
        )
    return False
