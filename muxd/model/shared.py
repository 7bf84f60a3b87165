"""Lets each link to a window have the attributes of that window as its own."""

from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Shared(Generic[T]):
    """An attribute of a `WindowLink` that is stored in its `Window`."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, link: Any, _: type) -> T:
        value: T = getattr(link.contents, self._name)
        return value

    def __set__(self, link: Any, value: T) -> None:
        setattr(link.contents, self._name, value)
