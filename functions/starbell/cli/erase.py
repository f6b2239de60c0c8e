"""Remove all that is held on a user, in every star, for good. If it is interrupted, run it again."""

import argparse

from starbell.cli import options
from starbell.cli.output import confirm, counted, printable, progress, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_user(parser)
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    options.add_stack(parser)


def run(args: argparse.Namespace) -> int:
    bell = options.connect(args)
    if not args.yes:
        confirm(
            f"Erase user {args.user} from the stack {args.stack} in {bell.connection.place}? This cannot be undone."
        )
    removed = 0
    try:
        with progress("Erasing") as advance:
            for step in bell.erase_in_steps(args.user):
                removed += step
                advance(step)
    except BaseException:
        if removed:
            warn(f"Stopped after {counted(removed, 'item')}. Run it again to finish.")
        raise
    print(f"Erased user {printable(args.user)}: {counted(removed, 'item')} removed.")
    return 0
