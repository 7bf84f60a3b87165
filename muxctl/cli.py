"""The `muxctl` command. What only some commands need is imported when they need it."""

from __future__ import annotations

import os
import sys

from muxctl.options import OPTIONS, take_options
from muxctl.streams import complain, read
from muxproto import __version__
from muxproto.commands import parsing
from muxproto.launcher import BROKEN_PIPE, INTERRUPTED, Launched, is_in_foreground, write
from muxproto.text import printable
from muxproto.wire.errors import MuxError, NoServer, Refused, TimedOut, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn

    from muxctl.client import Client
    from muxproto.commands.arguments import Command

_INTRODUCTION = """\
usage: muxctl [-S PATH] [-H HOST] [COMMAND [ARGUMENTS]]

Keeps terminal programs running while you come and go. With no command, attaches to 'main'.

  muxctl attach main              work in a session; Ctrl-b d leaves it running
  muxctl new build -d -- make     start a program in the background
  muxctl list                     see what is there
  muxctl -H HOST attach           the same on another host, over a link that heals

Options:
"""


class _Signalled(BaseException):
    """A signal that ends muxctl has come. Its number is the argument."""


def main(launched: Launched | None = None) -> NoReturn:
    try:
        status = _run(sys.argv[1:], launched)
    except MuxError as error:
        complain(str(error))
        for line in error.detail.rstrip().splitlines():
            complain(line, "| ")
        status = error.exit_status
    except BrokenPipeError:
        status = BROKEN_PIPE
    except OSError as error:
        complain(str(error.strerror))
        status = 1
    except KeyboardInterrupt:
        status = INTERRUPTED
    except _Signalled as signalled:
        status = 128 + signalled.args[0]
    os._exit(status & 0xFF)  # tearing the interpreter down would take a tenth of the whole run


def _run(words: list[str], launched: Launched | None) -> int:
    options, words = take_options(words)
    if words[:1] in (["--version"], ["-V"]):
        write(f"muxctl {__version__}\n".encode())
        return 0
    if words[:1] in (["--help"], ["-h"]):
        words = ["help"]
    command, args = parsing.parse(words or ["attach"])
    if command.name == "help":
        from muxproto.commands.manual import args_help, help_text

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
    if command.needs == "terminal" and options.keys() <= {"socket"}:
        return _attach_here(options.get("socket"), launched, command, args)
    return _run_with_client(options, launched, command, args)


def _attach_here(
    socket: str | None, launched: Launched | None, command: Command, args: dict[str, Any]
) -> int:
    """Without the Python API, which would add a tenth to the time."""
    from muxctl.attach import attach
    from muxctl.requests import Requester
    from muxproto.wire.address import socket_path

    requester = Requester(socket_path(socket))
    requester.launched = launched
    return attach(requester, command, args)


def _run_with_client(
    options: dict[str, str], launched: Launched | None, command: Command, args: dict[str, Any]
) -> int:
    from muxctl.client import Client
    from muxproto.commands import report

    client = Client(**options)
    if command.needs != "muxctl":
        client.requester.launched = launched
    elif launched:
        launched.socket.close()
    if command.name == "mcp":
        from muxctl.mcp import serve

        serve(lambda: Client(**options), args.get("session"), "read_only" in args)
        return 0
    if command.name == "relay":
        from muxctl.remote.relay import Relay

        if client.host is not None:
            raise UsageError("relay takes no -H: to go through one host to another, use ProxyJump")
        Relay(client.socket).run()
        return 0
    with client:
        if command.needs == "muxctl" and command.group == "web":
            from muxctl import web_commands

            web_commands.run(client, command.name, args)
            return 0
        if client.host is None:
            return _ask(client, command, args)
        _unwind_on_signals()
        try:
            return _ask_another_host(client, command, args)
        except report.MALFORMED as error:
            raise report.malformed_answer(command.name, error) from None


def _ask_another_host(client: Client, command: Command, args: dict[str, Any]) -> int:
    """If it lacks muxd, the user is offered to have it installed."""
    from muxctl.remote.failures import LinkLost

    try:
        return _ask(client, command, dict(args))
    except LinkLost as error:
        from muxctl.remote.installing import offer

        if not (error.lacks_muxd and offer(str(client.host))):
            raise
    for line in client.install():
        complain(line)
    return _ask(client, command, args)


