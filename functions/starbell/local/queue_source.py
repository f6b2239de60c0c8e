"""An event source mapping from an SQS queue. SQS itself moves a message that keeps failing to the dead letters."""

import base64
from collections.abc import Callable
from typing import Any

from starbell.local.functions import Functions, function_error

SQS_BATCH = 10


class QueueSource:
    def __init__(self, mapping: dict[str, Any], url: str, sqs: Any, functions: Functions, retry_seconds: int) -> None:
        self._mapping = mapping
        self._url = url
        self._sqs = sqs
        self._functions = functions
        self._retry_seconds = retry_seconds

    def deliver(self) -> bool:
        messages = self._receive()
        if not messages:
            return False
        failed = self._failed_ids(messages)
        self._in_batches(self._sqs.delete_message_batch, [each for each in messages if each["MessageId"] not in failed])
        # AWS would wait out the visibility timeout, which is minutes.
        self._in_batches(
            self._sqs.change_message_visibility_batch,
            [each for each in messages if each["MessageId"] in failed],
            VisibilityTimeout=self._retry_seconds,
        )
        return True

    def _receive(self) -> list[dict[str, Any]]:
        messages: list[dict[str, Any]] = []
        while room := min(SQS_BATCH, self._mapping["BatchSize"] - len(messages)):
            received = self._sqs.receive_message(
                QueueUrl=self._url,
                MaxNumberOfMessages=room,
                MessageSystemAttributeNames=["All"],
                MessageAttributeNames=["All"],
            )
            messages += received.get("Messages", [])
            if len(received.get("Messages", [])) < room:
                break
        return messages

    def _failed_ids(self, messages: list[dict[str, Any]]) -> set[str]:
        event = {"Records": [self._record(message) for message in messages]}
        try:
            result = self._functions.invoke(self._mapping["FunctionName"], event)
        except Exception as error:
            function_error(error)
            return {message["MessageId"] for message in messages}
        return {failure["itemIdentifier"] for failure in result["batchItemFailures"]}

    def _record(self, message: dict[str, Any]) -> dict[str, Any]:
        arn = self._mapping["EventSourceArn"]
        return {
            "messageId": message["MessageId"],
            "receiptHandle": message["ReceiptHandle"],
            "body": message["Body"],
            "attributes": message["Attributes"],
            "messageAttributes": {
                name: _attribute(value) for name, value in message.get("MessageAttributes", {}).items()
            },
            "md5OfBody": message["MD5OfBody"],
            "eventSource": "aws:sqs",
            "eventSourceARN": arn,
            "awsRegion": arn.split(":")[3],
        }

    def _in_batches(self, call: Callable[..., object], messages: list[dict[str, Any]], **fields: int) -> None:
        entries = [{"Id": each["MessageId"], "ReceiptHandle": each["ReceiptHandle"], **fields} for each in messages]
        for start in range(0, len(entries), SQS_BATCH):
            call(QueueUrl=self._url, Entries=entries[start : start + SQS_BATCH])


def _attribute(value: dict[str, Any]) -> dict[str, Any]:
    if "BinaryValue" in value:
        return {"dataType": value["DataType"], "binaryValue": base64.b64encode(value["BinaryValue"]).decode()}
    return {"dataType": value["DataType"], "stringValue": value["StringValue"]}
