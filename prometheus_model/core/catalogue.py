"""A read-only collection of named things."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from .errors import InputError, unknown

T = TypeVar("T")


class UnknownNameError(InputError, KeyError, AttributeError):
    """Also a KeyError and an AttributeError, so that `in` and `hasattr` work."""

    __str__ = InputError.__str__


class Catalogue(Mapping[str, T]):
    """Reach an item as `catalogue.name` or `catalogue["name"]`, in any letter case."""

    def __init__(self, kind: str, items: Mapping[str, T]) -> None:
        self._kind = kind
        self._refill(items)

    def _refill(self, items: Mapping[str, T]) -> None:
        """Replace every item in place, so that all who hold the catalogue see the change."""
        self._items = dict(items)
        self._by_lower_case = {name.lower(): item for name, item in items.items()}

    def __getitem__(self, name: str) -> T:
        if name.lower() not in self._by_lower_case:
            raise UnknownNameError(*unknown(self._kind, name, self._items).args)
        return self._by_lower_case[name.lower()]

    def __getattr__(self, name: str) -> T:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.lower() in self._by_lower_case

    def get(self, name: str, default: Any = None) -> Any:
        return self._by_lower_case.get(name.lower(), default)  # an error's suggestion is slow

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __dir__(self) -> list[str]:
        return [*self._items, *(name for name in dir(type(self)) if not name.startswith("_"))]

    def __repr__(self) -> str:
        return f"<{len(self)} {self._kind}s: {', '.join(self)}>"
