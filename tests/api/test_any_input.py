"""Whatever arrives, the answer is a result or a refusal, never a crash."""

import json
import time

import jwt
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starbell.errors import InvalidRequest, NotFound
from tests.api.inbox import NOON, ingest, problem, record
from tests.api.strategies import any_json, any_text, damaged, seeded

HERE = {"user_id": "42", "star_id": "1"}
LIKE = {"type": "like", "data": {"actor_id": 7, "target_id": 100, "target_type": "asset"}}
WORDS = {"title": "Hello", "content": "Hello", "idempotency_key": None}
VALID = {
    "CreateNotification": HERE | LIKE | WORDS | {"occurred_at": NOON},
    "GetNotifications": HERE
    | {"type": "like", "tab": "today", "unread": True, "page": 1, "page_size": 5, "cursor": None, "tz": "UTC"},
    "GetUnreadCount": HERE,
    "MarkAsRead": HERE | {"id": "x"},
    "MarkAllAsRead": HERE | {"type": "like", "as_of": None},
    "DeleteNotification": HERE | {"id": "x"},
    "ClearHistory": HERE | {"type": "like", "tz": "UTC"},
    "RetractNotification": HERE | LIKE | {"all_actors": False, "occurred_at": NOON},
    "Preferences": HERE | {"preferences": {"muted_types": [], "muted_actors": [], "muted_targets": [], "push": True}},
    "Devices": {"user_id": "42", "platform": "fcm", "token": "phone", "remove": False},
    "CreateBroadcast": {"star_id": "1", "all_stars": None, "expires_at": NOON + 1} | LIKE | WORDS,
    "ListBroadcasts": {"star_id": "1", "all_stars": None},
    "WithdrawBroadcast": {"id": "x"},
    "ExportUser": {"user_id": "42", "cursor": None},
    "EraseUser": {"user_id": "42"},
}
AWKWARD = [None, True, 0, -1, 1.5, 10**30, float("nan"), "", " ", "\x00", "\ud800", "x" * 5000, [], [[]], [{}], {}]


def with_one_value(payload, value):
    """Every payload that differs from this one in one place, at any depth."""
    yield value
    if isinstance(payload, dict):
        yield payload | {"\ud800" if value is None else str(value): 1}
        for name, inner in payload.items():
            yield from (payload | {name: changed} for changed in with_one_value(inner, value))
    if isinstance(payload, list):
        yield [value]


def answer_or_refuse(inbox, function, payload):
    try:
        inbox.stack.invoke(function, payload)
    except (InvalidRequest, NotFound) as refusal:
        assert 0 < len(str(refusal).encode()) < 1000


@pytest.mark.parametrize("function", VALID)
def test_an_awkward_value_in_any_field_is_answered_or_refused(large, function):
    for value in AWKWARD:
        for payload in with_one_value(VALID[function], value):
            answer_or_refuse(large, function, payload)
    large.badge()


@seeded(400)
@given(function=st.sampled_from(list(VALID)), value=any_json, data=st.data())
def test_any_invoke_payload_is_answered_or_refused(large, function, value, data):
    answer_or_refuse(large, function, data.draw(st.sampled_from(list(with_one_value(VALID[function], value)))))


def test_no_message_fails_its_batch(large):
    envelope = {"request_id": "r", "sent_at": NOON, "in_doubt": False, "request": VALID["CreateNotification"]}
    for value in AWKWARD:
        bodies = [*with_one_value(envelope, value), *with_one_value({"retract": VALID["RetractNotification"]}, value)]
        good = record(large.payload())
        assert good["messageId"] not in ingest(large.stack, *map(record, bodies), good)
    assert len(large.items(type="system")) == len(AWKWARD)


@seeded(100)
@given(title=any_text, data=st.dictionaries(any_text, any_json, max_size=3))
def test_whatever_is_accepted_comes_back_unchanged(large, title, data):
    try:
        large.create(title=title, data=data)
    except InvalidRequest:
        return
    item = large.page(page_size=1)["items"][0]
    assert json.dumps([item["title"], item["data"]]) == json.dumps([title, data])


@seeded(150)
@given(data=st.data())
def test_a_damaged_cursor_or_as_of_is_400(large, data):
    if not large.counts()["version"]:
        large.fill(2)
    page = large.page(page_size=1)
    cursor, as_of = (data.draw(damaged(page[name]).filter(page[name].__ne__)) for name in ["next_cursor", "as_of"])

    assert "cursor" in problem(large.http("GET", query={"cursor": cursor}), 400)
    assert "as_of" in problem(large.http("POST", "/read-all", query={"as_of": as_of}), 400)


@seeded(150)
@given(data=st.data())
def test_a_token_with_a_damaged_header_or_payload_is_401(large, data):
    signed, _, signature = large.stack.token(exp=2**32).rpartition(".")
    changed = data.draw(damaged(signed).filter(signed.__ne__))
    problem(large.http("GET", "/unread-count", token=f"{changed}.{signature}"), 401)


@seeded(200)
@given(claim=st.sampled_from(["user_id", "star_id", "exp", "nbf", "iat", "aud", "iss", "sub"]), value=any_json)
def test_any_signed_claim_is_accepted_or_refused(large, claim, value):
    claims = HERE | {"exp": int(time.time()) + 3600, claim: value}
    token = jwt.api_jws.encode(json.dumps(claims).encode(), large.stack.secret)
    assert large.http("GET", "/unread-count", token=token).status_code in (200, 400, 401, 403)


@seeded(100)
@given(name=st.sampled_from(["alg", "kid", "crit", "b64", "typ"]), value=any_json)
def test_any_token_header_without_a_signature_is_401(large, name, value):
    header = jwt.utils.base64url_encode(json.dumps({"alg": "HS256", name: value}).encode()).decode()
    token = f"{header}.{large.stack.token().split('.')[1]}.AAAA"
    problem(large.http("GET", "/unread-count", token=token), 401)
