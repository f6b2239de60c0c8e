"""Send one notice to everyone in a star (or in all stars), list those sent, or withdraw one."""

import argparse

from starbell.cli import options
from starbell.cli.output import local_time, print_json, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="{send,list,withdraw}")

    send = actions.add_parser("send", help="send a broadcast and print its id")
    _add_audience(send)
    send.add_argument("--type", type=options.name, required=True)
    send.add_argument("--title", required=True)
    send.add_argument("--content")
    send.add_argument("--data", type=options.json_object, metavar="JSON", help="a JSON object")
    send.add_argument("--expires-at", type=options.moment, metavar="TIME", help="ISO 8601 (default: in 30 days)")
    send.add_argument("--key", "--idempotency-key", type=options.text, help="an idempotency key")
    options.add_json(send)

    listing = actions.add_parser("list", help="list broadcasts with their state")
    _add_audience(listing)
    options.add_json(listing)

    withdraw = actions.add_parser("withdraw", help="take a broadcast out of every inbox")
    withdraw.add_argument("id", type=options.text)

    for action, act in ((send, _send), (listing, _list), (withdraw, _withdraw)):
        options.add_stack(action)
        action.set_defaults(act=act)


def _add_audience(parser: argparse.ArgumentParser) -> None:
    audience = parser.add_mutually_exclusive_group()
    options.add_star(audience)
    audience.add_argument("--all-stars", action="store_true")


def run(args: argparse.Namespace) -> int:
    args.act(args)
    return 0


def _send(args: argparse.Namespace) -> None:
    broadcast_id = options.connect(args).broadcast(
        args.star,
        all_stars=args.all_stars,
        type=args.type,
        title=args.title,
        content=args.content or None,
        data=args.data,
        expires_at=args.expires_at,
        idempotency_key=args.key,
    )
    if args.json:
        print_json({"id": broadcast_id})
    else:
        print(broadcast_id)


def _list(args: argparse.Namespace) -> None:
    items = options.connect(args).broadcasts(args.star, all_stars=args.all_stars)
    if args.json:
        print_json({"items": items})
    elif items:
        rows = (
            [item["id"], item["state"], local_time(item["expires_at"]), item["type"], item["title"]] for item in items
        )
        print_table(["Id", "State", "Expires", "Type", "Title"], rows)
    else:
        print("No broadcasts.")


def _withdraw(args: argparse.Namespace) -> None:
    options.connect(args).withdraw_broadcast(args.id)
    print("Withdrawn. It leaves every inbox within 10 seconds.")
