from tests.api.inbox import ok, problem

DEFAULTS = {"muted_types": [], "muted_actors": [], "muted_targets": [], "push": True}


def stored(inbox):
    return ok(inbox.http("GET", "/preferences"))


def test_put_replaces_all_and_gives_ids_as_strings(inbox):
    assert stored(inbox) == DEFAULTS

    saved = inbox.prefer(muted_types=["like"], muted_actors=[7], muted_targets=[2**53 + 1], push=False)
    assert saved == stored(inbox) == inbox.invoke("Preferences")
    assert saved == {"muted_types": ["like"], "muted_actors": ["7"], "muted_targets": [str(2**53 + 1)], "push": False}

    inbox.invoke("Preferences", preferences={"muted_actors": ["8"]})
    assert stored(inbox) == DEFAULTS | {"muted_actors": ["8"]}


def test_a_muted_type_actor_or_target_is_neither_listed_nor_counted(inbox):
    inbox.prefer(muted_types=["follow"], muted_actors=["1"], muted_targets=[2])

    for reply in [inbox.act("follow"), inbox.act("like", actor=1), inbox.act("comment", target="2")]:
        assert reply == {"outcome": "muted", "id": None}
    assert inbox.act("like", actor=2, target=1)["outcome"] == "created"
    assert inbox.badge() == len(inbox.items()) == 1


def test_muting_affects_only_later_notifications_in_its_own_inbox(inbox):
    inbox.act("like", title="before")
    inbox.prefer(muted_types=["like"])

    assert inbox.act("like", title="after")["outcome"] == "muted"
    assert (inbox.titles(), inbox.badge()) == (["before"], 1)
    assert inbox.other(star_id="2").act("like")["outcome"] == "created"

    inbox.prefer()
    assert inbox.act("like", actor=8)["outcome"] == "created"


def test_a_muted_actor_can_still_be_retracted(inbox):
    inbox.act("like")
    inbox.prefer(muted_actors=[7])
    assert inbox.undo("like")["retracted"] == 1


def test_an_immutable_type_cannot_be_muted_by_any_means(inbox):
    assert "system" in problem(inbox.http("PUT", "/preferences", json={"muted_types": ["system"]}), 400)
    inbox.prefer(muted_actors=[7], muted_targets=[100])
    assert inbox.act("system")["outcome"] == "created"


def test_bad_preferences_are_refused_by_name_and_the_old_ones_stay(inbox):
    saved = inbox.prefer(muted_actors=list(range(1000)), muted_targets=list(range(1000)))
    for field, value in [
        ("muted_types", ["poke"]),
        ("muted_types", "like"),
        ("muted_actors", [1.5]),
        ("muted_actors", [True]),
        ("muted_targets", [""]),
        ("muted_actors", list(range(1001))),
        ("muted_targets", list(range(1001))),
        ("push", "no"),
        ("muted_users", []),
    ]:
        assert field in problem(inbox.http("PUT", "/preferences", json={field: value}), 400)
    problem(inbox.http("PUT", "/preferences", json={"muted_actors": [f"{n:😀>128}" for n in range(1000)]}), 400)
    for body in [b"", b"[]", b"null", b"{"]:
        problem(inbox.http("PUT", "/preferences", body=body), 400)
    assert stored(inbox) == saved
