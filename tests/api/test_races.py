"""Twenty requests at once on one inbox, on an engine whose transactions are exact."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.api.inbox import EVERY_REPEAT, NOON, SECOND


@pytest.fixture
def inbox(open_inbox, ministack):
    return open_inbox(engine=ministack, types=EVERY_REPEAT)


def at_once(inbox, calls):
    """The results, once the queue has delivered whatever was handed to it."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as threads:
        results = list(threads.map(run, calls))
    inbox.stack.drain()
    return results


def test_twenty_reads_and_two_deletes_of_one_id_lower_the_count_by_one(inbox):
    id = inbox.create()["id"]
    inbox.create()

    replies = at_once(inbox, [partial(inbox.read, id)] * 20) + at_once(inbox, [partial(inbox.delete, id)] * 2)

    assert {reply["total_unread_count"] for reply in replies} == {1}
    assert inbox.badge() == 1


@pytest.mark.parametrize("repeat", ["cooldown", "daily", "group"])
def test_the_same_like_twenty_times_at_once_is_one_notification(inbox, repeat):
    replies = at_once(inbox, [partial(inbox.act, repeat)] * 20)

    assert Counter(reply["outcome"] for reply in replies)["created"] == 1
    assert {reply["id"] for reply in replies} - {None} == {inbox.only()["id"]}
    assert (inbox.badge(), inbox.only().get("actor_count", 1)) == (1, 1)


def test_one_key_twenty_times_at_once_is_one_notification(inbox):
    at_once(inbox, [partial(inbox.create, idempotency_key="k")] * 20)
    assert inbox.badge() == 1


def test_twenty_creates_and_then_twenty_reads_all_succeed(inbox):
    at_once(inbox, [inbox.create] * 20)
    assert inbox.badge() == 20

    replies = at_once(inbox, [partial(inbox.read, id) for id in inbox.ids()])
    by_version = sorted(replies, key=lambda counts: counts["version"])
    assert [counts["total_unread_count"] for counts in by_version] == list(reversed(range(20)))


def test_actors_who_join_and_leave_at_once_are_counted_exactly(inbox):
    inbox.fill(10, "group")
    leaving = [partial(inbox.undo, "group", actor=f"fan-{n}") for n in range(8)]
    at_once(inbox, leaving + [partial(inbox.act, "group", actor=n) for n in range(12)])
    assert (inbox.badge(), inbox.only()["actor_count"]) == (1, 14)


def test_a_mix_of_every_change_leaves_the_badge_exact(inbox):
    inbox.fill(8, "cooldown")
    page = inbox.page()
    ids = [item["id"] for item in page["items"]]

    at_once(
        inbox,
        [partial(inbox.read, id) for id in ids[:4]]
        + [partial(inbox.delete, id) for id in ids[2:6]]
        + [partial(inbox.undo, "cooldown", actor=f"fan-{n}") for n in range(4)]
        + [partial(inbox.read_all, as_of=page["as_of"])] * 2
        + [partial(inbox.act, "cooldown", actor=n, title="new") for n in range(6)],
    )
    assert (inbox.badge(), inbox.titles(unread=True), len(inbox.items())) == (6, ["new"] * 6, 8)


def test_devices_that_poll_at_the_same_moment_get_a_broadcast_once(inbox):
    broadcast = {"star_id": "1", "type": "system", "title": "News"}
    sent = at_once(inbox, [partial(inbox.stack.invoke, "CreateBroadcast", broadcast)] * 5)
    assert len({reply["id"] for reply in sent}) == 5

    polls = at_once(inbox, [inbox.at(NOON + 10 * SECOND).counts] * 20)
    assert {counts["total_unread_count"] for counts in polls} == {5}
    assert inbox.badge() == 5
