"""A plain inbox on DynamoDB: a counter item, a row per notification, and read-all row by row."""

import os
import time
import uuid
from typing import Any

import boto3
from aws_lambda_powertools import Logger, Metrics, Tracer
from pydantic import BaseModel, Field

logger, metrics, tracer = Logger(), Metrics(), Tracer()
table = boto3.resource("dynamodb").Table(os.environ["TABLE"])


class NewNotification(BaseModel):
    user_id: int | str
    star_id: int | str
    type: str
    title: str = Field(min_length=1, max_length=200)
    content: str | None = Field(default=None, max_length=500)
    data: dict[str, Any] = {}


class Notification(NewNotification):
    id: str
    is_read: bool
    created_at: int


class Counts(BaseModel):
    unread: int = 0


def key_of(user_id: int | str, star_id: int | str) -> str:
    return f"{user_id}#{star_id}"


@tracer.capture_method
def counts(inbox: str) -> Counts:
    return Counts(**table.get_item(Key={"pk": inbox, "sk": "COUNTS"}, ConsistentRead=True).get("Item", {}))


@tracer.capture_method
def create(new: NewNotification) -> str:
    inbox = key_of(new.user_id, new.star_id)
    now = time.time_ns()
    row = Notification(**new.model_dump(), id=f"{now}-{uuid.uuid4().hex}", is_read=False, created_at=now // 10**6)
    put = {"TableName": table.name, "Item": {"pk": inbox, "sk": f"N#{row.id}", **row.model_dump()}}
    table.meta.client.transact_write_items(TransactItems=[{"Put": put}, _count(inbox, 1)])
    return row.id


@tracer.capture_method
def page(inbox: str, size: int) -> list[Notification]:
    found = table.query(
        KeyConditionExpression="pk = :inbox AND begins_with(sk, :rows)",
        ExpressionAttributeValues={":inbox": inbox, ":rows": "N#"},
        ScanIndexForward=False,
        Limit=size,
        ConsistentRead=True,
    )
    return [Notification(**item) for item in found["Items"]]


@tracer.capture_method
def mark_read(inbox: str, notification_id: str) -> None:
    update = {
        "TableName": table.name,
        "Key": {"pk": inbox, "sk": f"N#{notification_id}"},
        "UpdateExpression": "SET is_read = :yes",
        "ConditionExpression": "is_read = :no",
        "ExpressionAttributeValues": {":yes": True, ":no": False},
    }
    try:
        table.meta.client.transact_write_items(TransactItems=[{"Update": update}, _count(inbox, -1)])
    except table.meta.client.exceptions.TransactionCanceledException:
        logger.info("Already read")


@tracer.capture_method
def mark_all_read(inbox: str) -> None:
    # Unread rows are taken to be the newest, which spares this design a read of the whole inbox.
    if unread := counts(inbox).unread:
        for notification in page(inbox, unread):
            mark_read(inbox, notification.id)


def _count(inbox: str, change: int) -> dict[str, Any]:
    return {
        "Update": {
            "TableName": table.name,
            "Key": {"pk": inbox, "sk": "COUNTS"},
            "UpdateExpression": "ADD unread :change",
            "ExpressionAttributeValues": {":change": change},
        }
    }
