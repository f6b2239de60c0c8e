"""The `starbell` command. Each subcommand is a module with `add_arguments(parser)` and `run(args) -> int`."""


class CommandError(Exception):
    """A failure that the user can act on. It is printed as one line, without a traceback."""
