"""Delivering a batch from the queue: inboxes side by side, and each inbox's creates folded into few commits."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping

from starbell import parallel, telemetry
from starbell.core.model import Inbox
from starbell.core.requests import Draft, Retraction
from starbell.errors import Unavailable
from starbell.operations.create import MAX_FOLD, deliver
from starbell.operations.extensions import Extensions
from starbell.operations.retract import retract
from starbell.store.retry import Attempts

RESERVE_SECONDS = 12  # for the commit in progress when time runs out

Batch = Mapping[str, Draft | Retraction]  # by message id


def ingest(batch: Batch, seconds_left: float, extensions: Extensions) -> set[str]:
    """Returns the ids of the messages that are done with. The queue will bring the others again."""
    stop_at = time.monotonic() + seconds_left - min(RESERVE_SECONDS, seconds_left / 2)
    by_inbox: dict[Inbox, dict[str, Draft | Retraction]] = {}
    for message_id, request in sorted(batch.items(), key=lambda entry: entry[1].delivery.accepted_at):
        by_inbox.setdefault(request.inbox, {})[message_id] = request
    outcomes: dict[str, str] = {}
    for done in parallel.each(lambda requests: _fill_inbox(requests, stop_at, extensions), list(by_inbox.values())):
        outcomes |= done
    totals = Counter(outcome.title() for outcome in outcomes.values())
    telemetry.info("Ingested", outcomes=totals, left=len(batch) - len(outcomes))
    telemetry.count(totals)
    return set(outcomes)


def _fill_inbox(requests: Batch, stop_at: float, extensions: Extensions) -> dict[str, str]:
    outcomes: dict[str, str] = {}
    try:
        for fold in _folds(requests):
            first = requests[fold[0]]
            while fold[0] not in outcomes and time.monotonic() < stop_at:
                if isinstance(first, Draft):
                    drafts = [draft for message_id in fold if isinstance(draft := requests[message_id], Draft)]
                    results = deliver(drafts, extensions, Attempts())
                    outcomes |= zip(fold, (result.outcome for result in results), strict=True)
                elif retract(first, extensions).done:
                    outcomes[fold[0]] = "retracted"
    except Unavailable as error:
        telemetry.problem("Unavailable", "Left messages on the queue", reason=str(error))
    except Exception:  # one inbox's trouble must not send the whole batch round again
        telemetry.crash()
    return outcomes


def _folds(requests: Batch) -> Iterator[list[str]]:
    """Message ids in order: runs of creates together, and each retract alone."""
    fold: list[str] = []
    for message_id, request in requests.items():
        if fold and (len(fold) == MAX_FOLD or isinstance(request, Retraction)):
            yield fold
            fold = []
        if isinstance(request, Retraction):
            yield [message_id]
        else:
            fold.append(message_id)
    if fold:
        yield fold
