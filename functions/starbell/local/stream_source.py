"""An event source mapping from the table's stream."""

import base64
import json
import time
from datetime import datetime
from typing import Any

from botocore.exceptions import ClientError

from starbell.local.functions import Functions, function_error

IDLE_READ_SECONDS = 60  # an iterator that is not used expires


class StreamSource:
    """Starts at the stream's end, so that a table which outlives the server is not pushed all over again."""

    def __init__(
        self, mapping: dict[str, Any], arn: str, streams: Any, functions: Functions, retry_seconds: int
    ) -> None:
        self._mapping = mapping
        self._patterns = [json.loads(each["Pattern"]) for each in mapping["FilterCriteria"]["Filters"]]
        self._arn = arn
        self._streams = streams
        self._functions = functions
        self._retry_seconds = retry_seconds
        self._read_after = functions.last_finished
        self._open()

    def deliver(self) -> bool:
        latest = self._functions.last_finished
        if latest == self._read_after and time.monotonic() - self._read_at < IDLE_READ_SECONDS:
            return False  # only functions write what is pushed
        records = self._read()
        if not records:
            self._read_after = latest
        wanted = [record for record in records if any(_matches(pattern, record) for pattern in self._patterns)]
        size = self._mapping["BatchSize"]
        for start in range(0, len(wanted), size):
            self._invoke_with_retries(wanted[start : start + size])
        return bool(records)

    def _open(self) -> None:
        shards = self._streams.describe_stream(StreamArn=self._arn)["StreamDescription"]["Shards"]
        opened = [
            self._streams.get_shard_iterator(StreamArn=self._arn, ShardId=shard["ShardId"], ShardIteratorType="LATEST")
            for shard in shards
        ]
        self._iterators = [each["ShardIterator"] for each in opened]
        self._read_at = time.monotonic()

    def _read(self) -> list[dict[str, Any]]:
        try:
            pages = [self._streams.get_records(ShardIterator=each) for each in self._iterators]
        except ClientError:
            self._open()  # the iterators expired while the laptop slept
            raise
        self._read_at = time.monotonic()
        self._iterators = [page["NextShardIterator"] for page in pages if page.get("NextShardIterator")]
        records = [record | {"eventSourceARN": self._arn} for page in pages for record in page["Records"]]
        as_lambda_sends_them: list[dict[str, Any]] = json.loads(json.dumps(records, default=_wire_form))
        return as_lambda_sends_them

    def _invoke_with_retries(self, records: list[dict[str, Any]]) -> None:
        """Lambda sends the batch again from its first failed record, and in the end drops it."""
        for attempt in range(1 + self._mapping["MaximumRetryAttempts"]):
            time.sleep(self._retry_seconds if attempt else 0)
            try:
                failures = self._functions.invoke(self._mapping["FunctionName"], {"Records": records})[
                    "batchItemFailures"
                ]
            except Exception as error:
                function_error(error)
                continue
            if not failures:
                return
            first = min(int(failure["itemIdentifier"]) for failure in failures)
            records = [record for record in records if int(record["dynamodb"]["SequenceNumber"]) >= first]


def _wire_form(value: bytes | datetime) -> str | int:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else int(value.timestamp())


def _matches(pattern: Any, value: Any) -> bool:
    """Lambda's event filter, for exact values and `exists`, which holds for leaves only."""
    if isinstance(pattern, dict):
        fields = value if isinstance(value, dict) else {}
        return all(_matches(part, fields.get(name)) for name, part in pattern.items())
    exists = value is not None and not isinstance(value, dict)
    return any(rule["exists"] == exists if isinstance(rule, dict) else rule == value for rule in pattern)
