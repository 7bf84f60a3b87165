"""Both languages read and write the one table of options. No server is needed for that."""

import pytest

from muxd.base.events import EventStream
from muxd.config import values
from muxd.config.migrations import convert_options
from muxd.frontends.tmux.option_store import Table, tmux_defaults
from muxd.frontends.tmux.option_values import checked
from muxd.model.registry import Registry
from muxd.settings import Config
from muxproto.commands.options import OPTIONS, TMUX_OPTIONS
from muxproto.wire.errors import MuxError

SHARED = [each for each in OPTIONS.values() if each.tmux]


def table_for(option):
    registry = Registry(Config({"tmux": True}), EventStream(), None, tmux_defaults)
    return Table(registry, option.scope)


@pytest.mark.parametrize(
    "option", [each for each in SHARED if isinstance(each.kind, range)], ids=lambda each: each.name
)
def test_a_number_is_taken_whole_or_refused_in_both_languages(option):
    table = table_for(option)
    for number in (option.kind[0], option.kind[-1]):
        table.put(option.tmux, checked(option, str(number), ""))
        assert table.registry.option(option.name) == values.read_option(option, number) == number
    for number in (option.kind[0] - 1, option.kind[-1] + 1):
        with pytest.raises(MuxError, match="value is too"):
            checked(option, str(number), "")
        with pytest.raises(MuxError, match="whole number"):
            values.read_option(option, number)


def test_every_choice_is_shown_as_it_was_set():
    for option in TMUX_OPTIONS.values():
        table = table_for(option)
        for word in {*(option.tmux_words or option.choices)} - {"auto"}:
            table.put(option.tmux, checked(option, word, ""))
            assert table.own(option.tmux) == word


def test_options_that_an_earlier_release_stored_are_converted():
    stored = {"tmux:escape-time": "5", "tmux:status": "2", "status": "on", "accent": 3}
    stored |= {"visual_activity": True, "exact_layout": True, "tmux:hidden A": "b"}
    stored |= {"tmux:pane-died": ("0=kill-pane",), "tmux:wrap-search": False}
    convert_options(stored)
    assert stored == {
        "escape_time": 5,
        "status": "on",
        "accent": "colour3",
        "visual_activity": "on",
        "tmux:hidden A": "b",
        "pane-died": ("0=kill-pane",),
        "wrap_search": False,
    }
