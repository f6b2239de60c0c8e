"""django-notifications-community on PostgreSQL, in a process of its own: a job per line in, its time out.

Its own functions are called directly, with the user already known: no middleware, session or routing is timed.
"""

import json
import os
import sys
import time
from importlib.metadata import version

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.http import JsonResponse
from django.test import RequestFactory

DATABASE = {"NAME": "postgres", "USER": "bench", "HOST": "127.0.0.1", "PORT": os.environ["PGPORT"]}
settings.configure(
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "notifications"],
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", **DATABASE}},
    DJANGO_NOTIFICATIONS_CONFIG={"USE_JSONFIELD": True},
    USE_TZ=True,
)
django.setup()

# Models can only be imported once Django is set up.
from django.contrib.auth.models import User  # noqa: E402
from notifications.helpers import get_notification_list  # noqa: E402
from notifications.models import Notification  # noqa: E402
from notifications.signals import notify  # noqa: E402
from notifications.views import live_unread_notification_count  # noqa: E402


class Inbox:
    def __init__(self, size, payload):
        self.size = size
        self.fields = {"verb": payload["title"], "description": payload["content"], "data": payload["data"]}
        self.actor = User.objects.create(username=f"actor {size}")
        self.request = RequestFactory().get("/", {"max": 20})
        self.request.user = self.user = User.objects.create(username=f"owner {size}")
        rows = (Notification(recipient=self.user, actor=self.actor, **self.fields) for _ in range(size))
        Notification.objects.bulk_create(rows, batch_size=2_000)

    def count(self):
        assert json.loads(live_unread_notification_count(self.request).content)["unread_count"] >= self.size

    def list(self):
        items = get_notification_list(self.request)
        assert len(items) == 20
        JsonResponse({"items": items})

    def create(self):
        notify.send(self.actor, recipient=self.user, **self.fields)

    def read_all(self):
        assert self.user.notifications.mark_all_as_read() >= self.size


def tidy():
    """Everything unread, in a table without bloat, with fresh statistics for index-only scans: its best case."""
    Notification.objects.mark_all_as_unread()
    with connection.cursor() as cursor:
        for statement in ("VACUUM FULL notifications_notification", "VACUUM ANALYZE", "CHECKPOINT"):
            cursor.execute(statement)


def timed(operation):
    in_engine = []

    def stopwatch(execute, *arguments):
        started = time.perf_counter()
        result = execute(*arguments)
        in_engine.append(time.perf_counter() - started)
        return result

    with connection.execute_wrapper(stopwatch):
        started = time.perf_counter()
        operation()
        return {"ms": (time.perf_counter() - started) * 1000, "engine_ms": sum(in_engine) * 1000}


def main():
    call_command("migrate", verbosity=0)
    inbox = None
    for line in sys.stdin:
        match json.loads(line):
            case {"fill": size, "payload": payload}:
                inbox = Inbox(size, payload)
                reply = {name: version(name) for name in ("django-notifications-community", "Django")}
                reply["PostgreSQL"] = connection.pg_version // 10_000
            case {"tidy": True}:
                reply = tidy()
            case {"operation": name}:
                reply = timed(getattr(inbox, name))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
