"""Puts a client back where it was, after its server was replaced."""

from typing import Any

from muxd.server.call import Call
from muxd.server.clients.attachment import Attachment
from muxd.session.targets import find_session
from muxproto.messages import Resumption


def reattach(call: Call, name: str, read_only: bool) -> dict[str, Any]:
    """It does not become the active client by this."""
    assert call.connection
    was = Resumption.from_wire(call.resume if isinstance(call.resume, dict) else {})
    registry, connection = call.registry, call.connection
    connection.id = was.client or connection.id
    absent = call.server.returning.absent.pop(was.client, None)
    if absent and (absent.ended or absent.client.window.session.windows):
        client = absent.client
    else:
        window = find_session(registry, name).current
        client = Attachment.client_for(connection, call.caller, window, read_only)
    described = {"session": client.session.name, "pane": client.pane.id}
    attachment = Attachment(connection, call.caller, client)
    attachment.intake.resume_from(was, absent.intake if absent else None)
    attachment.start()
    if not (absent and absent.ended):
        registry.join(client, active=False)
    for tell in absent.missed if absent else ():
        tell(attachment)
    attachment.display.resume(was.mark, was.overdrawn)
    return described
