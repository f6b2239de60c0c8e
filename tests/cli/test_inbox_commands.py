"""inbox, retract, broadcast, preferences and devices."""

import time
from datetime import UTC, datetime

from tests.cli.conftest import run_process


def test_inbox_shows_counts_and_a_line_for_each_notification(starbell, server, user):
    read = server.create("system", "Welcome", user_id=user)["id"]
    server.invoke("MarkAsRead", {"user_id": user, "star_id": 1, "id": read})
    server.create("like", "张三赞了你", user_id=user, data={"actor_id": 7, "target_id": 9})
    before = server.counts(user)

    counts, _, _, *rows = starbell("inbox", "--user", user, "--star", 1, "--tz", "asia/shanghai").out.splitlines()

    assert counts == "1 unread: like 1"
    assert [row.split()[2:] for row in rows] == [
        ["like", "unread", "张三赞了你"],
        ["system", "read", "Welcome"],
    ]
    created = datetime.fromtimestamp(server.items(user)[0]["created_at"] // 1000, UTC)
    assert datetime.fromisoformat(" ".join(rows[0].split()[:2])) == created
    assert rows[0].split()[1].endswith("+0800")
    assert server.counts(user) == before


def test_a_title_that_the_locale_cannot_show_is_escaped(server, user, monkeypatch):
    server.create(title="张", user_id=user)
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert run_process("inbox", "--user", user, "--star", 1, at=server).out.endswith("\\u5f20\n")


def test_inbox_as_json_has_the_services_own_items_and_says_if_there_are_more(starbell, server, user):
    for number in range(3):
        server.create(title=str(number), user_id=user)
    inbox = ["inbox", "--user", user, "--star", 1, "--json"]
    everything = {"counts": server.counts(user), "items": server.items(user), "has_more": False}
    assert starbell(*inbox, "--all").json == starbell(*inbox, "--limit", 3).json == everything
    assert starbell(*inbox, "--limit", 2).json == everything | {"items": everything["items"][:2], "has_more": True}
    assert starbell(*inbox, "--type", "LIKE").json["items"] == []


def test_a_title_cannot_drive_the_terminal_or_act_as_markup(starbell, server, user):
    title = "[bold]a[/bold] :bell: \x1b[2J\x9b\n"
    server.create(title=title + ".", user_id=user)
    inbox = ["inbox", "--user", user, "--star", 1]
    assert "[bold]a[/bold] :bell: \\u001b[2J\\u009b\\u000a." in starbell(*inbox).out
    as_json = starbell(*inbox, "--json")
    assert as_json.out.rstrip().isprintable()
    assert as_json.json["items"][0]["title"] == title + "."


def test_retract_takes_one_actor_unless_all_are_asked_for(starbell, server, user):
    for actor in range(3):
        server.create("like", user_id=user, data={"actor_id": actor, "target_id": 9})
    retract = ["retract", "--user", user, "--star", 1, "--type", "like", "--target", 9]
    assert starbell(*retract).status == 1
    assert starbell(*retract, "--actor", 0).out == "Retracted 1 notification.\n"
    assert starbell(*retract, "--all-actors", "--json").json == {"retracted": 2}
    assert server.items(user) == []


def test_a_broadcast_is_sent_listed_and_withdrawn(starbell, star):
    expires = int(time.time()) + 3600
    notice = ["--type", "system", "--title", "Concert", "--expires-at", datetime.fromtimestamp(expires, UTC)]
    sent = starbell("broadcast", "send", "--star", star, *notice).out.strip()
    [item] = starbell("broadcast", "list", "--star", star, "--json").json["items"]
    assert (item["id"], item["state"], item["expires_at"]) == (sent, "active", expires * 1000)

    assert starbell("broadcast", "withdraw", sent).status == 0
    _, row = starbell("broadcast", "list", "--star", star).out.splitlines()
    assert (row.split()[:2], row.split()[-1]) == ([sent, "withdrawn"], "Concert")


def test_a_broadcast_never_goes_to_all_stars_by_omission(starbell):
    assert starbell("broadcast", "send", "--type", "system", "--title", "Oops").status == 1
    assert starbell("broadcast", "list", "--all-stars").out == "No broadcasts.\n"


def test_preferences_change_what_is_named_and_keep_the_rest(starbell, server, user):
    inbox = {"user_id": user, "star_id": 1}
    server.invoke("Preferences", inbox | {"preferences": {"muted_actors": [7, 8], "push": False}})
    preferences = ["preferences", "--user", user, "--star", 1]

    changed = starbell(*preferences, "--mute-type", "Like", "follow", "--unmute-actor", 7, "--json").json
    assert changed == server.invoke("Preferences", inbox)
    assert (set(changed["muted_types"]), changed["muted_actors"], changed["push"]) == ({"like", "follow"}, ["8"], False)

    assert "system" in starbell(*preferences, "--mute-type", "system").err
    reset = starbell(*preferences, "--reset").out.split()
    assert reset[2:] == ["muted_types", "none", "muted_actors", "none", "muted_targets", "none", "push", "on"]


def test_devices_are_registered_listed_and_removed(starbell, user):
    device = ["--user", user, "--platform", "FCM", "--token", f"token-{user}"]
    starbell("devices", "register", *device)
    assert starbell("devices", "--user", user).out.split()[-2:] == ["fcm", f"token-{user}"]
    assert starbell("devices", "remove", *device).out == "No devices.\n"
