"""Lambda: finds a function's handler and calls it."""

import json
import pkgutil
import time
import traceback
import uuid
from collections.abc import Callable, Iterable
from typing import Any

from starbell.errors import InvalidRequest, NotFound, Unavailable
from starbell.local.blueprint import Function

REFUSALS = (InvalidRequest, NotFound, Unavailable)


class UnknownFunction(LookupError):
    pass


class Context:
    """The parts of Lambda's context object that handlers use. The timeout is reported, but not enforced."""

    def __init__(self, function: Function, request_id: str) -> None:
        self.aws_request_id = request_id
        self.function_name = function.name
        self.function_version = "$LATEST"
        self.invoked_function_arn = function.arn
        self.memory_limit_in_mb = str(function.memory_mb)
        self._deadline = time.monotonic() + function.timeout_seconds

    def get_remaining_time_in_millis(self) -> int:
        return max(0, int((self._deadline - time.monotonic()) * 1000))


class Functions:
    def __init__(self, functions: Iterable[Function], before_invoke: Callable[[], None]) -> None:
        self._by_name = {name: each for each in functions for name in (each.logical_id, each.name, each.arn)}
        self._before_invoke = before_invoke
        self.last_finished = ""  # a request id

    def find(self, name: str) -> Function:
        try:
            return self._by_name[name.removesuffix(":$LATEST")]
        except KeyError:
            raise UnknownFunction(f"Function not found: {name}") from None

    def invoke(self, name: str, event: Any, request_id: str | None = None) -> Any:
        """Return the handler's result, or raise what it raised. Event and result pass through JSON, as on Lambda."""
        function = self.find(name)
        context = Context(function, request_id or str(uuid.uuid4()))
        self._before_invoke()
        try:
            return json.loads(json.dumps(load_handler(function)(json.loads(json.dumps(event)), context)))
        finally:
            self.last_finished = context.aws_request_id


def load_handler(function: Function) -> Any:
    return pkgutil.resolve_name(":".join(function.handler.rsplit(".", 1)))


def function_error(error: Exception) -> dict[str, Any]:
    """The payload with which Lambda reports an exception. Only a crash needs its trace, which is also printed."""
    trace = []
    if not isinstance(error, REFUSALS):
        traceback.print_exception(error)
        trace = traceback.format_tb(error.__traceback__)
    return {"errorMessage": str(error), "errorType": type(error).__name__, "stackTrace": trace}
