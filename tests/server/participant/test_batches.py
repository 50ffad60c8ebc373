"""Several batches in one study, and allow and block lists."""

import polars as pl
import pytest

import descant
from descant.core.errors import InputError
from descant.study.reading import read_study
from tests.study.payments.exports import row, save


def joy(text):
    return ["joy"]


def take(running, name, submission, minutes):
    started, person = running.now(), running.visitor(name, submission)
    person.start()
    running.ahead += 60 * minutes
    assert person.finish(joy).code
    running.ahead += 1
    return row(name, "AWAITING REVIEW", started, running.now() - 1) | {"Submission id": submission}


@pytest.fixture
def batch(make_study, run):
    def serve(name, length, reward, per_person=2, ahead=0):
        budget = {"batch": name, "questions_per_person": length}
        running = run(make_study(7, budget=budget, pay={"reward": reward}, panel={"batches_per_person": per_person}))
        running.ahead = ahead
        return running

    return serve


def test_someone_takes_a_longer_second_batch_and_each_is_paid_at_its_own_rate(batch, tmp_path):
    pilot = batch("pilot", 2, 0.4)
    first = [take(pilot, name, f"{name}-1", 5) for name in ("ann", "bob")]
    with pytest.raises(InputError, match="new batch"):
        batch("pilot", 5, 1)
    main = batch("main", 5, 1, ahead=3600)
    second = [take(main, name, f"{name}-2", 13) for name in ("ann", "cy")]
    answers = read_study(main.folder).answers.filter(annotator="ann")
    assert answers["item"].n_unique() == 7 and answers["order"].to_list() == [*range(1, 8)]
    assert main.visitor("ann", "ann-1").request().code
    assert "2.80 of 18.80 GBP" in main.owner().request().html.replace("</b>", "")

    out = descant.pay(main.folder, save(tmp_path / "main.csv", second), record=True).write(tmp_path / "main")
    assert (out / "top-up.csv").read_text().split() == ["ann-2,0.30", "cy-2,0.30"]
    first[0]["Status"] = "RETURNED"
    out = descant.pay(main.folder, save(tmp_path / "pilot.csv", first), record=True).write(tmp_path / "pilot")
    assert (out / "top-up.csv").read_text().split() == ["bob-1,0.10"]
    assert read_study(main.folder).set_aside == {"returned": 2}
    first[0]["Age"] = "CONSENT_REVOKED"
    descant.pay(main.folder, save(tmp_path / "pilot.csv", first))
    assert read_study(main.folder).set_aside == {"consent withdrawn": 7}


def test_someone_still_in_training_when_a_batch_begins_gets_the_length_that_they_are_paid_for(batch):
    ann = batch("pilot", 2, 0.4).visitor("ann", "ann-1")
    ann.send({"step": ann.request().step, "agree": 1})
    main = batch("main", 6, 1.2)
    ann = main.visitor("ann", "ann-1")
    ann.send({"step": ann.request().step})
    assert ann.finish(joy).code and main.visitor("bob").finish(joy).code
    assert read_study(main.folder).answers["annotator"].to_list() == ["ann"] * 2 + ["bob"] * 6


@pytest.mark.parametrize(("length", "per_person"), [(5, 1), (6, 2)])
def test_someone_is_turned_away_past_their_batches_or_without_enough_new_items(batch, length, per_person):
    take(batch("pilot", 2, 1), "ann", "ann-1", 5)
    page = batch("main", length, 1, per_person).visitor("ann", "ann-2").start()
    assert page.status == 403 and "taken part already" in page.html


def test_declining_a_second_batch_leaves_the_first(batch):
    take(batch("pilot", 2, 1), "ann", "ann-1", 5)
    ann = (main := batch("main", 5, 1)).visitor("ann", "ann-2")
    step = ann.request().step
    ann.send({"step": step, "agree": 1})
    assert "Nothing has been recorded" in ann.send({"step": step, "decline": 1}).html
    assert len(read_study(main.folder).answers) == 2


def admitted(running, *names):
    return [name for name in names if running.visitor(name).request().status == 200]


def test_lists_come_from_verdicts_or_bare_ids_and_can_be_undone(study, cli, tmp_path):
    running, everyone = study(), ("ann", "bob", "cy", "di")
    (tmp_path / "annotators.csv").write_text("Annotator,Verdict\nann,kept\n bob ,Dropped\ncy,unchecked\n")
    (tmp_path / "ids.txt").write_text("ann\n\ndi\n")
    cli("admit", running.folder, "--block", "annotators.csv")
    assert admitted(running, *everyone) == ["ann", "cy", "di"]
    cli("admit", running.folder, "--allow", "annotators.csv")
    assert admitted(running, *everyone) == ["ann"]
    descant.forget(running.folder, "ann")
    assert admitted(running, *everyone) == []
    cli("admit", running.folder, "--clear", "allow", "--block", "ids.txt", "--remove", "bob")
    assert admitted(running, *everyone) == ["bob", "cy"]


def test_an_earlier_studys_folder_gives_its_verdicts_and_nobody_is_stopped_halfway(study):
    keys = {"item": ["k1", "k2", "k3"], "labels": ["joy", "fear", "anger"], "text": ["joy", "fear", "anger"]}
    running = study(10, keys, budget={"questions_per_person": 20})
    running.visitor("good").finish(
        lambda text: setattr(running, "ahead", running.ahead + 5) or [text if text in keys["text"] else "joy"]
    )
    running.visitor("spam").finish(lambda text: [])
    (working := running.visitor("working")).start()
    lists = descant.admit(running.folder, allow=running.folder, block=running.folder)
    assert (lists.allowed, lists.blocked) == (["good"], ["spam"]) and working.finish(joy).code
    with pytest.raises(InputError, match="names nobody"):
        descant.admit(running.folder, allow=pl.DataFrame({"id": ["x"], "verdict": ["dropped"]}))
