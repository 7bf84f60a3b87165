"""What only an orderly upgrade can pass on: everything that is in flight."""

from typing import TYPE_CHECKING, Any

from muxd.pane.pane import Pane

if TYPE_CHECKING:
    from muxd.server.server import Server

Data = dict[str, Any]


def gather(server: "Server") -> Data:
    registry = server.registry
    intakes = {id: absent.intake for id, absent in server.returning.absent.items()}
    intakes |= {each.client.id: each.intake.state() for each in server.attachments()}
    return {
        "entrusted": server.keeper.entrusted,
        "panes": [_in_flight(pane) for pane in registry.panes.values()],
        "intakes": intakes,
        "runs": server.runner.state(),
        "recordings": server.recordings.state(),
        "consoles": server.consoles.state(),
        "events": [registry.events.epoch, registry.events.end, list(registry.events.latest)],
        "paste_buffer": registry.paste_buffer,
        "connections": sum(connection.will_return for connection in server.connections),
    }


def _in_flight(pane: Pane) -> Data:
    return {
        "number": pane.number,
        "input": pane.input.to_hand_over(),
        "mid_line": pane.input.mid_line,
        "held": pane.output.sieve.held,
        "counts": [pane.reader.total, pane.input.pump.written],
    }


def take_up(server: "Server", data: Data, panes: dict[int, Pane]) -> None:
    """After a crash there is no handover, and `data` is empty."""
    if not data:
        return
    for saved in data["panes"]:
        if pane := panes.get(saved["number"]):
            pane.reader.total, pane.input.pump.written = saved["counts"]
            pane.input.put(saved["input"])
            pane.input.mid_line, pane.output.sieve.held = saved["mid_line"], saved["held"]
    for id, absent in server.returning.absent.items():
        absent.intake = data["intakes"].get(id)
    server.runner.inherit(data["runs"], panes)
    events = server.registry.events
    events.epoch, events.end, latest = data["events"]
    events.latest.clear()
    events.latest.extend(latest)
    server.registry.paste_buffer = data["paste_buffer"]
