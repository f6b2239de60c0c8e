"""Lambda's own queue, for invokes of type Event: it retries, and then tells the failure destination."""

import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from queue import SimpleQueue
from typing import Any

from starbell.local.blueprint import Function
from starbell.local.functions import Functions, function_error


@dataclass
class _Invoke:
    function: Function
    event: Any
    request_id: str = field(default_factory=lambda: str(uuid.uuid4()))  # a retry keeps it
    attempts: int = 0
    not_before: float = 0


class AsyncInvokes:
    def __init__(self, functions: Functions, send_to_queue: Callable[[str, str], None], retry_seconds: int) -> None:
        self._functions = functions
        self._send_to_queue = send_to_queue
        self._retry_seconds = retry_seconds
        self._waiting: SimpleQueue[_Invoke] = SimpleQueue()

    def accept(self, name: str, event: Any) -> None:
        self._waiting.put(_Invoke(self._functions.find(name), event))

    def deliver(self) -> bool:
        delivered = False
        for _ in range(self._waiting.qsize()):
            invoke = self._waiting.get()
            if invoke.not_before > time.monotonic():
                self._waiting.put(invoke)
            else:
                self._attempt(invoke)
                delivered = True
        return delivered

    def _attempt(self, invoke: _Invoke) -> None:
        invoke.attempts += 1
        try:
            self._functions.invoke(invoke.function.name, invoke.event, invoke.request_id)
        except Exception as error:
            failure = function_error(error)
            if invoke.attempts <= invoke.function.async_retries:
                invoke.not_before = time.monotonic() + self._retry_seconds
                self._waiting.put(invoke)
            elif invoke.function.failure_queue_arn:
                self._send_to_queue(invoke.function.failure_queue_arn, json.dumps(_invocation_record(invoke, failure)))


def _invocation_record(invoke: _Invoke, failure: dict[str, Any]) -> dict[str, Any]:
    return {
        "version": "1.0",
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "requestContext": {
            "requestId": invoke.request_id,
            "functionArn": f"{invoke.function.arn}:$LATEST",
            "condition": "RetriesExhausted",
            "approximateInvokeCount": invoke.attempts,
        },
        "requestPayload": invoke.event,
        "responseContext": {"statusCode": 200, "executedVersion": "$LATEST", "functionError": "Unhandled"},
        "responsePayload": failure,
    }
