"""Runs the command behind a key or a prompt, and shows the client what came of it."""

from typing import TYPE_CHECKING

from muxd.keys.actions import Run
from muxd.keys.dialogs import Choice, Chooser
from muxd.server.call import Call, perform
from muxd.session.model import Client
from muxproto.commands import parse, split_line
from muxproto.errors import LimitExceeded, MuxError
from muxproto.report import report

if TYPE_CHECKING:
    from muxd.server.clients.attachment import Attachment
    from muxd.server.server import Server

_MAX_OUTPUT = 1 << 20


async def run_for(server: "Server", attachment: "Attachment", run: Run) -> None:
    output = bytearray()

    async def emit(data: bytes, mark: object = None, notice: str = "") -> None:
        output.extend(f"{notice}\n".encode() + data if notice else data)
        if len(output) > _MAX_OUTPUT:
            raise LimitExceeded("the output is over 1 MiB: run this with muxctl")

    try:
        words = split_line(run.line)
        command, args = parse(_filled(words, attachment.client) if run.bound else words)
        value = await perform(Call(server, attachment.caller, emit, attachment), command, args)
    except MuxError as error:
        attachment.tell(str(error))
        return
    # A new pane or session is there to be seen; its id is for scripts.
    printed = "" if command.spawns else report(command.name, args, value)
    lines = (output.decode(errors="replace") + printed).splitlines()
    if len(lines) > 1:
        colors = server.registry.config.colors
        attachment.show(Chooser(colors, command.name, [Choice(line) for line in lines]))
    elif lines:
        attachment.tell(lines[0])


def _filled(words: list[str], client: Client) -> list[str]:
    values = {
        "{session}": client.session.name,
        "{window}": f"{client.session.name}:{client.window.index}",
        "{window_name}": client.window.label,
        "{pane}": client.pane.id,
    }
    return [values.get(word, word) for word in words]
