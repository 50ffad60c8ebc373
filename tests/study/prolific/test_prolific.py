"""`descant prolific`, against a stand-in. Each participant takes 15 minutes for 1.20, and so is owed 0.30 more."""

import shutil
import subprocess
import sys
import time
from copy import deepcopy

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric import rsa

import descant
from descant import InputError, prolific
from descant.cli import main
from descant.server.prolific import sync_with_prolific
from tests.study.prolific.stand_in import TOKEN, StandIn

URL, PEOPLE = "https://example.org/study/", ["a", "b", "c"]
SUBMISSIONS = [f"s-{name}" for name in PEOPLE]


@pytest.fixture
def api(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setenv("PROLIFIC_URL", stand_in.address)
    monkeypatch.setenv("PROLIFIC_TOKEN", TOKEN)
    monkeypatch.setattr("descant.study.prolific.client.PAUSES", (0, 0))
    yield stand_in
    stand_in.shutdown()
    stand_in.server_close()


@pytest.fixture
def folder(make_study):
    return make_study(title="Feelings", pay={"reward": 1.2, "minutes": 10}, budget={"places": 4})


def publish(folder, **options):
    prolific.create(folder, URL, description="Four <short> terms", **options)
    prolific.publish(folder, confirm=True)


@pytest.fixture
def served(api, folder, run):
    """Published, with three people finished."""
    running = run(folder)
    publish(folder)
    for name in PEOPLE:
        running.visitor(name, f"s-{name}").finish(lambda _: ["joy"])
        api.submit(name)
    return running


def pay(folder, **options):
    return prolific.pay(folder, **{"confirm": True, "no_adjustment": True} | options)


def assert_paid_once(api):
    assert api.rewards == dict.fromkeys(SUBMISSIONS, 1)
    assert api.bonuses == dict.fromkeys(SUBMISSIONS, 30)


def test_the_draft_follows_the_settings_and_the_server_gives_its_code(api, folder, run):
    prolific.create(folder, URL, description="Four <short> terms")
    draft = api.studies["study1"]
    assert (draft["name"], draft["reward"], draft["total_available_places"]) == ("Feelings", 120, 4)
    assert draft["description"] == "Four &lt;short&gt; terms"
    assert draft["external_study_url"].startswith(URL + "?PROLIFIC_PID={{%PROLIFIC_PID%}}&")
    assert run(folder).visitor("a").finish(lambda _: ["joy"]).code == draft["completion_codes"][0]["code"]


def test_a_draft_whose_answer_was_lost_is_found_again(api, folder):
    api.mishaps.append(("POST .*/studies/$", "drop"))
    with pytest.raises(InputError, match="No usable answer"):
        prolific.create(folder, URL, description="One")
    prolific.create(folder, URL, description="Two")
    assert [study["description"] for study in api.studies.values()] == ["Two"]


@pytest.mark.parametrize(
    ("rates", "url", "cause"),
    [
        ({"reward": 1.2, "minutes": 10}, "http://example.org/", "public address"),
        ({"reward": 1.2}, URL, "pay.minutes"),
        ({"reward": 0.5, "minutes": 10}, URL, "give 1.00"),
    ],
)
def test_a_draft_that_could_not_work_is_refused(api, make_study, rates, url, cause):
    with pytest.raises(InputError, match=cause):
        prolific.create(make_study(pay=rates), url, description="Terms")
    assert api.calls == []


def test_publishing_shows_the_sum_and_waits_for_a_yes(api, folder, make_study):
    prolific.create(folder, URL, description="Terms")
    declined = CliRunner().invoke(main, ["prolific", "publish", str(folder)], input="n\n")
    assert "4 at 1.20 is 4.80 GBP" in declined.output
    assert not prolific.publish(folder).facts()["published"]
    assert api.studies["study1"]["status"] == "UNPUBLISHED"
    make_study(pay={"reward": 2, "minutes": 10})
    with pytest.raises(InputError, match="differ from study"):
        prolific.publish(folder, confirm=True)
    prolific.create(folder, URL, description="Terms")
    CliRunner().invoke(main, ["prolific", "publish", str(folder)], input="y\n")
    assert (api.studies["study1"]["status"], api.studies["study1"]["reward"]) == ("ACTIVE", 200)


def test_a_returned_place_reopens_by_itself(api, folder, run, monkeypatch):
    monkeypatch.setattr("descant.server.prolific.SYNC_SECONDS", 0.05)
    running = run(folder)
    publish(folder)
    for name in "abcd":
        running.visitor(name, f"s-{name}").start()
        api.submit(name, "ACTIVE")
    assert running.visitor("e").request().status == 409
    api.submit("b", "RETURNED")
    deadline = time.monotonic() + 30
    while running.visitor("e").request().status != 200:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_an_unknown_id_is_put_to_the_owner(api, served):
    stranger = served.visitor("stranger")
    stranger.start()
    assert prolific.sync(served.folder).facts()["unknown"] == ["stranger"]
    assert stranger.request().questions
    with pytest.raises(InputError, match="not among the ids"):
        prolific.sync(served.folder, leave_out=["a"])
    assert prolific.sync(served.folder, leave_out=["stranger"]).facts()["unknown"] == []
    assert stranger.request().status == 403


def test_a_sync_that_brings_no_news_leaves_lists_to_be_recorded(api, served):
    prolific.sync(served.folder)
    lists, api.calls = descant.pay(served.folder), []
    sync_with_prolific(served.folder)
    lists.record()
    assert descant.pay(served.folder).people["decision"].to_list() == ["paid"] * 3
    assert all("submissions" in call for call in api.calls)  # without a cap, the places need no fetching


def test_places_rise_only_within_the_cap(api, folder, make_study):
    publish(folder)
    make_study(pay={"reward": 1.2, "minutes": 10}, budget={"places": 10})
    assert prolific.sync(folder).facts()["places"] == 4
    assert "3 at 1.20 is 3.60 GBP" in (declined := prolific.sync(folder, cap=7)).summary()
    assert declined.facts()["places"] == 4
    prolific.sync(folder, cap=7, confirm=True)
    assert prolific.sync(folder).facts()["places"] == api.studies["study1"]["total_available_places"] == 7


def test_top_ups_wait_for_the_owner_and_nothing_is_paid_twice(api, served):
    api.submit("absent")
    assert not prolific.pay(served.folder).facts()["sent"]
    assert not api.rewards
    first = pay(served.folder, no_adjustment=False)
    assert "Top-ups of 0.90 GBP are waiting" in first.summary()
    assert (list(first.facts()["review"]), api.bonuses) == (["absent"], {})
    pay(served.folder)
    assert "Nothing is due now" in pay(served.folder).summary()
    assert_paid_once(api)
    lists = descant.pay(served.folder)
    assert lists.approve.is_empty() and lists.top_up.is_empty()
    assert not any("transition" in call for call in api.calls if "submissions" in call)


def test_top_ups_recorded_by_hand_or_made_on_the_site_are_not_sent(api, served):
    api.bonuses["s-a"] = 30
    assert "not recorded here" in pay(served.folder, confirm=False).facts()["review"]["a"]
    descant.pay(served.folder, record=True)
    pay(served.folder)
    assert (api.rewards, api.bonuses) == (dict.fromkeys(SUBMISSIONS, 1), {"s-a": 30})


def test_throttling_and_failed_reads_are_tried_again(api, served):
    api.mishaps += [(call, "throttle") for call in ("GET", "bulk-approve", "bonus-payments/$", "/pay/")]
    api.mishaps += [("GET .*submissions", "fail"), ("bonus-payments/$", "drop")]
    pay(served.folder)
    assert api.mishaps == []
    assert_paid_once(api)


@pytest.mark.parametrize("mishap", ["drop", "late"])
def test_a_bonus_that_was_taken_without_an_answer_is_never_sent_again(api, served, mishap, monkeypatch):
    monkeypatch.setattr("descant.study.prolific.client.TIMEOUT_SECONDS", 1.0)
    api.mishaps, api.shows_bonuses = [("/pay/", mishap)], False
    for _ in range(2):
        with pytest.raises(InputError, match="not known whether Prolific made the bonus payment batch"):
            pay(served.folder)
    api.shows_bonuses = True
    assert "Nothing is due now" in pay(served.folder).summary()
    assert_paid_once(api)


def test_the_owner_can_say_that_a_bonus_in_doubt_was_not_made(api, served):
    api.mishaps.append(("/pay/", "fail"))
    with pytest.raises(InputError, match="batch1"):
        pay(served.folder)
    pay(served.folder, unpaid=["batch1"])
    assert_paid_once(api)


def test_nothing_is_paid_while_the_reward_differs_from_prolifics(api, served, make_study):
    make_study(pay={"reward": 2, "minutes": 10})  # at which nobody would seem to be owed a top-up
    with pytest.raises(InputError, match=r"Set pay.reward to 1.20"):
        pay(served.folder)
    assert not api.rewards


def test_a_sum_read_in_another_unit_is_not_paid(api, served):
    api.cents_per_unit = 10_000
    with pytest.raises(InputError, match="90 cents as 9000"):
        pay(served.folder)
    assert not api.bonuses


@pytest.mark.parametrize("moment", ["before", "after"])
def test_killed_at_any_step_it_pays_exactly_once(api, served, moment, tmp_path):
    descant.prolific.sync(served.folder)
    submissions = deepcopy(api.submissions)
    for n, step in enumerate(["bulk-approve/", "submissions/bonus-payments/", "/pay/"]):
        folder = shutil.copytree(served.folder, tmp_path / f"copy{n}")
        api.submissions, api.batches = deepcopy(submissions), {}
        api.rewards.clear(), api.bonuses.clear()
        command = [sys.executable, "-m", "descant", "prolific", "pay", folder, "--no-adjustment", "--yes"]
        with subprocess.Popen(command) as process:
            setattr(api, moment, lambda call, step=step, process=process: call.endswith(step) and not process.kill())
            assert process.wait() != 0
        setattr(api, moment, lambda call: None)
        if (step, moment) == ("/pay/", "before"):  # recorded, but it never reached Prolific
            with pytest.raises(InputError, match="not known whether"):
                pay(folder)
            pay(folder, unpaid=["batch1"])
        pay(folder)
        assert_paid_once(api)


def test_the_token_is_never_stored_or_shown(api, served, monkeypatch):
    pay(served.folder)
    stored = b"".join(path.read_bytes() for path in served.folder.iterdir())
    assert TOKEN.encode() not in stored and b"192.0.2.7" not in stored
    monkeypatch.setenv("PROLIFIC_TOKEN", "wrong-token")
    with pytest.raises(InputError, match="status 401") as refusal:
        prolific.sync(served.folder)
    assert "wrong-token" not in str(refusal.value)


def test_signed_links_are_verified_at_first_arrival(api, folder, run):
    running = run(folder)
    publish(folder, signed=True)
    visitor = running.visitor("a", "s-a")
    forged = api.token("a", key=rsa.generate_private_key(65537, 2048))
    for token in ("", "nonsense", forged, api.token("b"), api.token("a", age=600), api.token("a", study="other")):
        assert visitor.request(link=f"{visitor.link}&prolific_token={token}").status == 403
    assert visitor.request({"agree": 1, "step": "any"}).status == 403
    verified = visitor.request(link=f"{visitor.link}&prolific_token={api.token('a')}").headers["Location"]
    assert running.visitor("b", "s-b").request(link="/" + verified.replace("PID=a", "PID=b")).status == 403
    plain, visitor.link = visitor.link, "/" + verified
    assert visitor.start().questions
    assert visitor.request(link=plain).questions
