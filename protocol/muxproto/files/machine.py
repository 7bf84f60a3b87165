"""Tells this machine from others that share its home, though its host name may change."""

import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

_BURNT_IN = "0\n"  # in addr_assign_type; any other kind of address may differ after a reboot


def short_digest(data: bytes) -> str:
    """hashlib loads OpenSSL, which takes 2 MB for good, so Python's own SHA-256 comes first."""
    try:
        module = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:  # some distributions leave it out
        module = import_module("hashlib")
    return str(module.sha256(data).hexdigest()[:12])


def machine_id() -> bytes:
    """Nothing on macOS, and in many containers. Clones of one disk may have the same."""
    try:
        return Path("/etc/machine-id").read_bytes()
    except OSError:
        return b""


def hardware() -> list[str]:
    """Digests of what differs even between clones: network cards' addresses, or a Mac's UUID."""
    return sorted(map(short_digest, _hardware_ids()))


def is_this_one(its_hardware: list[str]) -> bool:
    """Whether a machine with our `machine_id` is this one. One shared network card is enough."""
    ours = hardware()
    return bool({*ours} & {*its_hardware} if ours or its_hardware else machine_id())


def _hardware_ids() -> list[bytes]:
    if sys.platform == "darwin":
        import ctypes

        uuid = ctypes.create_string_buffer(16)
        timeout = (ctypes.c_long * 2)(5, 0)
        return [] if ctypes.CDLL(None).gethostuuid(uuid, timeout) else [uuid.raw]
    found = []
    for card in (device.parent for device in Path("/sys/class/net").glob("*/device")):
        with suppress(OSError):  # it has just been unplugged
            if (card / "addr_assign_type").read_text() == _BURNT_IN:
                found.append((card / "address").read_bytes())
    return found
