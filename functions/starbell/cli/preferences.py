"""Show an inbox's preferences, or change some of them and keep the rest. Changes affect only later notifications."""

import argparse
from typing import Any

from starbell.cli import options
from starbell.cli.output import print_json, print_table

LISTS = {"type": "muted_types", "actor": "muted_actors", "target": "muted_targets"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_user(parser)
    options.add_star(parser)
    for kind in LISTS:
        parse, metavar = (options.name, "TYPE") if kind == "type" else (options.text, "ID")
        for verb in ("mute", "unmute"):
            parser.add_argument(f"--{verb}-{kind}", type=parse, metavar=metavar, nargs="+", action="extend", default=[])
    parser.add_argument("--push", type=options.name, choices=["on", "off"])
    parser.add_argument("--reset", action="store_true", help="start from the defaults: nothing muted, push on")
    options.add_json(parser)
    options.add_stack(parser)


def run(args: argparse.Namespace) -> int:
    bell = options.connect(args)
    preferences: dict[str, Any] = dict(bell.preferences(args.user, args.star))
    wanted = _changed({} if args.reset else preferences, args)
    if wanted != preferences:
        preferences = dict(bell.set_preferences(args.user, args.star, preferences=wanted))
    if args.json:
        print_json(preferences)
    else:
        rows = [[field, ", ".join(preferences[field]) or "none"] for field in LISTS.values()]
        print_table(["Preference", "Value"], [*rows, ["push", "on" if preferences["push"] else "off"]])
    return 0


def _changed(preferences: dict[str, Any], args: argparse.Namespace) -> dict[str, Any]:
    changed = dict(preferences)
    for kind, field in LISTS.items():
        muted = dict.fromkeys([*preferences.get(field, []), *getattr(args, f"mute_{kind}")])
        changed[field] = [entry for entry in muted if entry not in getattr(args, f"unmute_{kind}")]
    if args.push:
        changed["push"] = args.push == "on"
    return changed
