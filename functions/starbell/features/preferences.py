"""What an inbox's owner has muted, and whether they want pushes."""

from typing import NamedTuple

from starbell.core.change import Change
from starbell.core.items import stored
from starbell.core.model import Inbox, Subject
from starbell.core.types import NotificationType
from starbell.core.views import Json
from starbell.operations.extensions import Extensions
from starbell.store import inboxes

KEY = "PREFERENCES"


@stored("preferences")
class Preferences(NamedTuple):
    key: str = KEY
    muted_types: tuple[str, ...] = ()
    muted_actors: tuple[str, ...] = ()
    muted_targets: tuple[str, ...] = ()
    push: bool = True
    rev: str = ""

    def mutes(self, notification_type: NotificationType, subject: Subject) -> bool:
        return notification_type.mutable and (
            subject.type in self.muted_types
            or subject.actor_id in self.muted_actors
            or subject.target_id in self.muted_targets
        )

    def view(self) -> Json:
        return {
            "muted_types": list(self.muted_types),
            "muted_actors": list(self.muted_actors),
            "muted_targets": list(self.muted_targets),
            "push": self.push,
        }


def of(change: Change) -> Preferences:
    return change.get(Preferences, KEY) or Preferences()


def read(inbox: Inbox) -> Preferences:
    return inboxes.transact(inbox, of, steps=(), keys=[KEY])[1]


def replace(inbox: Inbox, preferences: Preferences, extensions: Extensions) -> Preferences:
    # The steps come first, so that broadcasts sent before now are judged by the old preferences.
    inboxes.transact(inbox, lambda change: change.put(preferences), extensions.steps, [KEY])
    return preferences
