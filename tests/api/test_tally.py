import polars as pl
import pytest

import descant


@pytest.mark.filterwarnings("ignore::descant.DescantWarning")
@pytest.mark.parametrize("shards", [1, 3])
def test_the_summary_counts_the_people_whose_answers_are_used(shards):
    controls = pl.DataFrame({"item": [f"c{n}" for n in range(8)], "labels": "joy"})
    rows = [
        (item, person, "fear" if person == "careless" else "joy")
        for item in (*controls["item"], *"uvwxyz")
        for person in ("a", "b", "c", "careless")
    ]
    answers = pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")
    result = descant.aggregate(answers, controls=controls, shards=shards)
    assert "from 18 answers (3 annotators)" in result.summary()
