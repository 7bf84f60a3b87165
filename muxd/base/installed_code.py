"""Keeps the source of the modules that a server has yet to import.

A server imports a feature when it is first used. By then the user may have installed another
release over this one, or removed it, and two releases' modules do not work together.
"""

import errno
import os
import sys
import zlib
from collections.abc import Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from typing import Any

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks

_PACKAGES = ("muxd", "muxproto")
# The reading takes some 20 ms, which must not delay the first prompt.
_DELAY_SECONDS = 0.5
_NO_DESCRIPTOR = (errno.EMFILE, errno.ENFILE)


def _raise_if_no_descriptor(error: OSError) -> None:
    """`os.walk` would pass the folder over as if it were empty."""
    if error.errno in _NO_DESCRIPTOR:
        raise error


class _KeptLoader(SourceFileLoader):
    """Loads one file as it was. Cached bytecode is still used if it has that time and size."""

    def __init__(self, name: str, path: str) -> None:
        super().__init__(name, path)
        self._stats = super().path_stats(path)
        self._source = zlib.compress(super().get_data(path), level=1)

    def path_stats(self, path: str) -> Mapping[str, Any]:
        return self._stats

    def get_data(self, path: str) -> bytes:
        return zlib.decompress(self._source) if path == self.path else super().get_data(path)


class InstalledCode(Service):
    """An import hook, which finds a module among the kept ones before Python looks on the disk."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._loaders: dict[str, _KeptLoader] = {}

    def start(self) -> None:
        sys.meta_path.insert(0, self)
        self._tasks.start("keeping the installed code", self._keep_all)

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        loader = self._loaders.pop(name, None)
        return spec_from_file_location(name, loader.path, loader=loader) if loader else None

    async def _keep_all(self) -> None:
        """A lack of descriptors may pass, so the reading then goes on later."""
        while True:
            await trio.sleep(_DELAY_SECONDS)
            try:
                return await self._keep_the_rest()
            except OSError as error:
                if error.errno not in _NO_DESCRIPTOR:
                    raise

    async def _keep_the_rest(self) -> None:
        for package in _PACKAGES:
            (root,) = sys.modules[package].__path__
            for folder, _, files in os.walk(root, onerror=_raise_if_no_descriptor):
                for file in (each for each in files if each.endswith(".py")):
                    dotted = f"{folder.removeprefix(root)}/{file[:-3]}".replace("/", ".")
                    name = package + dotted.removesuffix(".__init__")
                    if name not in sys.modules and name not in self._loaders:
                        self._loaders[name] = _KeptLoader(name, f"{folder}/{file}")
                await trio.lowlevel.checkpoint()