def _unwind_on_signals() -> None:
    """Raise on a signal, so that the request is cancelled: another host would keep it running."""
    import signal

    def leave(number: int, _: object) -> None:
        raise _Signalled(number)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, leave)


def _ask(client: Client, command: Command, args: dict[str, Any]) -> int:
    from muxproto.commands import report

    if command.needs == "terminal" or (command.name == "new" and not args.get("detached")):
        from muxctl.attach import attach

        return attach(client.requester, command, args)
    if command.name == "up" and not args.get("detached"):
        return _up_and_attach(client, args)
    value: Any
    if command.name == "list" and "timeout" in args and "all" not in args:
        raise UsageError("list takes --timeout only with --all: see 'list --help'")
    if command.name == "install":
        write("".join(f"{printable(line)}\n" for line in client.install()).encode())
        return 0
    if "all" in args:
        value = _ask_all_hosts(client, command.name, args)
    elif command.name == "list":
        value = client.saved() if args.get("saved") else _sessions(client, args.get("format"))
    elif command.name == "buffer" and args.get("load"):
        value = client.set_buffer(b"".join(_input()), args.get("name"), append="append" in args)
    elif command.name == "send" and args.keys().isdisjoint(("text", "wait", "timeout", "question")):
        mark = client.send(args["target"], _input(), enter="enter" in args, paste="paste" in args)
        value = {"mark": mark}
    else:
        if command.name == "send" and "text" not in args:
            args["text"] = b"".join(_input())
        client.requester.sink = 1 if command.name in ("tail", "events", "shell") else None
        if command.name == "shell" and _has_input_to_give(is_detached="detached" in args):
            client.requester.source = 0
            args["input"] = True
        value = client.call(command.name, write, **args)
    write(report.report(command.name, args, value).encode())
    if (status := report.exit_status(command.name, value)) is None:
        rest = f"wait --run {value['id']} --after {value['end']}"
        raise TimedOut(f"timed out, and the command runs on: '{rest}' gives the rest")
    return status


def _ask_all_hosts(client: Client, name: str, args: dict[str, Any]) -> object:
    given = {key: args[key] for key in args.keys() - {"all", "json", "any"}}
    if "target" in given:
        raise UsageError(f"a target is on one host: give {name} either that or --all")
    if name == "list" and "format" in given:
        raise UsageError("list takes only one of --format, --all: see 'list --help'")
    if name == "wait" and given.keys() - {"state", "text", "timeout"}:
        raise UsageError("wait takes --all only with --text or --state: see 'wait --help'")
    match name:
        case "list":
            return client.list_all(**given)
        case "panes":
            return client.panes_all(**given)
        case "wait":
            return client.wait_all(*given.pop("state", ()), **given)
        case "log":
            return client.log(all=True, **given)
        case "search":
            return client.search(all=True, **given)
    import json

    client.requester.sink = 1
    for event in client.events_all():
        write(f"{json.dumps(event)}\n".encode())
    return None


def _sessions(client: Client, format: str | None) -> object:
    """After a reboot the list is empty, and must not look as if all were lost."""
    try:
        return client.call("list", format=format, hints=True)
    except NoServer:
        if client.host is None:
            from muxproto.commands import report
            from muxproto.files import saves

            for hint in report.saved_sessions_hint(saves.names(client.socket)):
                client.on_notice(hint)
        return ()


def _up_and_attach(client: Client, args: dict[str, Any]) -> int:
    from muxctl.attach import attach

    if not (os.isatty(0) or "MUXD_PANE" in os.environ):
        raise Refused("standard input is not a terminal: run this in one, or use 'up -d'")
    built = client.call("up", **args)
    if built["switched"]:
        return 0
    first = {"name": built["sessions"][0], "no_create": True}
    return attach(client.requester, parsing.find("attach"), first)


def _has_input_to_give(is_detached: bool) -> bool:
    """A program in the background must not go on reading the user's terminal."""
    import fcntl

    try:
        if fcntl.fcntl(0, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY:  # as nohup leaves it
            return False
        return not os.isatty(0) or (not is_detached and is_in_foreground())
    except OSError:
        return False


def _input() -> Iterator[bytes]:
    from muxctl.values import MAX_PART

    return iter(lambda: read(MAX_PART), b"")
