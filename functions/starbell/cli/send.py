"""Send one notification, or a JSON Lines file with a CreateNotification payload on each line.

A bad line is reported by number and the rest go on. Sending a file again within 24 hours adds nothing.
"""

import argparse
import io
import sys
from collections import Counter
from typing import cast

from starbell.cli import CommandError, json_lines, options
from starbell.cli.output import counted, print_json, progress, warn
from starbell.cli.send_file import FAILED, FileSender
from starbell.client.connection import MAX_CONNECTIONS

ONE_NOTIFICATION = ("user", "star", "type", "title", "content", "data", "actor", "target", "key", "occurred_at")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="JSON Lines; - is standard input")
    options.add_user(parser, required=False)
    options.add_star(parser)
    parser.add_argument("--type", type=options.name)
    parser.add_argument("--title")
    parser.add_argument("--content")
    options.add_data(parser)
    parser.add_argument("--key", "--idempotency-key", type=options.text, help="an idempotency key")
    parser.add_argument("--occurred-at", type=options.moment, metavar="TIME", help="ISO 8601, or milliseconds")
    options.add_json(parser)
    file = parser.add_argument_group("with a file")
    file.add_argument("--queue", action="store_true", help="through the ingest queue: faster, in no fixed order")
    file.add_argument("--workers", type=options.positive, default=8, metavar="N", help="calls at once (default: 8)")
    file.add_argument("--encoding", type=encoding, help="such as gb18030, if the file is not UTF-8 or UTF-16")
    options.add_stack(parser)


def encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
    return name


def run(args: argparse.Namespace) -> int:
    return _send_one(args) if args.file is None else _send_file(args)


def _send_one(args: argparse.Namespace) -> int:
    if missing := [f"--{name}" for name in ("user", "type", "title") if getattr(args, name) is None]:
        raise CommandError(f"give a FILE, or {', '.join(missing)}")
    if args.queue:
        raise CommandError("--queue is for a FILE")
    created = options.connect(args).notify(
        args.user,
        args.star,
        type=args.type,
        title=args.title,
        content=args.content or None,
        data=options.data(args),
        idempotency_key=args.key,
        occurred_at=args.occurred_at,
    )
    if args.json:
        print_json(created)
    else:
        print(f"{created['outcome']} {created['id'] or ''}".rstrip())
    return 0


def _send_file(args: argparse.Namespace) -> int:
    if given := [f"--{name.replace('_', '-')}" for name in ONE_NOTIFICATION if getattr(args, name) is not None]:
        raise CommandError(f"{', '.join(given)} cannot go with a FILE: each line holds its own fields")
    if args.workers > MAX_CONNECTIONS:
        raise CommandError(f"--workers is at most {MAX_CONNECTIONS}")
    sender = FileSender(options.connect(args), args.workers, args.queue)
    with cast(io.BufferedReader, sys.stdin.buffer) if args.file == "-" else open(args.file, "rb") as binary:
        file = json_lines.decoded(binary, args.encoding)
        total = None
        if args.file != "-" and file.seekable():
            total = sum(1 for _ in json_lines.filled_lines(file))
            file.seek(0)
        try:
            with progress("Sending", total) as advance:
                sender.send(json_lines.read_lines(file), advance)
        except BaseException:
            if sender.outcomes:
                warn(f"Stopped after {_summary(sender.outcomes)}. Send the file again to add the rest.")
            raise
    if args.json:
        print_json(dict(sorted(sender.outcomes.items())))
    else:
        print(_summary(sender.outcomes))
    return 1 if sender.outcomes[FAILED] else 0


def _summary(outcomes: Counter[str]) -> str:
    by_outcome = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(outcomes.items()))
    return f"{counted(outcomes.total(), 'line')}: {by_outcome or 'nothing to send'}"
