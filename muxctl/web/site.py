"""Where the page is served, and under which names."""

import ipaddress
import os
import socket
import ssl
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from muxproto.commands.table.web import DEFAULT_ADDRESS
from muxproto.text import printable, quoted
from muxproto.wire.errors import Refused, UsageError

# A tunnel such as `ssh -L` may bring these from any port.
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class WebOptions(NamedTuple):
    """The arguments of `web`."""

    listen: str | None = None
    url: str | None = None
    cert: str | bytes | os.PathLike[str] | None = None
    key: str | bytes | os.PathLike[str] | None = None
    encrypted: bool = False


class Site(NamedTuple):
    """A socket that listens. `url` is what browsers open, and ends with a slash."""

    listener: socket.socket
    tls: ssl.SSLContext | None
    url: str
    names: frozenset[str]

    def knows_host(self, header: str) -> bool:
        """Any other name may be an attacker's, which has been pointed at this address."""
        parts = _split(f"//{header}")
        return parts is not None and parts.hostname in self.names

    def is_own_origin(self, origin: str, host: str) -> bool:
        """A proxy may replace the Host header, so the origin of `url` is always ours."""
        parts = _split(origin)
        if parts is None or parts.scheme not in _DEFAULT_PORTS:
            return False
        return parts.netloc == host or _origin(parts) == _origin(urlsplit(self.url))


def open_site(options: WebOptions) -> Site:
    """Raises MuxError."""
    written = options.listen or DEFAULT_ADDRESS
    wanted = _split(f"//{written}")
    if wanted is None or not wanted.hostname or wanted.port is None or wanted.path:
        raise UsageError(
            f"bad listen {quoted(written)}: use ADDRESS:PORT, such as {DEFAULT_ADDRESS}"
        )
    tls, url = _tls(options), options.url and _checked_url(options.url)
    try:
        family, *_, address = socket.getaddrinfo(wanted.hostname, wanted.port)[0]
        _check_exposure(str(address[0]), url, options)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = (
            os.strerror(number) if (number := getattr(error, "errno", 0)) > 0 else "no such host"
        )
        raise Refused(f"cannot listen on {printable(written)}: {cause}; see --listen") from None
    host = f"[{wanted.hostname}]" if ":" in wanted.hostname else wanted.hostname
    url = url or f"{'https' if tls else 'http'}://{host}:{listener.getsockname()[1]}/"
    names = {*LOOPBACK_NAMES, wanted.hostname, str(urlsplit(url).hostname)}
    return Site(listener, tls, url, frozenset(names))


def _check_exposure(address: str, url: str | None, options: WebOptions) -> None:
    ip = ipaddress.ip_address(address)
    is_private = ip.is_loopback
    if url and url.startswith("http:") and urlsplit(url).hostname not in LOOPBACK_NAMES:
        is_private, address = False, url  # a proxy carries it off this machine, in the clear
    if not (is_private or options.cert or options.encrypted):
        raise Refused(
            f"at {address}, your keys and screens would cross the network in the clear: give "
            "--cert, or --already-encrypted if a VPN or a proxy encrypts them"
        )
    if ip.is_unspecified and not url:
        raise UsageError(f"{ip} is every address of this machine: give the one to use as --url")


def _checked_url(url: str) -> str:
    parts = _split(url) if url.isascii() and url.isprintable() and " " not in url else None
    if not (parts and parts.scheme in _DEFAULT_PORTS and parts.hostname):
        raise UsageError(f"bad url {quoted(url)}: use one such as https://desk.example.net")
    if parts.query or parts.fragment or parts.username is not None:
        raise UsageError(f"bad url {quoted(url)}: leave out what follows its path, and any user")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}/"


def _tls(options: WebOptions) -> ssl.SSLContext | None:
    if options.cert is None:
        if options.key is not None:
            raise UsageError("--key is that of a certificate: give --cert too")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(options.cert, options.key)
    except OSError as error:
        files = " and ".join(
            quoted(os.fsdecode(each)) for each in (options.cert, options.key) if each
        )
        is_content = isinstance(error, ssl.SSLError)
        cause = "that is not a certificate with its key, in PEM" if is_content else error.strerror
        raise Refused(f"cannot use {files}: {cause}") from None
    return context


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        _ = parts.port  # it is checked only when it is read
    except ValueError:
        return None
    return parts


def _origin(parts: SplitResult) -> tuple[str, str | None, int]:
    return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]
