from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from descant.server.content import PageContent
from descant.study.folder import read_materials
from descant.study.plan import SubmissionPlan
from descant.study.reading import read_study

LABELS = ["joy", "fear", "anger"]
KEYS = {"item": ["k1", "k2", "k3"], "labels": LABELS, "text": LABELS}


def attentive(text):
    return [text if text in LABELS else "joy"]


def counts(running):
    return Counter(read_study(running.folder).answers["item"])


def test_the_item_that_someone_left_goes_to_the_next_arrival(study):
    running = study(2, budget={"places": 2, "answers_per_item": 2})
    running.visitor("A").finish(attentive)
    b = running.visitor("B")
    left = b.send(b.start().form(attentive)).questions[0][1]
    assert running.visitor("C").request().status == 409
    running.ahead = 31 * 60
    assert running.visitor("C").start().questions[0][1] == left
    assert b.request().status == 409


def test_someone_who_comes_back_resumes_if_a_place_is_free(study):
    running = study(2, budget={"places": 2})
    ann = running.visitor("ann")
    page = ann.start()
    running.ahead = 31 * 60
    running.visitor("bob").start()
    assert running.rows("SELECT status FROM sittings") == [("abandoned",), ("active",)]
    assert ann.send(page.form(attentive)).step == "page-2"


@pytest.mark.parametrize("layout", ["terms", "story"])
def test_a_rush_never_overspends_and_every_item_gets_its_number(study, layout):
    budget = {"places": 9, "answers_per_item": 3, "questions_per_person": 7}
    running = study(21, budget=budget, question={"layout": layout})
    with ThreadPoolExecutor(16) as crowd:
        codes = list(crowd.map(lambda n: running.visitor(f"p{n}").finish(attentive).code, range(16)))
    assert Counter(codes) == {running.app.loaded.code: 9, None: 7}
    assert Counter(counts(running).values()) == {3: 21}


def test_people_who_overlap_in_time_each_get_one_run_of_a_story(study):
    running = study(24, budget={"questions_per_person": 8}, question={"layout": "story"})
    for n in range(6):
        person = running.visitor(f"p{n}")
        person.send(person.start().form(attentive))
    dealt = running.rows("SELECT item FROM assignments ORDER BY annotator, turn")
    assert dealt == [(f"i{n + 1}",) for n in range(24)] * 2


def test_a_fixed_study_closes_when_every_item_has_its_answers(study):
    running = study(2, budget={"answers_per_item": 1})
    running.visitor("ann").finish(attentive)
    assert running.visitor("bob").request().status == 409


def test_a_skipped_item_is_asked_again_but_not_for_ever(study):
    running = study(3, budget={"answers_per_item": 1, "questions_per_person": 1})
    for n in range(10):
        running.visitor(f"p{n}").finish(lambda text: ["skip" if text == "term 2" else "joy"])
    assert Counter(running.rows("SELECT item FROM assignments")) == {("i1",): 1, ("i2",): 2, ("i3",): 1}


def test_a_dropped_persons_items_are_asked_again(study):
    running = study(60, KEYS, budget={"answers_per_item": 1, "questions_per_person": 20})
    for n in range(5):
        running.visitor(f"good{n}").finish(lambda text: setattr(running, "ahead", running.ahead + 5) or attentive(text))
    spammed, again = [], []
    assert running.visitor("spam").finish(lambda text: spammed.append(text) or []).code
    assert running.visitor("late").request().status == 409
    running.refit()
    running.visitor("late").finish(lambda text: again.append(text) or attentive(text))
    assert set(again) - set(LABELS) == set(spammed) - set(LABELS)


def test_items_are_asked_again_even_when_everyone_so_far_is_dropped(study):
    running = study(10, KEYS, budget={"answers_per_item": 1, "questions_per_person": 20}, controls={"ratio": 0.5})
    assert running.visitor("spam").finish(lambda text: []).code
    assert running.visitor("late").request().status == 409
    running.refit()
    assert "everyone so far" in running.owner().request().html
    assert running.visitor("late").finish(attentive).code


