"""Recount one inbox, or the whole table, against the counters. Exits with 1 if anything is left wrong.

It runs here, with your credentials, on the stack's table, and is safe under live traffic.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from starbell import aws
from starbell.cli import CommandError, deployed, options
from starbell.cli.output import counted, print_json, printable, progress
from starbell.core.model import Inbox
from starbell.errors import Unavailable
from starbell.features.audit import Findings, audit, inboxes

WORKERS = 8
INBOXES_IN_MEMORY = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_user(parser, required=False)
    options.add_star(parser)
    parser.add_argument("--repair", action="store_true", help="set drifted counters to the recount")
    parser.add_argument("--json", action="store_true", help="print JSON Lines: each finding, then the totals")
    options.add_stack(parser)


def run(args: argparse.Namespace) -> int:
    connection = options.connect(args).connection
    settings = deployed.environment(connection)
    os.environ.update(settings)
    aws.clients["dynamodb"] = connection.client("dynamodb")

    totals = Counter(inboxes=0, rows=0, drifted=0, repaired=0, damaged=0, unchecked=0)
    with progress("Auditing inboxes") as advance:
        for inbox, result in _audited(_chosen(args, settings), args.repair):
            totals.update(_tally(result))
            _report(inbox, result, args.json)
            advance(1)
    if args.json:
        print_json(totals)
    else:
        print(_summary(totals))
    return 1 if totals["drifted"] > totals["repaired"] or totals["damaged"] or totals["unchecked"] else 0


def _chosen(args: argparse.Namespace, settings: dict[str, str]) -> Iterator[Inbox]:
    if args.user is None:
        return (inbox for inbox in inboxes() if args.star in (None, inbox.star_id))
    if not (star := args.star or settings.get("STARBELL_DEFAULT_STAR_ID")):
        raise CommandError("--user needs --star")
    return iter([Inbox(args.user, star)])


def _audited(chosen: Iterator[Inbox], repair: bool) -> Iterator[tuple[Inbox, Findings | Unavailable]]:
    with ThreadPoolExecutor(WORKERS) as pool:
        while batch := list(islice(chosen, INBOXES_IN_MEMORY)):
            yield from zip(batch, pool.map(partial(_try_audit, repair=repair), batch), strict=True)


def _try_audit(inbox: Inbox, repair: bool) -> Findings | Unavailable:
    try:
        return audit(inbox, repair=repair)
    except Unavailable as error:  # one inbox that is too busy must not end a run of hours
        return error


def _tally(result: Findings | Unavailable) -> dict[str, int]:
    if isinstance(result, Unavailable):
        return {"unchecked": 1}
    return {
        "inboxes": 1,
        "rows": result.rows,
        "drifted": bool(result.drift),
        "repaired": bool(result.drift and result.repaired),
        "damaged": len(result.damaged),
    }


def _report(inbox: Inbox, result: Findings | Unavailable, as_json: bool) -> None:
    for finding, sentence in _findings(result):
        if as_json:
            print_json({"user_id": inbox.user_id, "star_id": inbox.star_id, **finding})
        else:
            print(printable(f"user {inbox.user_id}, star {inbox.star_id}: {sentence}"), flush=True)


def _findings(result: Findings | Unavailable) -> Iterator[tuple[dict[str, object], str]]:
    if isinstance(result, Unavailable):
        yield {"finding": "unchecked", "reason": str(result)}, f"not checked: {result}"
        return
    for name, (stored, recounted) in result.drift.items():
        drift = {"finding": "drift", "type": name, "stored": stored, "counted": recounted, "repaired": result.repaired}
        sentence = f"the {name} counter is {stored:,}, the recount {recounted:,}"
        yield drift, sentence + (" (repaired)" if result.repaired else "")
    for key in result.damaged:
        yield {"finding": "damaged", "sort_key": key}, f"the item {key} is damaged"


def _summary(totals: Counter[str]) -> str:
    found = [
        totals["drifted"] and f"{totals['drifted']:,} drifted",
        totals["repaired"] and f"{totals['repaired']:,} repaired",
        totals["damaged"] and counted(totals["damaged"], "damaged item"),
        totals["unchecked"] and f"{counted(totals['unchecked'], 'inbox', 'inboxes')} not checked",
    ]
    verdict = ", ".join(part for part in found if part) or "every counter is exact"
    advice = " Run it with --repair to mend the counters." if totals["drifted"] > totals["repaired"] else ""
    return f"{counted(totals['inboxes'], 'inbox', 'inboxes')}, {counted(totals['rows'], 'row')}: {verdict}.{advice}"
