"""Runs a command line of muxctl's or tmux's, with no process of its own where that will do."""

import os
import select
import socket
import subprocess
import sys

import msgpack

from harness.wire import frame
from muxproto import FEATURES, PROTOCOL, STANDARD_INPUT

# A keeper that has no server never welcomes, and only the full client asks it why.
_WELCOME_SECONDS = 0.5
_FULL_CLIENT = """
import socket, sys
from muxproto.launcher import Launched
from {module} import main
launched = Launched()
launched.socket = socket.socket(fileno={fd})
with open({path!r}, "rb") as arrived:
    launched.arrived = arrived.read()
main(launched)
"""


def run(mux, argv, input, env, cwd, timeout):
    """The test stands in for the launcher, unless it gives the process something of its own."""
    is_tmux, words = argv[0].endswith("tmux"), list(map(os.fsencode, argv[1:]))
    options = {"env": mux.environment(env), "cwd": cwd or mux.home, "timeout": timeout}
    options |= {"input": input, "capture_output": True, "start_new_session": True}
    options["encoding"] = "utf-8" if isinstance(input, str) else None
    path = mux.env.get("MUXD_SOCKET")
    is_plain = input == "" and not (env or cwd) and words and not words[0].startswith(b"-")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(timeout)
        if not (is_plain and os.path.exists(f"{path}.lock")) or connection.connect_ex(path):
            return subprocess.run(argv, **options)
        try:
            connection.sendall(_hello(mux, "tmux" if is_tmux else "muxctl", words))
        except ConnectionError:  # it was refused already, which a launcher leaves to the client
            return subprocess.run(argv, **options)
        arrived, printed = _answers(connection)
        if printed:
            return subprocess.CompletedProcess(argv, printed[0], *_streams(printed[1:]))
        record = mux.directory / f"arrived{os.urandom(4).hex()}"
        record.write_bytes(arrived)
        module, fd = "muxctl.tmux.main" if is_tmux else "muxctl.cli", connection.fileno()
        source = _FULL_CLIENT.format(module=module, fd=fd, path=str(record))
        return subprocess.run([sys.executable, "-Pc", source, *words], pass_fds=[fd], **options)


def _hello(mux, program, words):
    env = {os.fsencode(name): os.fsencode(value) for name, value in mux.environment().items()}
    caller = {"cwd": bytes(mux.home), "env": env, "host": os.uname().nodename, "pid": os.getpid()}
    about = {"version": PROTOCOL, "features": [*FEATURES, STANDARD_INPUT]}
    return frame(type="hello", **about, program=program, words=words, caller=caller)


def _answers(connection):
    """All that has arrived, and what is to be printed, which is nothing for the full client."""
    arrived = b""
    if not select.select([connection], [], [], _WELCOME_SECONDS)[0]:
        return arrived, b""
    try:
        while len(header := connection.recv(4, socket.MSG_WAITALL)) == 4:
            body = b""
            while (missing := int.from_bytes(header) - len(body)) and (
                more := connection.recv(missing)
            ):
                body += more
            arrived += header + body
            message = {} if missing else msgpack.unpackb(body)
            if message.get("type") == "printed":
                return arrived, message["data"]
            if message.get("type") == "welcome" and not message.get("requests"):
                break
    except ConnectionError:
        pass
    return arrived, b""


def _streams(parts):
    """As `subprocess` gives them, with its translation of line ends."""
    texts = {1: b"", 2: b""}
    while parts:
        end = 5 + int.from_bytes(parts[1:5])
        texts[parts[0]] += parts[5:end]
        parts = parts[end:]
    return [text.decode().replace("\r\n", "\n").replace("\r", "\n") for text in texts.values()]
