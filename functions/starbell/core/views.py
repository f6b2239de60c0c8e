"""Counts and notifications as callers see them."""

import json
from collections.abc import Iterable
from typing import Any

from starbell.core import links
from starbell.core.model import Head, Inbox, Row

Json = dict[str, Any]


def counts(head: Head, type_names: Iterable[str]) -> Json:
    unread = {f"{name}_unread_count": max(head.lane(name).unread, 0) for name in type_names}
    return {
        **unread,
        "total_unread_count": sum(unread.values()),
        "version": head.version,
        "updated_at": head.updated_at,
    }


def notification(inbox: Inbox, row: Row, link_template: str | None, read_at: int | None) -> Json:
    data = json.loads(row.data)
    link = links.fill(link_template, data)
    view = {
        "id": row.id,
        "user_id": inbox.user_id,
        "star_id": inbox.star_id,
        "type": row.type,
        "title": row.title,
        "content": row.content,
        "data": data,
        # Checked at creation too, but the template may have changed since.
        "link": None if link is None or links.runs_code(link) else link,
        "is_read": read_at is not None,
        "created_at": row.created_at,
        "read_at": read_at,
    }
    if row.actor_count is not None:
        view |= {"actor_count": row.actor_count, "actors": [data, *map(json.loads, row.earlier_actors)]}
    return view
