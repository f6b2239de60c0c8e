"""Bringing an inbox up to date with its boards. A broadcast becomes an ordinary row when the inbox is next used."""

import heapq
from itertools import islice

from starbell.core import repeats
from starbell.core.change import Change
from starbell.core.ids import tag
from starbell.core.model import Row, resting_key
from starbell.features import boards, preferences
from starbell.features.boards import Broadcast, Withdrawal
from starbell.settings import settings
from starbell.store import inboxes

ENTRIES_PER_COMMIT = 98  # with the head and the directory, a full transaction


def catch_up(change: Change) -> None:
    board_of = {"star_board": change.inbox.star_id, "all_board": boards.ALL_STARS}
    latest = {cursor: boards.latest_numbers.get(board) for cursor, board in board_of.items()}
    behind = {cursor: number for cursor, number in latest.items() if number > getattr(change.head, cursor)}
    if not behind:
        return
    news = [
        [(cursor, entry) for entry in _news(board_of[cursor], getattr(change.head, cursor), number, change.now)]
        for cursor, number in behind.items()
    ]
    taken = list(islice(heapq.merge(*news, key=lambda pair: pair[1].sent_at), ENTRIES_PER_COMMIT))
    if taken:
        inboxes.load_settled(change, [preferences.KEY, *(_row_key(change, entry) for _, entry in taken)])
    for cursor, entry in taken:
        if isinstance(entry, Broadcast):
            _copy(change, entry)
        else:
            _take_back(change, entry)
        change.edit_head(**{cursor: entry.number})
    # An inbox that does not exist is not created just to note that there was nothing for it.
    if len(taken) == sum(map(len, news)) and (change.head.rev or taken):
        change.edit_head(**behind)


def _news(board: str, seen: int, latest: int, now: int) -> list[Broadcast | Withdrawal]:
    """What an inbox that has seen the board up to `seen` must act on, in order."""
    sends = [b for b in boards.live_broadcasts(board, latest) if b.number > seen and now < b.expires_at]
    if not (seen or sends):
        return []
    withdrawals = boards.withdrawals(board, seen or sends[0].number, latest)
    # A withdrawal can be visible before the mark that it puts on its broadcast.
    withdrawn = {withdrawal.withdraws for withdrawal in withdrawals}
    entries: list[Broadcast | Withdrawal] = [send for send in sends if send.number not in withdrawn]
    entries += [withdrawal for withdrawal in withdrawals if withdrawal.withdraws <= seen]
    return sorted(entries, key=lambda entry: entry.number)


def _copy(change: Change, broadcast: Broadcast) -> None:
    notification_type = settings().types.get(broadcast.type)
    is_muted = notification_type and preferences.of(change).mutes(notification_type, broadcast.subject)
    key = _row_key(change, broadcast)
    if copy := change.get(Row, key):  # only after a head was restored or rebuilt
        change.put(copy, visible=False)  # so that the commit fails if an erase has taken it since
    elif not (is_muted or broadcast.actor_id == change.inbox.user_id):
        change.put(
            Row(
                key=key,
                serial=tag(*change.inbox, broadcast.serial),
                type=broadcast.type,
                at=change.next_at(broadcast.sent_at),
                title=broadcast.title,
                content=broadcast.content,
                data=broadcast.data,
                occurred_at=broadcast.sent_at,
            )
        )


def _take_back(change: Change, withdrawal: Withdrawal) -> None:
    row = change.get(Row, _row_key(change, withdrawal))
    if row and change.head.lists(row):
        change.put(repeats.retracted(change, row))


def _row_key(change: Change, entry: Broadcast | Withdrawal) -> str:
    slot = entry.subject.slot if isinstance(entry, Broadcast) else entry.slot
    return resting_key(slot, tag(*change.inbox, entry.serial))
