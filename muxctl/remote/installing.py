"""`muxctl -H HOST install`: sends this installation to the user's home there, over one login."""

import io
import json
import os
import re
import shlex
import sys
import tarfile
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

from muxctl.remote.failures import why_ssh_ended
from muxctl.remote.ssh import Ssh
from muxctl.remote.ssh_command import INSTALLED_IN, Purpose, ssh_command
from muxproto import __version__
from muxproto.files.hosts import Host
from muxproto.text import printable
from muxproto.wire.errors import MuxError, ProtocolError, Refused

_OWN_PACKAGES = ("muxd", "muxctl", "muxproto")
_OLDEST_MINOR = 11
# Pythons up to so many releases after ours are looked for by name.
_NEWER_MINORS = 4
_NO_PYTHON = 97
# A shell's start-up files may print first, so the installer's answers begin after this.
_BANNER = "muxd-installer"
_MOST_NOISE = 1 << 20
_LONGEST_ANSWER = 1 << 16
# ssh gives a command a shorter PATH than a login has, so these are searched too.
_FOLDERS = (
    '"$HOME/.local/bin" "$HOME/.cargo/bin" "$HOME/.pyenv/shims" /usr/local/bin /opt/homebrew/bin'
)


def install(host: Host, tell: Callable[[str], object]) -> list[str]:
    """Returns what was done, in lines for the user. `tell` hears of slow steps as they begin."""
    packages = _dependencies()
    words = ["sh", "-c", shlex.quote(_python_finder()), "sh"]
    ssh = Ssh(ssh_command(host.host, words, Purpose.WATCH, may_prompt=True), may_prompt=True)
    ssh.socket.setblocking(True)
    try:
        with suppress(ConnectionError), ssh.socket.makefile("rwb") as stream:
            if notes := _converse(stream, host, packages, tell):  # type: ignore[arg-type]
                return notes + _about_own_path(host)
        raise _why_ended(host, ssh)
    finally:
        ssh.end()


def offer(host: str) -> bool:
    """Asks the user at the terminal whether to install muxd on a host that lacks it."""
    if not (os.isatty(0) and os.isatty(2)):
        return False
    question = f"muxd is not on {printable(host)}. Install it in ~/{INSTALLED_IN} there? [y/N] "
    print(question, end="", file=sys.stderr, flush=True)
    return os.read(0, 1024).strip().lower() in (b"y", b"yes")


def _python_finder() -> str:
    """A line for sh. Our own version of Python comes first, since our packages fit that one."""
    ours = sys.version_info[1]
    minors = dict.fromkeys([ours, *range(ours + _NEWER_MINORS, _OLDEST_MINOR - 1, -1)])
    names = " ".join([*(f"python3.{minor}" for minor in minors), "python3"])
    is_new = f"import sys; sys.exit(sys.version_info < (3, {_OLDEST_MINOR}))"
    start = "import sys; i = sys.stdin.buffer; exec(i.read(int(i.readline())))"
    run = f'echo; echo {_BANNER}; exec "$p" -I -c "{start}" "$@"'
    return (
        f'set -- {_FOLDERS}; for n in {names}; do for d in "" "$@"; do p=${{d:+$d/}}$n; '
        f'"$p" -c "{is_new}" </dev/null 2>/dev/null && {{ {run}; }}; done; done; '
        f'for d in "" "$@"; do u=${{d:+$d/}}uv; command -v "$u" >/dev/null || continue; '
        f'p=$("$u" python find --system ">=3.{_OLDEST_MINOR}" 2>/dev/null || '
        f'{{ "$u" python install 3.{ours} >&2 && "$u" python find --system 3.{ours}; }}) '
        f"</dev/null && {{ {run}; }}; break; done; "
        f"python3 -V >&2; exit {_NO_PYTHON}"
    )


