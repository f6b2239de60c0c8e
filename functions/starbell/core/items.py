"""What the table can hold. An item is a NamedTuple that `@stored` names; the store does the rest."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar


class Item(Protocol):
    """Besides these, a kind may have a `live_key` or an `unread_key` (its place in an index), and a `check()`."""

    @property
    def key(self) -> str:
        """Unique within the partition."""

    @property
    def rev(self) -> str:
        """Random, and new with every write. Empty until the item is stored."""


ItemT = TypeVar("ItemT", bound=Item)

KINDS: dict[str, Any] = {}
KIND_NAMES: dict[type, str] = {}


def stored(kind: str) -> Callable[[type[ItemT]], type[ItemT]]:
    def register(item_class: type[ItemT]) -> type[ItemT]:
        KINDS[kind], KIND_NAMES[item_class] = item_class, kind
        return item_class

    return register


class Damaged(NamedTuple):
    """Stands in for an item that cannot be read, so that one bad edit does not take an inbox down."""

    key: str
    rev: str


def is_kept(item: Item | None) -> bool:
    """Whether the item exists and has no TTL."""
    return item is not None and getattr(item, "expires", None) is None


def ordered(prefix: str, number: int) -> str:
    """A key that sorts by the number."""
    return f"{prefix}#{max(number, 0):018d}"


def number_in(ordered_key: str) -> int:
    return int(ordered_key.rpartition("#")[2])
