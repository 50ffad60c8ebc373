import polars as pl
import pytest

import descant
from benchmarks.collecting import compare


def test_a_crowd_with_spammers_over_http_beats_the_vote_at_the_same_cost():
    ours, by_set, by_label, *_ = compare(items=150, cost=5, story=False, seed=0)[0]
    assert ours > max(by_set, by_label)


@pytest.mark.parametrize("kind", ["multi", "single", "ratings"])
def test_each_kind_goes_from_design_through_the_server_to_labels(kind, tmp_path, run):
    controls = pl.DataFrame(
        {"text": ["dread", "Choose blue"], "labels": ["fear", "blue"], "options": [None, "red|blue"]}
    )
    design = descant.design(
        ["storm", "table", "fog"], "nakamura", 0.5, kind=kind, controls=controls, answers_per_item=3
    )
    running = run(design.write(tmp_path / "study"))
    for name in ("ann", "bob", "cy"):
        person = running.visitor(name)
        page = person.start()
        while page.questions:
            (field, text, _), label = page.questions[0], {"table": [], "Choose blue": ["blue"]}
            form = page.form(lambda text, label=label: label.get(text, ["fear"]))
            if f'name="{field}.0"' in page.html:
                form = {"step": page.step} | {f"{field}.{n}": 4 * (n == 5 and text != "table") for n in range(10)}
            page = person.send(form)
            assert page.status == 200
    running.refit()
    result = descant.aggregate(running.folder)
    assert result.annotators["reason"].to_list() == ["passed 3 of 3 controls"] * 3
    assert {item: labels.replace("neutral", "") for item, labels in result.labels.select("item", "labels").rows()} == {
        "storm": "fear",
        "fog": "fear",
        "table": "",
    }
    assert running.owner().request().status == 200