def test_adaptive_allocation_is_even_first_and_then_follows_next(study):
    running = study(30, budget={"allocation": "adaptive", "first_round": 3, "questions_per_person": 10})
    random = Random(0)

    def answer(text):
        number = int(text.split()[1])
        return [random.choice(LABELS) if number > 15 else LABELS[number % 3]]

    for n in range(9):
        running.visitor(f"p{n}").finish(answer)
    assert set(counts(running).values()) == {3}
    running.refit()
    worth = dict(descant.next_items(running.folder).table.select("item", "worth").rows())
    running.visitor("last").finish(answer)
    answers = read_study(running.folder).answers
    later = answers.filter(annotator="last")
    assert answers["even_round"].sum() == 90 and not later["even_round"].any()
    assert [worth[item] for item in later["item"]] == pytest.approx(sorted(worth.values())[::-1][:10], rel=1e-3)


def test_adaptive_allocation_asks_where_the_studys_machines_say_nothing(study):
    budget = {"allocation": "adaptive", "first_round": 2, "questions_per_person": 20}
    running, random = study(120, budget=budget), Random(0)

    def answer(text):
        return [LABELS[int(text.split()[1]) % 3] if random.random() < 0.7 else random.choice(LABELS)]

    def skipped_by_machine(person):
        running.refit()
        running.visitor(person).finish(answer)
        return sum(int(item[1:]) > 90 for item in read_study(running.folder).answers.filter(annotator=person)["item"])

    for n in range(12):
        running.visitor(f"p{n}").finish(answer)
    assert skipped_by_machine("before") <= 10
    rows = "".join(f"i{n},{LABELS[n % 3]}\n" for n in range(1, 91))
    (running.folder / "machines.csv").write_text(f"item,labels\n{rows}")
    assert skipped_by_machine("after") >= 15


@pytest.mark.parametrize("allocation", ["fixed", "adaptive"])
def test_the_pool_always_matches_the_database(study, allocation):
    running = study(9, KEYS, budget={"allocation": allocation, "questions_per_person": 8, "places": 6})
    people, random = [running.visitor(f"p{n}") for n in range(8)], Random(1)
    for step in range(120):
        person = random.choice(people)
        page = person.request()
        if page.questions:
            person.send(page.form(lambda text: random.choice([attentive(text), ["skip"], []])))
        elif page.step:
            person.start()
        running.ahead += random.choice([5, 5, 5, 600])
        if step % 40 == 39:
            running.refit()
    assigner = running.app.assigner
    kept, assigner.counted_version = assigner.pool.counts.copy(), None
    people[0].request(link="/?PROLIFIC_PID=nobody&media=0")  # any transaction recounts
    assert kept.any(axis=1)[1:].all()
    np.testing.assert_array_equal(kept, assigner.pool.counts)


@given(
    rows=st.lists(st.tuples(st.sampled_from("ab"), st.booleans()), min_size=1, max_size=25),
    page_size=st.integers(1, 5),
    seed=st.integers(0, 99),
    whole=st.booleans(),
)
def test_a_story_is_shown_in_order_with_its_narration(make_study, rows, page_size, seed, whole):
    rows = sorted([*rows, ("a", True)], key=lambda row: row[0])
    items = [
        {"item": str(n), "document": document, "position": n, "speaker": "Mara" if ask else "", "ask": ask}
        for n, (document, ask) in enumerate(rows)
    ]
    content = PageContent(
        read_materials(make_study(Random(seed).sample(items, len(items)), KEYS, question={"lines_per_page": page_size}))
    )
    asked = [item for item in content.asked if whole or Random(f"{seed}{item}").random() < 0.5] or [content.asked[0]]
    real = iter(asked)
    slots = SubmissionPlan(len(asked) + len(asked) // 2, 1 / 3 * (len(asked) > 1), content.plan.groups).slots(seed)
    dealt = list(enumerate([slot or next(real, None) for slot in slots], 1))
    shown = []
    for first in range(1, len(dealt) + 1, page_size):
        turns = range(first, min(first + page_size, len(dealt) + 1))
        lines = content.page(turns, [pair for pair in dealt if first - 3 <= pair[0] <= turns.stop])
        shown += lines[first > 1 and not lines[0].opens_passage :]  # without the reminder
    assert [(line.turn, line.speaker) for line in shown if line.turn] == [(turn, "Mara") for turn, _ in dealt]
    story = [content.rows[line.text] for line in shown if line.text not in LABELS]
    assert story == sorted(set(story))
    if whole:
        documents = {document for document, ask in rows if ask}
        assert len(story) == sum(document in documents for document, _ in rows)
