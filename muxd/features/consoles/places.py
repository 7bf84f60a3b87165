"""Where a link goes: the first usable path, with each decision logged."""

import os
from collections.abc import Iterator

from muxd.base.log import log
from muxd.features.consoles.link import DeviceLink
from muxproto.default_socket import SYSTEM_DIRECTORY, user_directory
from muxproto.wire.errors import MuxError, Refused


def claim_first(given: str | None, name: str, device: str) -> DeviceLink:
    """Raises Refused if no path is usable."""
    for path, why in _candidates(given, name):
        try:
            link = DeviceLink.claim(path, device)
        except MuxError as error:
            log(f"console: not {path}: {error}")
        else:
            log(f"console: {path} -> {device} ({why})")
            return link
    raise Refused(f"no usable place for '{name}': give a path in a directory of mode 0700")


def _candidates(given: str | None, name: str) -> Iterator[tuple[str, str]]:
    if given:
        yield given, "the path given"
    if os.path.isdir(SYSTEM_DIRECTORY) and os.access(SYSTEM_DIRECTORY, os.W_OK):
        yield f"{SYSTEM_DIRECTORY}/{name}", "the system directory is writable"
    else:
        log(f"console: not {SYSTEM_DIRECTORY}/{name}: its directory is absent or not writable")
    if os.path.isabs(runtime := os.environ.get("XDG_RUNTIME_DIR", "")):
        yield f"{runtime}/muxd/{name}", "XDG_RUNTIME_DIR is set"
    else:
        log(f"console: not $XDG_RUNTIME_DIR/muxd/{name}: the variable is not set")
    yield f"{user_directory()}/{name}", "the last resort"
