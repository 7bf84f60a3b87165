"""The far end of `muxctl -H HOST install`. It is sent as text, so it needs only Python itself.

Each release is a virtual environment under `releases`, and `current` is a link to one. That link
changes last, in one step, so whatever goes wrong before it leaves the host as it was.

The two ends talk in lines of JSON. muxctl offers its packages, this says which of them fit the
Python here, and muxctl sends those as a tar archive. The others come from the package index.
"""

import fcntl
import json
import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import venv
from contextlib import suppress
from pathlib import Path
from typing import Any

_COMMANDS = ("muxctl", "muxd", "muxd-tmux")
# The least that any kernel reads of a #! line.
_LONGEST_FIRST_LINE = 127
_SELF_TEST = "import muxctl.cli, muxd.keeper.main, muxd.server.wiring, muxd.screen.screen"


class Failed(Exception):
    """Says what is missing, for the user."""


def main() -> None:
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(1))
    try:
        _say(done=_install(_hear()))
    except (Failed, OSError, tarfile.TarError) as error:
        _say(failed=str(error))


def _say(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


def _hear() -> Any:
    if not (line := sys.stdin.buffer.readline()):
        sys.exit(1)  # muxctl has gone
    return json.loads(line)


def _install(offer: dict[str, Any]) -> list[str]:
    root = Path.home() / offer["folder"]
    releases = root / "releases"
    new_folders = [each for each in (releases, *releases.parents) if not each.exists()]
    release = releases / f"{offer['version']}-{os.urandom(4).hex()}"
    try:
        releases.mkdir(parents=True, exist_ok=True)
        try:
            fcntl.flock(os.open(releases, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failed("another install is under way there") from None
        _build(release, offer)
        _say(ready=True)
        _hear()
        (link := release / "link").symlink_to(release.relative_to(root))
        link.replace(root / "current")
    finally:
        if (root / "current").resolve() != release.resolve():
            shutil.rmtree(release, ignore_errors=True)
            for folder in new_folders:
                with suppress(OSError):
                    folder.rmdir()
    notes = [f"installed muxd {offer['version']} in {root}, for Python {platform.python_version()}"]
    notes += _link_commands(root / "current/bin")
    notes += _upgrade(release / "bin/muxctl", offer["socket"])
    _remove_unused(releases, release)
    return notes


def _build(release: Path, offer: dict[str, Any]) -> None:
    fitting = [name for name, (_, tags) in offer["packages"].items() if any(map(_fits, tags))]
    others = [f"{name}=={at}" for name, (at, _) in offer["packages"].items() if name not in fitting]
    venv.create(release, symlinks=True)
    python = release / "bin/python"
    _say(wanted=fitting)
    site = sysconfig.get_path("purelib", "venv", {"base": release, "platbase": release})
    with tempfile.TemporaryFile(dir=release) as file:
        left = _hear()["size"]
        while left and (data := sys.stdin.buffer.read(min(left, 1 << 20))):
            left -= file.write(data)
        file.seek(0)
        with tarfile.open(fileobj=file) as archive:
            # It comes from the user's own machine, with the Python that is running this.
            archive.extraction_filter = lambda member, _: member
            archive.extractall(site)
    if others:
        _say(progress=f"fetching what does not fit its Python: {' '.join(others)}")
        _fetch(python, others)
    for name in _COMMANDS:
        (release / "bin" / name).write_text(f"{_first_line(python)}\n{offer['scripts'][name]}")
        (release / "bin" / name).chmod(0o755)
    if problem := _failure_of(python, "-I", "-c", _SELF_TEST):
        raise Failed(f"muxd does not run there: {problem}")


def _fits(tag: str) -> bool:
    """Whether a package with this wheel tag runs here."""
    python, abi, system = tag.split("-")
    minor = sys.version_info[1]
    is_stable = abi == "abi3" and int(python.removeprefix("cp3")) <= minor
    is_exact = abi == f"cp3{minor}{sys.abiflags}"
    if abi != "none" and not (sys.implementation.name == "cpython" and (is_stable or is_exact)):
        return False
    if not (found := re.fullmatch(r"(manylinux|macosx)_(\d+)_(\d+)_(\w+)", system)):
        return system == "any"
    here = platform.libc_ver()[1] if found[1] == "manylinux" else platform.mac_ver()[0]
    is_new_enough = tuple(map(int, re.findall(r"\d+", here))) >= (int(found[2]), int(found[3]))
    return is_new_enough and found[4] in (platform.machine(), "universal2")


def _fetch(python: Path, packages: list[str]) -> None:
    places = os.pathsep.join([os.environ.get("PATH", ""), *sys.argv[1:]])
    installing: list[str | Path]
    if uv := shutil.which("uv", path=places):
        installing = [uv, "pip", "install", "--python", python]
    elif not _failure_of(python, "-m", "ensurepip"):
        installing = [python, "-m", "pip", "install"]
    elif not _failure_of(sys.executable, "-m", "pip", "--version"):
        installing = [sys.executable, "-m", "pip", "--python", python, "install"]
    else:
        raise Failed(
            f"it needs pip or uv, to fetch {', '.join(packages)} for Python "
            f"{platform.python_version()}; on Debian and Ubuntu, install python3-venv"
        )
    if problem := _failure_of(*installing, "--only-binary=:all:", "--no-deps", *packages):
        raise Failed(f"it could not fetch {', '.join(packages)}: {problem}")


def _failure_of(*argv: str | Path) -> str:
    """The program's last words, or nothing if it succeeds."""
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True)
    lines = os.fsdecode(done.stderr).strip().splitlines() or [f"status {done.returncode}"]
    errors = [line for line in lines if not line.startswith("[notice]")]
    return (errors or lines)[-1].strip() if done.returncode else ""


def _first_line(python: Path) -> str:
    line, quoted = f"#!{python}", shlex.quote(str(python))
    if quoted == str(python) and len(line) <= _LONGEST_FIRST_LINE:
        return line
    return f"""#!/bin/sh\n'''exec' {quoted} "$0" "$@"\n'''"""


def _link_commands(commands: Path) -> list[str]:
    """For a login there. A command of another installation is left as it is."""
    folder, notes = Path.home() / ".local/bin", []
    for name in _COMMANDS:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(commands / name)
        if name == "muxctl" and (folder / name).resolve() != (commands / name).resolve():
            notes.append(f"left {folder / name} as it is; -H uses the new one")
    return notes


def _upgrade(muxctl: Path, socket: str) -> list[str]:
    command: list[str | Path] = [muxctl, *(["-S", os.path.expanduser(socket)] if socket else [])]
    if _failure_of(*command, "status"):
        return []
    if problem := _failure_of(*command, "upgrade"):
        raise Failed(f"muxd is installed, but its server was not upgraded: {problem}")
    return ["upgraded its running server, and kept every program"]


def _remove_unused(releases: Path, newest: Path) -> None:
    """A keeper goes on running from the release that started it."""
    try:
        running = subprocess.check_output(["ps", "-A", "-ww", "-o", "args="])
    except (OSError, subprocess.CalledProcessError):
        return
    for each in releases.iterdir():
        if each != newest and os.fsencode(each.name) not in running:
            shutil.rmtree(each, ignore_errors=True)


if __name__ == "__main__":
    main()
