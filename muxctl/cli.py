"""The `muxctl` command. What only some commands need is imported when they need it."""

from __future__ import annotations

import os
import sys

from muxctl.client import Client
from muxctl.options import OPTIONS, take_socket
from muxctl.streams import read, write
from muxctl.values import MAX_PART
from muxproto import __version__, commands
from muxproto.errors import MuxError, Refused, TimedOut
from muxproto.report import report
from muxproto.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn

_INTRODUCTION = """\
usage: muxctl [-S PATH] [COMMAND [ARGUMENTS]]

Keeps terminal programs running while you come and go. With no command, attaches to 'main'.

  muxctl attach main              work in a session; Ctrl-b d leaves it running
  muxctl new build -d -- make     start a program in the background
  muxctl list                     see what is there

Options:
"""
_GIVE_A_STATUS = ("run", "wait", "shell", "popup", "tmux")


def main() -> NoReturn:
    try:
        status = _run(sys.argv[1:])
    except MuxError as error:
        print(f"muxctl: {printable(str(error))}", file=sys.stderr)
        for line in error.detail.rstrip().splitlines():
            print(f"| {printable(line)}".rstrip(), file=sys.stderr)
        status = error.exit_status
    except BrokenPipeError:
        status = 128 + 13
    except OSError as error:
        print(f"muxctl: {error.strerror}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = 128 + 2
    sys.stderr.flush()
    os._exit(status)  # tearing the interpreter down would take a tenth of the whole run


def _run(words: list[str]) -> int:
    socket, words = take_socket(words)
    if words[:1] in (["--version"], ["-V"]):
        write(f"muxctl {__version__}\n".encode())
        return 0
    if words[:1] in (["--help"], ["-h"]):
        words = ["help"]
    command, args = commands.parse(words or ["attach"])
    if command.name == "help":
        from muxproto.manual import args_help, help_text

        topic = args.get("command")
        introduction = f"{_INTRODUCTION}{args_help(OPTIONS)}\n" if topic is None else ""
        write((introduction + help_text(topic, "muxctl ")).encode())
        return 0
    if command.name == "completion":
        from muxctl.completion import respond

        write(os.fsencode(respond(args["shell"], args.get("words"))))
        return 0
    if command.name == "integration":
        from muxctl.integration import SCRIPTS

        write(SCRIPTS[args["shell"]].encode())
        return 0
    client = Client(socket)
    if command.name == "mcp":
        from muxctl.mcp import serve

        serve(client.socket, args.get("session"), "read_only" in args)
        return 0
    if command.needs == "terminal" or (command.name == "new" and not args.get("detached")):
        from muxctl.attach import attach

        return attach(client.socket, command, args)
    if command.name == "up" and not args.get("detached"):
        return _up_and_attach(client, args)
    value: Any
    if command.name == "list":
        value = client.saved() if args.get("saved") else client.list(args.get("format"))
        if not (value or args) and os.isatty(2):
            _mention_saved(client)
    elif command.name == "buffer" and args.get("load"):
        value = client.set_buffer(b"".join(_input()), args.get("name"), append="append" in args)
    elif command.name == "send" and "text" not in args:
        parts = _input()
        flags = {name: name in args for name in ("enter", "paste")}
        value = {"mark": client.send(args["target"], parts, **flags)}
    else:
        client.requester.sink = 1 if command.name in ("tail", "events", "shell") else None
        value = client.call(command.name, write, **args)
    write(report(command.name, args, value).encode())
    return _status(value) if command.name in _GIVE_A_STATUS else 0


def _mention_saved(client: Client) -> None:
    from muxctl.dormant import dormant_names

    if dormant_names(client):
        print("muxctl: no session runs, but 'list --saved' has some to restore", file=sys.stderr)


def _up_and_attach(client: Client, args: dict[str, Any]) -> int:
    from muxctl.attach import attach

    if not (os.isatty(0) or "MUXD_PANE" in os.environ):
        raise Refused("standard input is not a terminal: run this in one, or use 'up -d'")
    built = client.call("up", **args)
    client.close()
    if built["switched"]:
        return 0
    first = {"name": built["sessions"][0], "no_create": True}
    return attach(client.socket, commands.find("attach"), first)


def _status(result: dict[str, Any]) -> int:
    """A kept run gives none while it goes on."""
    if (status := result.get("status", 0)) is None:
        rest = f"wait --run {result['id']} --after {result['end']}"
        raise TimedOut(f"timed out, and the command runs on: '{rest}' gives the rest")
    return int(status)


def _input() -> Iterator[bytes]:
    return iter(lambda: read(MAX_PART), b"")
