"""Checks for an extra's packages, and says how to add them to this very installation."""

import json
import os
import shlex
import sys
from importlib.util import find_spec

from muxproto.wire.errors import Refused

# A package comes before its modules, which cannot be looked for without it.
_MODULES = {"mcp": ("mcp", "mcp.server.mcpserver"), "web": ("hypercorn", "starlette", "segno")}


def require(extra: str) -> None:
    if not _is_installed(extra):
        # An installer may drop any extra that is not named again.
        wanted = ",".join(each for each in _MODULES if each == extra or _is_installed(each))
        command = shlex.join([*_installer(), _requirement(wanted)])
        raise Refused(f"this needs the extra muxd[{extra}], so run: {command}")


def _is_installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def _installer() -> list[str]:
    if os.path.exists(f"{sys.prefix}/pipx_metadata.json"):
        return ["pipx", "install", "--force"]
    if os.path.exists(f"{sys.prefix}/uv-receipt.toml"):
        # Another Python would take its packages away from a server that is running.
        return ["uv", "tool", "install", "--force", "--python", os.path.realpath(sys.executable)]
    return [sys.executable, "-m", "pip", "install"]


def _requirement(extras: str) -> str:
    """muxd is on no index, so this names where it was installed from, as PEP 610 records that."""
    from importlib.metadata import distribution

    if not (origin := json.loads(distribution("muxd").read_text("direct_url.json") or "{}")):
        return f"PATH_OF_A_CLONE[{extras}]"
    vcs = origin.get("vcs_info")
    url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    return f"muxd[{extras}] @ {url}"