def _converse(
    stream: BinaryIO,
    host: Host,
    packages: dict[str, metadata.Distribution],
    tell: Callable[[str], object],
) -> list[str] | None:
    """None if the link ends first."""
    noise = 0
    while (line := stream.readline(_MOST_NOISE)).strip() != _BANNER.encode():
        if not line or (noise := noise + len(line)) > _MOST_NOISE:
            return None

    def send(fields: object, data: bytes = b"") -> None:
        stream.write(json.dumps(fields).encode() + b"\n" + data)
        stream.flush()

    source = Path(__file__).with_name("installer.py").read_bytes()
    send(len(source), source)
    send(_offer(host, packages))
    while line := stream.readline(_LONGEST_ANSWER):
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        match answer:
            case {"wanted": list(names)}:
                archive = _archive([each for name, each in packages.items() if name in names])
                tell(f"sending muxd {__version__} to {host.host}: {len(archive) / 1e6:.0f} MB")
                send({"size": len(archive)}, archive)
            case {"progress": str(text)}:
                tell(text)
            case {"ready": True}:
                send({})
            case {"done": [_, *_] as notes}:
                return list(map(str, notes))
            case {"failed": str(problem)}:
                raise MuxError(f"cannot install on {host.host}: {problem}")
            case _:
                raise ProtocolError("the installer's answer makes no sense")
    return None


def _offer(host: Host, packages: dict[str, metadata.Distribution]) -> dict[str, Any]:
    def tags(package: metadata.Distribution) -> list[str]:
        """A system's package manager may not have listed the files, which cannot be sent then."""
        return re.findall(r"(?m)^Tag: (\S+)", (package.files and package.read_text("WHEEL")) or "")

    folder = _folder_of("muxctl") / "scripts"
    scripts = {
        name: (folder / name).read_text().partition("\n")[2] for name in ("muxctl", "muxd-tmux")
    }
    return {
        "version": __version__,
        "folder": INSTALLED_IN,
        "socket": host.socket,
        "packages": {name: [each.version, tags(each)] for name, each in packages.items()},
        "scripts": scripts | {"muxd": (_folder_of("muxd") / "__main__.py").read_text()},
    }


def _dependencies() -> dict[str, metadata.Distribution]:
    """All that muxd needs here, by name. One that is for another system is not installed here."""
    found: dict[str, metadata.Distribution] = {}
    try:
        requirements = list(metadata.requires("muxd") or ())
    except metadata.PackageNotFoundError:
        raise Refused(
            "this muxctl is not part of an installed muxd, so it has none to send"
        ) from None
    while requirements:
        name = re.split(r"[^\w.-]", requirement := requirements.pop())[0].lower()
        if name not in found and not re.search(r"\bextra *==", requirement):
            with suppress(metadata.PackageNotFoundError):
                found[name] = metadata.distribution(name)
                requirements += found[name].requires or ()
    return found


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _archive(packages: list[metadata.Distribution]) -> bytes:
    """muxd's own code is taken from where it is, since an editable install lists no files."""
    files = {
        str(path.relative_to(folder.parent)): path
        for folder in map(_folder_of, _OWN_PACKAGES)
        for path in folder.rglob("*")
    }
    own = [each for each in metadata.files("muxd") or () if each.name == "METADATA"]
    for each in (*own, *(file for package in packages for file in package.files or ())):
        files[str(each)] = Path(each.locate())
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=3, dereference=True) as archive:
        for name, path in files.items():
            if path.is_file() and path.suffix != ".pyc" and not name.startswith(".."):
                archive.add(path, name, filter=_as_anyones)
    return buffer.getvalue()


def _as_anyones(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """As root, tar would give the files to whoever has our user's number there."""
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def _about_own_path(host: Host) -> list[str]:
    if not host.names_muxctl:
        return []
    return [f"-H uses it once you no longer name {host.muxctl}, in --far-muxctl or the config"]


def _why_ended(host: Host, ssh: Ssh) -> MuxError:
    status, said = ssh.status(), ""
    with suppress(BlockingIOError):
        said = os.read(ssh.errors, 1 << 16).decode(errors="replace")
    error: MuxError = why_ssh_ended(host, status, said)
    if status == _NO_PYTHON:
        has = (re.findall(r"(?m)^Python \S+$", said) or ["no python3"])[-1]
        error = MuxError(
            f"cannot install on {host.host}: it has {has}, and muxd needs Python "
            f"3.{_OLDEST_MINOR} or later, or a uv that can fetch one"
        )
        said = said.strip().rpartition("\n")[0]  # what uv said, without the line about python3
    error.detail = said
    return error
