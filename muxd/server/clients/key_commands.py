"""Runs the command behind a key or a prompt, and shows the client what came of it."""

from muxd.keys.actions import Run
from muxd.keys.dialogs import Choice, Chooser
from muxd.server.call import Call
from muxd.server.clients.viewer import Viewer
from muxd.server.dispatch import Dispatcher
from muxd.session.model import Client
from muxd.session.registry import Registry
from muxproto.commands import parse, split_line
from muxproto.errors import LimitExceeded, MuxError
from muxproto.report import report

_MAX_OUTPUT = 1 << 20


async def run_for(viewer: Viewer, run: Run, registry: Registry, dispatcher: Dispatcher) -> None:
    output = bytearray()

    async def emit(data: bytes, resume_point: object = None, notice: str = "") -> None:
        output.extend(f"{notice}\n".encode() + data if notice else data)
        if len(output) > _MAX_OUTPUT:
            raise LimitExceeded("the output is over 1 MiB: run this with muxctl")

    try:
        words = split_line(run.line)
        command, args = parse(_filled(words, viewer.client) if run.bound else words)
        call = Call(registry, viewer.caller, emit, viewer.client)
        value = await dispatcher.perform(call, command, args)
    except MuxError as error:
        viewer.tell(str(error))
        return
    # A new pane or session is there to be seen; its id is for scripts.
    printed = "" if command.spawns else report(command.name, args, value)
    lines = (output.decode(errors="replace") + printed).splitlines()
    if len(lines) > 1:
        viewer.show(Chooser(registry.config.colors, command.name, list(map(Choice, lines))))
    elif lines:
        viewer.tell(lines[0])


def _filled(words: list[str], client: Client) -> list[str]:
    values = {
        "{session}": client.session.name,
        "{window}": f"{client.session.name}:{client.window.index}",
        "{window_name}": client.window.label,
        "{pane}": client.pane.id,
    }
    return [values.get(word, word) for word in words]
