"""Starbell's Python client. It needs only boto3."""

from starbell.client.connection import FunctionFailed
from starbell.client.operations import Starbell
from starbell.client.queue import Failure, NotAllQueued
from starbell.client.shapes import (
    Broadcast,
    Counts,
    Created,
    Device,
    Id,
    NewNotification,
    Notification,
    Page,
    Preferences,
)
from starbell.errors import InvalidRequest, Misconfigured, NotFound, StarbellError, Unavailable

__all__ = [
    "Broadcast",
    "Counts",
    "Created",
    "Device",
    "Failure",
    "FunctionFailed",
    "Id",
    "InvalidRequest",
    "Misconfigured",
    "NewNotification",
    "NotAllQueued",
    "NotFound",
    "Notification",
    "Page",
    "Preferences",
    "Starbell",
    "StarbellError",
    "Unavailable",
]
