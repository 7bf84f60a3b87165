"""The owner's logins, and the links that make them. Each is a file that holds only a hash.

So they outlast a reboot, removing a file revokes one at once, and of two browsers that bring the
same link, only the one whose removal succeeds gets in.
"""

import fcntl
import hashlib
import hmac
import json
import os
import secrets
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from muxproto.files.machine import machine_id
from muxproto.files.saves import locked
from muxproto.text import quoted
from muxproto.wire.address import xdg_folder
from muxproto.wire.errors import AlreadyExists, NotFound, Refused

LINK_SECONDS = 10 * 60
# A login that has not been used for this long has expired.
IDLE_SECONDS = 30 * 86_400
# Its use is noted no more often than this.
_NOTED_SECONDS = 60
_LIFETIMES = {"link": LINK_SECONDS, "login": IDLE_SECONDS}
# Of each kind. One more replaces the one that was used longest ago.
_MOST = 64


class Credential(NamedTuple):
    """A login's two halves, which are both needed.

    A browser sends its cookies to every port of a host, and another user may listen on one. So the
    page keeps the `key` itself, where only its own origin can read it.
    """

    cookie: str
    key: str


class _StoredFile(NamedTuple):
    """One file. Its time of change is when it was last `used`."""

    path: Path
    used: float
    fields: dict[str, Any]


class Logins:
    """Those for one server. `place` is its socket's path, or another host."""

    def __init__(self, place: object) -> None:
        self.name = hashlib.sha256(machine_id() + ascii(place).encode()).hexdigest()[:12]
        self._folder = Path(xdg_folder("XDG_STATE_HOME", ".local/state"), "muxd", "web", self.name)

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Only one process serves the page of a server."""
        self._folder.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._folder.parent.mkdir(0o700, exist_ok=True)
        self._folder.mkdir(0o700, exist_ok=True)
        try:
            lock = locked(self._folder, fcntl.LOCK_EX)
        except BlockingIOError:
            raise AlreadyExists(
                "muxctl web runs already for this server: 'muxctl web-login' prints a link to it"
            ) from None
        try:
            yield
        finally:
            os.close(lock)

    def note_url(self, url: str) -> None:
        (self._folder / "url").write_text(url)

    def new_link(self, shown_in: str = "") -> str:
        """`shown_in` is the id of the pane in which it is to be printed, if any."""
        url, token = self._url(), secrets.token_urlsafe(24)
        self._add("link", token, shown_in=shown_in)
        return f"{url}#login={token}"

    def drop_links_shown_in(self, panes: Container[str]) -> None:
        for entry in self._entries("link"):
            if entry.fields["shown_in"] in panes:
                entry.path.unlink(missing_ok=True)

    def log_in(self, token: str, browser: str) -> Credential | None:
        if (link := self._find("link", token)) is None:
            return None
        try:
            link.unlink()
        except FileNotFoundError:
            return None
        credential = Credential(secrets.token_urlsafe(24), secrets.token_urlsafe(24))
        self._add("login", " ".join(credential), browser=browser, created=int(time.time()))
        return credential

    def use(self, credential: Credential) -> Path | None:
        """The login's file, which exists until it is revoked."""
        path = self._find("login", " ".join(credential))
        return path if path and holds(path) else None

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"id": path.stem, "created": it["created"], "used": int(used), "browser": it["browser"]}
            for path, used, it in self._entries("login")
        ]

    def log_out(self, id: str | None) -> None:
        """With None, it ends every login and every unused link."""
        ended = [each for each in self._entries("login") if id in (None, each.path.stem)]
        if id is not None and not ended:
            raise NotFound(f"no login {quoted(id)}: 'web-logins' lists them")
        for entry in ended + (self._entries("link") if id is None else []):
            entry.path.unlink(missing_ok=True)

    def _url(self) -> str:
        try:
            with suppress(FileNotFoundError):
                os.close(locked(self._folder, fcntl.LOCK_SH))
        except BlockingIOError:
            return (self._folder / "url").read_text()
        raise Refused("nothing serves the page: run 'muxctl web', which also prints a link")

    def _add(self, kind: str, secret: str, **fields: object) -> None:
        for old in self._entries(kind)[: 1 - _MOST]:
            old.path.unlink(missing_ok=True)
        draft = self._folder / f"{secrets.token_hex(4)}.draft"
        draft.touch(0o600)
        draft.write_text(json.dumps({"digest": digest_of(secret), **fields}))
        draft.rename(draft.with_suffix(f".{kind}"))

    def _find(self, kind: str, secret: str) -> Path | None:
        digest, entries = digest_of(secret), self._entries(kind)
        return next(
            (e.path for e in entries if hmac.compare_digest(e.fields["digest"], digest)), None
        )

    def _entries(self, kind: str) -> list[_StoredFile]:
        """Those that still hold, the least recently used first."""
        found = []
        for path in self._folder.glob(f"*.{kind}"):
            # It has just been revoked, or a power cut has left it empty.
            with suppress(FileNotFoundError, ValueError):
                if (used := path.stat().st_mtime) > time.time() - _LIFETIMES[kind]:
                    found.append(_StoredFile(path, used, json.loads(path.read_bytes())))
                else:
                    path.unlink()
        return sorted(found, key=lambda each: each.used)


def holds(login: Path) -> bool:
    """For a login that is in use, which must not expire however long its connection lasts."""
    try:
        if login.stat().st_mtime < time.time() - _NOTED_SECONDS:
            os.utime(login)
    except FileNotFoundError:
        return False
    return True


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
