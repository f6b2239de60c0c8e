"""Types of the local commands' options, for argparse."""

from argparse import ArgumentTypeError
from pathlib import Path
from urllib.parse import urlsplit


def text(typed: str) -> str:
    if not typed.strip():
        raise ArgumentTypeError("must not be empty")
    return typed.strip()


def secret(typed: str) -> str:
    text(typed)
    return typed


def path(typed: str) -> Path:
    return Path(text(typed)).expanduser()


def port(typed: str) -> int:
    if not typed.strip().isdecimal() or int(typed) > 65535:
        raise ArgumentTypeError(f"{typed!r} is not a port from 0 to 65535")
    return int(typed)


def assignment(typed: str) -> tuple[str, str]:
    name, equals, value = typed.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{typed!r} is not Name=Value")
    return name, value


def url(typed: str) -> str:
    parts = urlsplit(typed.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ArgumentTypeError(f"{typed!r} is not a URL such as http://127.0.0.1:8000")
    return parts.geturl()
