import json

import jsonschema
import pytest

from tests.api import push_formats
from tests.api.faults import failing, hooked
from tests.api.inbox import COOLDOWN, EVERY_REPEAT, NOON, ok, problem

IPHONE = "ab" * 32


@pytest.fixture
def inbox(open_inbox):
    return open_inbox(push=True)


@pytest.fixture
def published(inbox):
    """The parameters of each call to SNS's Publish."""
    calls = []
    with hooked(
        inbox.stack.client("sns"), "before-parameter-build.*.Publish", lambda params, **_: calls.append(params)
    ):
        yield calls


def pushed(inbox):
    """The tokens that were pushed to since the last look."""
    inbox.stack.drain()
    tokens = sorted(push.token for push in inbox.stack.pushes)
    inbox.stack.pushes.clear()
    return tokens


def payloads(published):
    """Apple's and Google's, each checked against its format and size."""
    messages = [json.loads(call["Message"]) for call in published[-2:]]
    (apple,), (google,) = ([message[key] for message in messages if key in message] for key in ["APNS", "GCM"])
    for text, schema in [(apple, push_formats.APNS), (google, push_formats.FCM)]:
        jsonschema.validate(json.loads(text), schema)
        assert len(text.encode()) <= 4096
    return json.loads(apple), json.loads(google)["fcmV1Message"]["message"]


def devices(inbox):
    return [device["token"] for device in inbox.stack.invoke("Devices", {"user_id": inbox.address["user_id"]})["items"]]


def disable(inbox, endpoint):
    inbox.stack.client("sns").set_endpoint_attributes(EndpointArn=endpoint, Attributes={"Enabled": "false"})


def stream_event(inbox):
    """What the stream would deliver, or deliver again, for each row in the table."""
    images = [item for item in inbox.stack.scan() if "push" in item]
    return {"Records": [{"dynamodb": {"NewImage": image, "SequenceNumber": str(n)}} for n, image in enumerate(images)]}


def test_a_created_notification_is_pushed_with_title_text_link_and_badge(inbox, published):
    inbox.create()
    inbox.stack.drain()
    inbox.register(IPHONE, "apns")
    inbox.register("android")
    id = inbox.act("like", title="张三赞了你", content='A "quote"')["id"]

    assert pushed(inbox) == [IPHONE, "android"]
    apple, google = payloads(published)
    assert apple["aps"]["alert"] == google["notification"] == {"title": "张三赞了你", "body": 'A "quote"'}
    assert apple["aps"]["badge"] == google["android"]["notification"]["notification_count"] == 2
    for custom in [apple, google["data"]]:
        assert (custom["id"], custom["star_id"], custom["link"]) == (id, "1", "/pages/asset/detail?id=100")


@pytest.mark.parametrize("character", ["😀", "\x01"])  # 4 bytes in UTF-8, and 6 in JSON
@pytest.mark.parametrize("link", ["/" + "x" * 2000, "/" + "x" * 9000], ids=["long link", "link that cannot fit"])
def test_text_is_cut_at_a_character_to_fit_4_kb(inbox, published, character, link):
    inbox.register(IPHONE, "apns")
    inbox.register("android")
    inbox.create(title=character * 200, content=character * 500, data={"action_url": link})
    inbox.stack.drain()

    apple, google = payloads(published)
    for alert, custom in [(apple["aps"]["alert"], apple), (google["notification"], google["data"])]:
        assert alert["title"] == character * 200
        assert set(alert["body"].removesuffix("…")) == {character}
        assert custom.get("link") == (link if len(link) < 4096 else None)


def test_only_what_is_created_is_pushed(open_inbox):
    inbox = open_inbox(push=True, types=EVERY_REPEAT)
    inbox.register("phone")
    id = inbox.act("cooldown")["id"]
    inbox.act("group")
    assert pushed(inbox) == ["phone"] * 2

    inbox.prefer(muted_types=["keep"])
    inbox.act("keep")
    inbox.act("cooldown")
    inbox.act("group", actor=8)
    inbox.undo("cooldown")
    inbox.act("cooldown")
    inbox.read(id)
    inbox.act("cooldown")
    inbox.stack.invoke("CreateBroadcast", {"star_id": "1", "type": "system", "title": "News"})
    assert (inbox.badge(), pushed(inbox)) == (2, [])

    inbox.at(NOON + COOLDOWN).act("cooldown")  # created anew, which also moves the earlier row
    assert pushed(inbox) == ["phone"]


def test_push_false_silences_one_inbox_and_a_device_serves_every_star(inbox):
    inbox.register("phone")
    inbox.prefer(push=False)
    inbox.create()
    assert (pushed(inbox), inbox.badge()) == ([], 1)
    inbox.other(star_id="2").create()
    assert pushed(inbox) == ["phone"]


