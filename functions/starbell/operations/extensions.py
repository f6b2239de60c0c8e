"""The places where features plug into the operations, which never import them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from starbell.core.change import Change
from starbell.core.items import Item
from starbell.core.model import Subject
from starbell.core.repeats import Policy
from starbell.core.requests import Draft
from starbell.store.inboxes import Step


class Extensions(NamedTuple):
    steps: Sequence[Step]  # bring an inbox up to date before any operation
    policies: Mapping[str, Policy]  # more values of `repeat`
    mute_keys: Sequence[str]  # what `is_muted` needs read
    is_muted: Callable[[Change, Draft], bool]
    recent_keys: Callable[[Subject, int], list[str]]  # where a create may just have put an item for a retract to take
    retract: Callable[[Change, Sequence[Item], int], int]  # takes back its own kinds among the items; says how many
