"""The commands for the web page that muxctl runs by itself."""

import signal
from functools import partial
from typing import Any

from muxctl import extras
from muxctl.client import Client
from muxproto.commands.report import report
from muxproto.launcher import write
from muxproto.wire.errors import NoServer


def run(client: Client, command: str, args: dict[str, Any]) -> None:
    if command == "web-logins":
        write(report(command, args, client.web_logins()).encode())
        return
    if command == "web-logout":
        client.web_logout(args.get("id"))
        return
    extras.require("web")
    from muxctl import invitation

    if command == "web-login":
        invitation.print_link(client)
        return
    if client.host is not None:
        _check_host(client)
    # There is nothing to tidy up, and unwinding would wait for any browser that has stalled.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    client.web(**args, on_ready=partial(invitation.print_first_link, client))


def _check_host(client: Client) -> None:
    """ssh can ask its questions only now, and a host that is out of reach is worth an error."""
    try:
        client.status()
    except NoServer:
        pass
