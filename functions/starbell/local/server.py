"""Puts the local stack on a loopback socket, with a thread for each thing that AWS would do in the background."""

import json
import socket
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from werkzeug.serving import WSGIRequestHandler, make_server

from starbell.local.app import RAW_HEADERS, App
from starbell.local.demo import welcome
from starbell.local.functions import load_handler
from starbell.local.pushes import Push
from starbell.local.stack import LocalStack, Options, Trigger
from starbell.local.tokens import warn_if_short

IDLE_SECONDS = 0.25
PAUSE_AFTER_FAILURE_SECONDS = 5
SCHEDULE_SECONDS = 3600


class _RequestHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def make_environ(self) -> dict[str, Any]:
        return super().make_environ() | {RAW_HEADERS: self.headers.items()}

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Polls would scroll the token and the pushes off the screen."""


def serve(listener: socket.socket, options: Options) -> None:
    """Serve until the process ends. The stack is not closed, since requests in flight would lose its environment."""
    stack = LocalStack(options, on_push=_print_push).__enter__()
    for function in stack.blueprint.functions:
        load_handler(function)  # now, so that concurrent first requests do not race to import
    clock_changed = threading.Event()
    app = App(stack, on_clock_change=clock_changed.set)
    host, port = listener.getsockname()
    server = make_server(host, port, app, threaded=True, request_handler=_RequestHandler, fd=listener.fileno())

    warn_if_short(options.jwt_secret)
    print(welcome(stack), flush=True)
    for trigger in stack.triggers():
        _repeat_in_background(partial(_deliver_or_wait, trigger))
    _repeat_in_background(partial(_run_schedules_and_wait, stack, clock_changed))
    server.serve_forever()


def _deliver_or_wait(trigger: Trigger) -> None:
    if not trigger.deliver():
        time.sleep(IDLE_SECONDS)


def _run_schedules_and_wait(stack: LocalStack, clock_changed: threading.Event) -> None:
    clock_changed.clear()
    stack.run_schedules()
    clock_changed.wait(SCHEDULE_SECONDS)


def _repeat_in_background(step: Callable[[], None]) -> None:
    def repeat() -> None:
        while True:
            try:
                step()
            except Exception as error:  # an engine that is down may come back
                print(f"starbell serve: background work failed, and will be retried: {error}", file=sys.stderr)
                time.sleep(PAUSE_AFTER_FAILURE_SECONDS)

    threading.Thread(target=repeat, daemon=True).start()


def _print_push(push: Push) -> None:
    line = f"push to {push.platform} device {json.dumps(push.token)}: {json.dumps(push.payload, ensure_ascii=False)}\n"
    print(line, end="", flush=True)  # one write, so that threads do not mix their lines
