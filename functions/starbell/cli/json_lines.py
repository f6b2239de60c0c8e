"""Reads a JSON Lines file of notifications, and gives each a key that stays the same when the file is sent again."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from starbell.cli import CommandError
from starbell.client.connection import encode
from starbell.errors import InvalidRequest

ID_FIELDS = {"user_id", "star_id", "actor_id", "target_id"}


@dataclass(frozen=True)
class Line:
    number: int
    notification: dict[str, Any]
    problem: str | None = None


def decoded(file: io.BufferedReader, encoding: str | None) -> TextIO:
    # surrogateescape keeps a bad byte, so that it fails its own line and not the whole file.
    return io.TextIOWrapper(file, encoding or json.detect_encoding(file.peek(4)), errors="surrogateescape")


def read_lines(file: TextIO) -> Iterator[Line]:
    seen: Counter[bytes] = Counter()
    for position, (number, text) in enumerate(filled_lines(file)):
        if position == 0 and (text.startswith("[") or text == "{"):
            raise CommandError(
                "the file is one JSON document, not an object on each line: convert it with jq -c '[.] | flatten[]'"
            )
        try:
            notification = _parse(text, file.encoding)
        except InvalidRequest as error:
            yield Line(number, {}, str(error))
            continue
        if notification.get("idempotency_key") in (None, ""):
            notification["idempotency_key"] = _key(notification, seen)
        yield Line(number, notification)


def filled_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    try:
        for number, line in enumerate(file, start=1):
            if text := line.lstrip("\ufeff").strip():  # joined files have a byte order mark in the middle
                yield number, text
    except UnicodeError as error:
        raise CommandError(f"the file is not {file.encoding} text ({error}): give --encoding") from error


def _parse(text: str, encoding: str) -> dict[str, Any]:
    try:
        notification = json.loads(text.encode())
    except UnicodeError:
        raise InvalidRequest(f"not {encoding} text: save the file as UTF-8, or give --encoding") from None
    except json.JSONDecodeError as error:
        raise InvalidRequest(f"not JSON: {error.msg} (column {error.colno})") from None
    except (ValueError, RecursionError) as error:
        raise InvalidRequest(f"not usable JSON: {error}") from None
    if not isinstance(notification, dict):
        raise InvalidRequest("not a JSON object")
    encode(notification)  # refuses NaN, and a line too large to send
    return {field: value for field, value in notification.items() if value is not None}


def _key(notification: dict[str, Any], seen: Counter[bytes]) -> str:
    """From the content and not the line number, so that mending, adding or moving other lines changes nothing."""
    content = _with_ids_as_text(notification) | {"idempotency_key": None}
    if isinstance(data := content.get("data"), dict):
        content["data"] = _with_ids_as_text(data)
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).digest()[:16]
    seen[digest] += 1  # two equal lines are two notifications
    return f"send-{digest.hex()}-{seen[digest]}"


def _with_ids_as_text(fields: dict[str, Any]) -> dict[str, Any]:
    """123 and "123" are the same id."""
    return {name: str(value) if name in ID_FIELDS and type(value) is int else value for name, value in fields.items()}
