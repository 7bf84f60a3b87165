"""The status line is evaluated again only when something in it may have changed."""

from harness.offline import new_ring, new_world

from muxd.base.events import EventStream
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import arranging, creating, viewing
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.screen.screen import Screen
from muxd.settings import Config
from muxd.view.composed import Composer
from muxd.view.expansion import Formats
from muxd.view.scene import Scene


def test_a_change_costs_only_the_formats_that_read_it():
    registry, scene = (
        Registry(
            Config({"status": "on", "status_right": "#T", "window_status_format": "#I#F"}),
            EventStream(),
        ),
        Scene(),
    )
    pane = Pane(0, Program(0, "", None), new_ring(4096), Screen.blank(40, 4, 0), registry.events)
    client = Client("c", creating.create(registry, "main", pane).current, pane, (40, 5))
    viewing.join(registry, client)
    composer = Composer(Formats(new_world(registry, c=scene), None), client, scene, 256)

    def after(change):
        """How many formats the next frame evaluates, and the words after the session's name."""
        change()
        before = composer.decorations.evaluations
        status = composer.compose(client.size).rows[-1][0].line.text().split()
        return composer.decorations.evaluations - before, *status[1:]

    assert after(lambda: None)[0] > 5
    assert after(lambda: pane.inject(b"some output\r\n" * 9)) == (0, "0*")
    assert after(lambda: pane.inject(b"\x1b]2;title\a")) == (1, "0*", "title")
    assert after(lambda: creating.rename(registry, client.session, "work")) == (1, "0*", "title")
    assert after(lambda: arranging.mark(registry, pane)) == (1, "0*M", "title")
