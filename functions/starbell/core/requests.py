"""What services ask for, once it has been validated."""

from typing import NamedTuple

from starbell.core.ids import tag
from starbell.core.model import Inbox, Subject
from starbell.core.types import NotificationType


class Delivery(NamedTuple):
    """How a request reached us. A request that AWS delivers twice has the same `request_id` both times."""

    request_id: str
    accepted_at: int
    from_queue: bool = False
    in_doubt: bool = False  # an earlier attempt may have been committed


class Message(NamedTuple):
    """What a notification says."""

    type: NotificationType
    subject: Subject
    title: str
    content: str | None
    data: str


class Draft(NamedTuple):
    """A notification on its way to an inbox."""

    inbox: Inbox
    message: Message
    idempotency_key: str | None
    occurred_at: int
    delivery: Delivery

    @property
    def serial(self) -> str:
        return tag(*self.inbox, self.delivery.request_id)


class Retraction(NamedTuple):
    inbox: Inbox
    subject: Subject  # without an actor, it is a takedown
    occurred_at: int | None
    delivery: Delivery

    @property
    def prefix(self) -> str:
        return self.subject.slot if self.subject.actor_id else self.subject.topic


class Result(NamedTuple):
    outcome: str
    id: str | None = None
