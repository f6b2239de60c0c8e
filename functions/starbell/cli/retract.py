"""Take notifications out of one inbox's list and count: one actor's (an unlike), or everyone's on a target."""

import argparse

from starbell.cli import options
from starbell.cli.output import counted, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_user(parser)
    options.add_star(parser)
    parser.add_argument("--type", type=options.name, required=True)
    options.add_data(parser)
    parser.add_argument("--all-actors", action="store_true", help="a takedown: match everyone on the target")
    parser.add_argument("--occurred-at", type=options.moment, metavar="TIME", help="spare what occurred after this")
    options.add_json(parser)
    options.add_stack(parser)


def run(args: argparse.Namespace) -> int:
    steps = options.connect(args).retract_in_steps(
        args.user,
        args.star,
        type=args.type,
        data=options.data(args),
        all_actors=args.all_actors,
        occurred_at=args.occurred_at,
    )
    retracted = 0
    with progress("Retracting") as advance:
        for step in steps:
            retracted += step
            advance(step)
    if args.json:
        print_json({"retracted": retracted})
    else:
        print(f"Retracted {counted(retracted, 'notification')}.")
    return 0
