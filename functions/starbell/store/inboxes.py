"""An inbox in the table: read it, decide, commit."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from starbell import clock
from starbell.core.change import Change
from starbell.core.model import HEAD, Head, Inbox, Row, Star
from starbell.errors import Misconfigured, Unavailable
from starbell.store import reads, writes
from starbell.store.reads import Range
from starbell.store.retry import Attempts, Conflict

T = TypeVar("T")

Step = Callable[[Change], None]


def partition(inbox: Inbox) -> str:
    # The length keeps ("a#b", "c") apart from ("a", "b#c").
    return f"inbox#{len(inbox.user_id)}#{inbox.user_id}#{inbox.star_id}"


def inbox_of(partition_key: str) -> Inbox | None:
    if not partition_key.startswith("inbox#"):
        return None
    _, length, ids = partition_key.split("#", 2)
    return Inbox(ids[: int(length)], ids[int(length) + 1 :])


def directory(user_id: str) -> str:
    """The partition that lists a user's stars and devices."""
    return f"user#{user_id}"


def directory_entry(inbox: Inbox) -> writes.Action:
    return writes.overwrite(directory(inbox.user_id), Star(Star.key_for(inbox.star_id)))


def next_star(user_id: str, after: str | None = None) -> str | None:
    """The next star, in key order, in which the user has an inbox."""
    prefix = Star.key_for("")
    stars = Range.starting_with(directory(user_id), prefix).after(after and Star.key_for(after))
    return next((entry.key.removeprefix(prefix) for entry in reads.page(stars, 1).items), None)


def transact(
    inbox: Inbox,
    decide: Callable[[Change], T],
    steps: Sequence[Step],
    keys: Sequence[str] = (),
    attempts: Attempts | None = None,
    snapshot: bool = False,
) -> tuple[Head, T]:
    """Runs `decide` on the head and the items at `keys`, and commits what it changed. A lost race starts again.

    The `steps` first bring the inbox up to date. What a step changes is committed before anything else is decided.
    """
    attempts = attempts or Attempts()

    def attempt() -> tuple[Head, T]:
        # After an unanswered write, a batch could show us half of our own transaction.
        while _catches_up(change := load(inbox, keys, snapshot or attempts.in_doubt), steps):
            commit(change, attempts)
        result = decide(change)
        commit(change, attempts)
        return change.head, result

    return attempts.run(attempt)


def load(inbox: Inbox, keys: Iterable[str] = (), snapshot: bool = False) -> Change:
    items = (reads.snapshot if snapshot else reads.get)(partition(inbox), [HEAD, *keys])
    head = items.pop(HEAD) or Head()
    if not isinstance(head, Head):
        raise Misconfigured("this inbox's head is damaged: run `starbell audit --repair`")
    change = Change(inbox, head, clock.now())
    change.stored = dict.fromkeys(items) if head.erasing else items
    return change


def load_settled(change: Change, keys: Iterable[str]) -> None:
    """Adds items that will be relied on without being written, so must not be seen half-way through a commit."""
    change.stored |= reads.snapshot(partition(change.inbox), [key for key in keys if key not in change.stored])


def require_current(change: Change, rows: list[Row]) -> None:
    if list(reads.snapshot(partition(change.inbox), [row.key for row in rows]).values()) != rows:
        raise Conflict("a notification changed while it was being read")


def commit(change: Change, attempts: Attempts) -> None:
    if not change.is_pending:
        return
    if change.stored_head.erasing:
        raise Unavailable("this inbox is being erased")
    here = partition(change.inbox)
    actions = [
        writes.put(here, item, change.stored.get(key), push=isinstance(item, Row) and item.id in change.created)
        for key, item in change.written.items()
    ]
    if change.writes_head:
        change.seal(clock.real_now())
        actions.append(writes.update_head(here, change.head, change.stored_head))
    if not change.stored_head.rev:
        # Beforehand, so that erase finds every head that anyone can see; and again, in case an erase just took it.
        writes.write([directory_entry(change.inbox)], attempts)
        actions.append(directory_entry(change.inbox))
    writes.write(actions, attempts)


def _catches_up(change: Change, steps: Sequence[Step]) -> bool:
    for step in () if change.head.erasing else steps:
        step(change)
        if change.is_pending:
            return True
    return False
