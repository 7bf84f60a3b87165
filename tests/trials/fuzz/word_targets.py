"""Targets for the small parsers: of tmux's words, shell words, patterns and a link's stream."""

import os
import random
import shlex
import socket
import warnings
from contextlib import suppress
from types import SimpleNamespace

import grammar
from shared import assert_safe_to_print, built_from, cut_up

from muxctl.remote.failures import why_no_relay
from muxctl.remote.relay import BANNER
from muxctl.remote.tunnel import Tunnel
from muxctl.tmux import flags
from muxd.base.pattern import Pattern
from muxd.features.workspaces.plans import commands
from muxd.formats.inert import STAND_INS, inert
from muxd.formats.shell import shell_line
from muxd.frontends.tmux import key_names, option_values
from muxproto.commands.options import TMUX_OPTIONS
from muxproto.files.hosts import Host
from muxproto.wire.errors import MuxError
from muxproto.wire.messages import Hello

_PLAIN_ROWS = [row for row in TMUX_OPTIONS.values() if not option_values.is_array(row)]


@built_from(grammar.TMUX_WORDS)
def tmux_words(data):
    """A key or an option's value that is accepted is accepted again, as it is shown."""
    text = os.fsdecode(data).replace("\0", "")  # no argument and no config can hold one
    with suppress(MuxError):
        _, rest = flags.take_flags(words := text.split(" "))
        assert words[len(words) - len(rest) :] == rest
        flags.starts_a_server(rest)
    if key := key_names.canonical(text):
        assert key_names.canonical(key) == key
        key_names.rank(key), key_names.in_tables(key)
    for row in random.Random(data).sample(_PLAIN_ROWS, 20):
        try:
            shown = option_values.checked(row, text, str(row.default))
        except MuxError:
            continue
        assert option_values.checked(row, shown, shown) == shown
        stored = option_values.stored_values(row, shown)
        again = option_values.shown_value(row, stored)
        assert option_values.stored_values(row, again) == stored or shown == "auto"


@built_from(grammar.SHELL_WORDS)
def shell_words(data):
    """A job's words survive being shown, and a program's text never stands in a shell line."""
    words = tuple(data.split(b"\0"))
    assert shlex.split(commands.shown(words)) == list(map(os.fsdecode, words))
    commands.is_listed(commands.of_job([words]), ["vim", "tail -f"])
    commands.is_listed(text := os.fsdecode(data), ["vim"])
    if not STAND_INS.search(text):
        theirs = "\x01'\"`$();\x01"
        line = shell_line(text.replace("\x01", "").replace("@", inert(theirs)))
        *exports, rest = line.split("\x01")
        assert not STAND_INS.search(line)
        assert not exports or (exports[0].startswith("export ") and rest.startswith("'; "))


@built_from(grammar.PATTERNS)
def patterns(data):
    """A pattern finds a match in a long text if there is any, or is refused in one line."""
    source, _, text = os.fsdecode(data).partition("\0")
    text = "\n" * 1100 + text
    with warnings.catch_warnings(action="ignore"):
        try:
            found = (pattern := Pattern(source)).search(text)
            every = pattern.every_match(text)
        except MuxError as error:
            assert_safe_to_print(error)
        else:
            assert bool(found) == bool(every) or pattern._by_windows


@built_from(grammar.LINK)
def link(data):
    """What a host prints before its relay starts is skipped, wherever the stream is cut."""

    def read(parts):
        ours, theirs = socket.socketpair()
        tunnel, found = Tunnel(Host("h"), SimpleNamespace(socket=ours, errors=-1), 1000), []
        tunnel.open(Hello())
        with ours, theirs:
            for part in filter(None, parts):
                theirs.sendall(part)
                try:
                    found += tunnel.turn([ours.fileno()])
                except MuxError as error:
                    return str(error)
        return repr(found)

    frames = data.rpartition(BANNER)[2]
    assert read(cut_up(b"\0muxd noise" + BANNER + frames)) == read([BANNER + frames])
    assert_safe_to_print(why_no_relay(Host("h"), 255, data.decode(errors="replace")))
