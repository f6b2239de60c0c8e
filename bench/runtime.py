"""Stands for Lambda's runtime, in a process of its own: reads an invocation per line, and answers with its cost.

It imports next to nothing, because its own start counts towards a cold start.
"""

import importlib
import json
import sys
import time
from types import SimpleNamespace

CONTEXT = {
    "function_name": "bench",
    "memory_limit_in_mb": "512",
    "invoked_function_arn": "arn:aws:lambda:us-east-1:123456789012:function:bench",
    "get_remaining_time_in_millis": lambda: 20_000,
}


class Log:
    """Takes the place of stdout, and counts what CloudWatch would ingest."""

    size = 0

    def write(self, text):
        self.size += len(text.encode())

    def flush(self):
        pass


class TimedClient:
    """Notes the CPU time inside each of a botocore client's calls, in whichever thread."""

    def __init__(self, client, times):
        self._client, self._times = client, times

    def __getattr__(self, name):
        def call(**request):
            started = time.thread_time()
            try:
                return getattr(self._client, name)(**request)
            finally:
                self._times.append(time.thread_time() - started)

        return call


def peak_megabytes():
    # getrusage would report the peak of the parent, from which this process was forked.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def main():
    replies, log, in_calls = sys.stdout, Log(), []
    sys.stdout = log
    for line in sys.stdin:
        job = json.loads(line)
        module, _, name = job["handler"].rpartition(".")
        handler = getattr(importlib.import_module(module), name)
        context = SimpleNamespace(aws_request_id=job["request_id"], **CONTEXT)
        in_calls.clear()
        log.size = 0

        wall, cpu = time.perf_counter(), time.process_time()
        result = handler(job["event"], context)
        cpu_at_reply, wall = time.process_time(), time.perf_counter() - wall

        cost = {
            "ms": wall * 1000,
            "cpu_ms": (cpu_at_reply - cpu) * 1000,
            "own_cpu_ms": (cpu_at_reply - cpu - sum(in_calls)) * 1000,
            "cpu_since_start_ms": cpu_at_reply * 1000,
            "peak_mb": peak_megabytes(),
            "log_bytes": log.size,
        }
        print(json.dumps({"result": result, "cost": cost}), file=replies, flush=True)

        clients = getattr(sys.modules.get("starbell.aws"), "clients", {})
        if "dynamodb" in clients and not isinstance(clients["dynamodb"], TimedClient):
            clients["dynamodb"] = TimedClient(clients["dynamodb"], in_calls)


if __name__ == "__main__":
    main()
