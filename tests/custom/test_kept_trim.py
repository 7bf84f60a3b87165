"""The status line is evaluated again only when something in it may have changed."""

from harness.offline import new_ring

from muxd.events import EventStream
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.screen.screen import Screen
from muxd.session import arranging, viewing
from muxd.session.model import Client
from muxd.session.registry import Registry
from muxd.settings import Config
from muxd.view.composed import Composer
from muxd.view.reading import Formats
from muxd.view.scene import Scene
from muxd.view.variables import World


def test_output_alone_costs_no_evaluation():
    registry, scene = (
        Registry(Config({"status": "on", "status_right": "#T"}), EventStream()),
        Scene(),
    )
    pane = Pane(0, Program(0, "", None), new_ring(4096), Screen.blank(40, 4, 0), registry.events)
    client = Client("c", registry.create("main", pane).current, pane, (40, 5))
    viewing.join(registry, client)
    composer = Composer(Formats(World(registry, {"c": scene}, "", float), None), client, scene)

    def after(change):
        change()
        status = composer.compose(client.size).rows[-1][0].line.text().split()
        return composer.trim.evaluations, *status[1:]

    assert after(lambda: arranging.rename(registry, client.window, "a")) == (1, "0:a*")
    assert after(lambda: pane.inject(b"some output\r\n" * 9)) == (1, "0:a*")
    assert after(lambda: pane.inject(b"\x1b]2;title\a")) == (2, "0:a*", "title")
    assert after(lambda: arranging.rename(registry, client.window, "b")) == (3, "0:b*", "title")
