"""Write all that is held on a user, in every star, as JSON Lines: deleted rows, preferences and devices too."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from starbell.cli import CommandError, options
from starbell.cli.output import as_json, counted, progress, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_user(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    options.add_stack(parser)


def run(args: argparse.Namespace) -> int:
    items = options.connect(args).export(args.user)
    written = 0
    with _destination(args.output, args.force) as file, progress("Exporting", hidden=file.isatty()) as advance:
        for item in items:
            file.write(as_json(item).encode() + b"\n")
            written += 1
            advance(1)
    warn(f"Exported {counted(written, 'item')}.")
    return 0


@contextmanager
def _destination(path: Path | None, replace: bool) -> Iterator[IO[bytes]]:
    """A file appears only once it is whole, and only its owner can read it."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    if not path.parent.is_dir():
        raise CommandError(f"there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise CommandError(f"{path} is not a file")
    if path.exists() and not replace:
        raise CommandError(f"{path} exists: give --force to replace it")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".starbell-export-") as folder:
        partial = Path(folder, path.name)
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