def test_a_redelivered_stream_record_is_not_sent_twice(inbox):
    inbox.register("phone")
    inbox.create()
    assert pushed(inbox) == ["phone"]

    event = stream_event(inbox)
    assert len(event["Records"]) == 1
    assert inbox.stack.invoke("PushNotifications", event) == {"batchItemFailures": []}
    assert pushed(inbox) == []


def test_a_push_that_had_to_be_repeated_collapses_on_the_phone(inbox, published, no_pauses):
    inbox.register(IPHONE, "apns")
    inbox.register("android")
    inbox.create()
    inbox.stack.drain()
    inbox.create()
    with failing(inbox.stack.client("dynamodb"), operation="TransactWriteItems"):  # it cannot note what it sent
        assert inbox.stack.invoke("PushNotifications", stream_event(inbox))["batchItemFailures"]
    inbox.stack.drain()

    apple = [call["MessageAttributes"].get("AWS.SNS.MOBILE.APNS.COLLAPSE_ID") for call in published]
    google = [push.payload["fcmV1Message"]["message"] for push in inbox.stack.pushes if push.token == "android"]
    for first, second, repeated in [
        [attribute["StringValue"] for attribute in apple if attribute],
        [message["android"]["notification"]["tag"] for message in google],
    ]:
        assert first != second == repeated
        assert len(second.encode()) <= 64


def test_a_token_belongs_to_whoever_registered_it_last(inbox):
    heir = inbox.other(user_id="43")
    inbox.register(IPHONE, "apns")
    inbox.create()
    assert pushed(inbox) == [IPHONE]

    heir.register(IPHONE.upper(), "apns")
    ok(inbox.http("DELETE", "/devices", json={"platform": "apns", "token": IPHONE}))
    inbox.create()
    assert pushed(inbox) == []
    heir.create()
    assert pushed(inbox) == [IPHONE]


def test_a_removed_device_gets_nothing(inbox):
    for _ in range(2):
        inbox.register("phone")
    assert devices(inbox) == ["phone"]
    for _ in range(2):
        ok(inbox.http("DELETE", "/devices", json={"platform": "fcm", "token": "phone"}))
    inbox.create()
    assert (pushed(inbox), devices(inbox)) == ([], [])


def test_a_disabled_endpoint_is_removed_and_registering_again_enables_one(inbox, published):
    inbox.register("phone")
    inbox.create()
    pushed(inbox)

    disable(inbox, published[-1]["TargetArn"])
    inbox.at(NOON + 1).register("phone")
    inbox.create()
    assert pushed(inbox) == ["phone"]

    disable(inbox, published[-1]["TargetArn"])
    inbox.create()
    assert (pushed(inbox), devices(inbox)) == ([], [])


def test_a_failing_push_loses_no_notification_and_blocks_no_other_user(inbox):
    other = inbox.other(user_id="43")
    inbox.register(IPHONE, "apns")
    other.register("android")
    inbox.create()
    other.create()

    with failing(inbox.stack.client("sns"), operation="Publish", when=lambda params: "APNS" in params["TargetArn"]):
        assert len(inbox.stack.invoke("PushNotifications", stream_event(inbox))["batchItemFailures"]) == 1
    assert [push.token for push in inbox.stack.pushes] == ["android"]

    assert (pushed(inbox), inbox.badge()) == ([IPHONE, "android"], 1)


def test_devices_can_be_registered_before_push_is_switched_on(open_inbox):
    inbox = open_inbox()
    inbox.register("phone")
    inbox.stack.redeploy({"FcmApplicationArn": "arn:aws:sns:us-east-1:123456789012:app/GCM/starbell"})
    inbox.create()
    assert pushed(inbox) == ["phone"]


def test_the_21st_device_replaces_the_oldest(large):
    for n in range(21):
        large.at(NOON + n).register(str(n))
    assert sorted(map(int, devices(large))) == list(range(1, 21))


def test_a_bad_device_is_refused_by_name(inbox):
    for field, value in [("platform", "sms"), ("platform", None), ("token", ""), ("token", 5), ("token", "x" * 5000)]:
        device = {"platform": "fcm", "token": "phone", field: value}
        assert field in problem(inbox.http("PUT", "/devices", json=device), 400)
    assert inbox.stack.scan() == []


def test_registering_needs_a_token_for_some_star_but_names_none(inbox):
    device = {"platform": "fcm", "token": "phone"}
    problem(inbox.http("PUT", "/devices", star_id=None, json=device), 403)
    ok(inbox.http("PUT", "/devices", star_id=[1, 2], json=device))
