"""Puts off imports that trio makes for work that the server never does.

They would cost every server 4 MB, most of it for OpenSSL.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

# Some are imported by the standard library's modules that trio imports.
UNUSED_BY_TRIO = ("ssl", "hmac", "idna", "ipaddress", "ast", "locale", "tempfile", "bz2", "lzma")


class _DeferredModule(ModuleType):
    """Imports the real module if anything in it is ever used."""

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


@contextmanager
def deferring(*names: str) -> Iterator[None]:
    """Within the block, importing one of these modules does not run it."""
    stand_ins = {name: _DeferredModule(name) for name in names if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for name, stand_in in stand_ins.items():
            if sys.modules.get(name) is stand_in:
                del sys.modules[name]
