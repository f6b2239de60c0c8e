"""Calls that need not wait for one another."""

import contextvars
import functools
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import Any, TypeVar

A = TypeVar("A")
T = TypeVar("T")


@functools.cache
def executor() -> futures.Executor:
    return futures.ThreadPoolExecutor(max_workers=32)


def each(function: Callable[[A], T], arguments: Sequence[A]) -> list[T]:
    """The results, in order. `function` must not call `each` itself: it could wait for its own thread."""
    if len(arguments) <= 1:
        return [function(argument) for argument in arguments]
    context = contextvars.copy_context()  # carries the logs' correlation id
    return list(executor().map(lambda argument: context.copy().run(function, argument), arguments))


def both(first: Callable[[], A], second: Callable[[], T]) -> tuple[A, T]:
    calls: list[Callable[[], Any]] = [first, second]
    one, other = each(lambda call: call(), calls)
    return one, other
