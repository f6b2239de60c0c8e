"""What `starbell smoke` checks. Each check makes its own notifications, so one fault does not fail the rest."""

import json
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.message import Message
from typing import Any

from starbell.client import NewNotification, Starbell

CALL_SECONDS = 10
QUEUE_SECONDS = 20
ACTOR = "starbell-smoke-actor"
TITLE = "Starbell smoke test 🔔"


class CheckFailed(Exception):
    pass


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise CheckFailed(f"{what} is {found!r}, not {wanted!r}")


@dataclass(frozen=True)
class Reply:
    headers: Message
    json: Any


@dataclass
class Probe:
    """One inbox, reached by invoke and by HTTP."""

    bell: Starbell
    user: str
    star: str
    type: str
    data: Mapping[str, Any]
    api_url: str = ""
    token: str | None = None

    def __post_init__(self) -> None:
        self.sent: list[NewNotification] = []

    def new_notification(self) -> NewNotification:
        # A target of its own makes it no repeat, whatever the type's rule.
        target = f"starbell-smoke-{uuid.uuid4().hex}"
        data = {**self.data, "actor_id": ACTOR, "target_id": target}
        self.sent.append(
            {
                "user_id": self.user,
                "star_id": self.star,
                "type": self.type,
                "title": TITLE,
                "data": data,
                "idempotency_key": target,
            }
        )
        return self.sent[-1]

    def create(self) -> str:
        created = self.bell.notify(**self.new_notification())
        expect("the outcome of CreateNotification", created["outcome"], "created")
        return str(created["id"])

    def retract(self, notification: NewNotification) -> int:
        return self.bell.retract(self.user, self.star, type=self.type, data=notification["data"] or {})

    def unread(self) -> int:
        return self.unread_in(self.bell.unread_count(self.user, self.star))

    def unread_in(self, counts: Any) -> int:
        return int(counts[f"{self.type}_unread_count"])

    def listed(self) -> dict[str, Any]:
        return {item["id"]: item for item in self.bell.get_page(self.user, self.star, type=self.type)["items"]}

    def http(self, method: str, path: str, status: int = 200, body: object = None, **headers: str) -> Reply:
        sent = {"Authorization": f"Bearer {self.token}", "X-Star-Id": self.star, "Content-Type": "application/json"}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        request = urllib.request.Request(
            f"{self.api_url}/api/v1/notifications{path}",
            None if body is None else json.dumps(body).encode(),
            {name: value for name, value in sent.items() if value},
            method=method,
        )
        try:
            response = urllib.request.urlopen(request, timeout=CALL_SECONDS)
        except urllib.error.HTTPError as refusal:
            response = refusal
        except OSError as error:
            raise CheckFailed(f"{method} {request.full_url} got no answer: {error}") from error
        with response:
            content = response.read().decode(errors="replace")
        if response.status != status:
            raise CheckFailed(f"{method} {request.full_url} answered {response.status}, not {status}: {content[:300]}")
        return Reply(response.headers, json.loads(content) if status == 200 else None)


def create_and_list(probe: Probe) -> None:
    before = probe.unread()
    created = probe.create()
    expect("the outcome of the same request again", probe.bell.notify(**probe.sent[-1])["outcome"], "duplicate")
    expect("the unread count", probe.unread(), before + 1)
    expect("the listed title", probe.listed().get(created, {}).get("title"), TITLE)


def read_and_delete(probe: Probe) -> None:
    bell, inbox = probe.bell, (probe.user, probe.star)
    first, second, _ = probe.create(), probe.create(), probe.create()
    before = probe.unread()
    expect("the count after MarkAsRead", probe.unread_in(bell.mark_read(*inbox, id=first)), before - 1)
    expect("the count after DeleteNotification", probe.unread_in(bell.delete(*inbox, id=second)), before - 2)
    expect("the count after MarkAllAsRead", probe.unread_in(bell.mark_all_read(*inbox, type=probe.type)), 0)


def retract(probe: Probe) -> None:
    before = probe.unread()
    probe.create()
    expect("the number retracted", probe.retract(probe.sent[-1]), 1)
    expect("the unread count", probe.unread(), before)


def ingest(probe: Probe) -> None:
    notification = probe.new_notification()
    probe.bell.notify_many([notification])
    deadline = time.monotonic() + QUEUE_SECONDS
    while not any(item["data"] == notification["data"] for item in probe.listed().values()):
        if time.monotonic() > deadline:
            raise CheckFailed(
                f"a queued notification did not arrive in {QUEUE_SECONDS} s: "
                "see the ingest queue's backlog and the log of IngestNotifications"
            )
        time.sleep(0.25)


def list_broadcasts(probe: Probe) -> None:
    # Only a read: a broadcast is a record that nothing removes.
    probe.bell.broadcasts(probe.star)


def export(probe: Probe) -> None:
    created = probe.create()
    if not any(item.get("id") == created for item in probe.bell.export(probe.user)):
        raise CheckFailed("ExportUser left out a notification")


def refuses_strangers(probe: Probe) -> None:
    probe.http("GET", "/unread-count", 401, Authorization="")


def poll(probe: Probe) -> None:
    probe.create()
    reply = probe.http("GET", "/unread-count")
    expect("the count by HTTP", probe.unread_in(reply.json), probe.unread())
    if missing := [name for name in ("ETag", "X-Poll-Interval") if name not in reply.headers]:
        raise CheckFailed(f"the reply has no {' or '.join(missing)} header")
    probe.http("GET", "/unread-count", 304, If_None_Match=reply.headers["ETag"])


def list_read_and_delete(probe: Probe) -> None:
    first, second = probe.create(), probe.create()
    page = probe.http("GET", f"?type={probe.type}&pageSize=2").json
    expect("the first page", [item["id"] for item in page["items"]], [second, first])
    before = probe.unread()
    expect("the count after a read", probe.unread_in(probe.http("POST", f"/{first}/read").json), before - 1)
    expect("the count after a delete", probe.unread_in(probe.http("DELETE", f"/{second}").json), before - 2)


def read_all_and_clear(probe: Probe) -> None:
    probe.create()
    as_of = probe.bell.get_page(probe.user, probe.star, page_size=1)["as_of"]
    probe.create()
    counts = probe.http("POST", "/read-all", body={"type": probe.type, "as_of": as_of}).json
    expect("the count after a read-all that spares the newest", probe.unread_in(counts), 1)
    probe.http("DELETE", f"?tab=history&type={probe.type}")


def preferences_and_devices(probe: Probe) -> None:
    preferences = probe.http("GET", "/preferences").json
    expect("what PUT stored", probe.http("PUT", "/preferences", body=preferences).json, preferences)
    # Removing a token that nobody has reaches the function without making an SNS endpoint.
    probe.http("DELETE", "/devices", body={"platform": "apns", "token": uuid.uuid4().hex * 2})


Check = Callable[[Probe], None]

BY_INVOKE: dict[str, Check] = {
    "invoke: create once, count and list": create_and_list,
    "invoke: read, delete and read-all": read_and_delete,
    "invoke: retract": retract,
    "invoke: list broadcasts": list_broadcasts,
    "invoke: export": export,
}
WITHOUT_TOKEN: dict[str, Check] = {"HTTP: no token is refused": refuses_strangers}
WITH_TOKEN: dict[str, Check] = {
    "HTTP: the badge, with ETag and 304": poll,
    "HTTP: list, read and delete": list_read_and_delete,
    "HTTP: read-all and clear history": read_all_and_clear,
    "HTTP: preferences and devices": preferences_and_devices,
}
BY_QUEUE: dict[str, Check] = {"queue: a message reaches the inbox": ingest}
