"""Every analysis on best-worst tuples."""

import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import descant


@pytest.fixture(scope="module")
def crowd():
    return descant.simulate(80, 4, kind="comparison", annotators=20, controls=8, spammers=0.2, seed=1)


@pytest.fixture(scope="module")
def answers(crowd):
    return descant.screen(crowd.answers, crowd.controls).kept


def test_the_command_writes_the_scale_with_the_counting_score(cli, tmp_path):
    (tmp_path / "a.csv").write_text("item1,item2,item3,best,worst\na,b,c,a,c\nb,c,a,a,b\nc,b,d,b,d\n")
    assert "Scaled 4 items" in cli("aggregate", "a.csv").stdout
    scale = pl.read_csv(tmp_path / "out" / "scale.csv")
    assert scale.columns == ["item", "score", "low", "high", "shown", "counting"]
    assert scale["shown"].to_list() == [2, 3, 3, 1]
    assert scale["counting"].to_list() == pytest.approx([1, 0, -1 / 3, -1], abs=1e-4)
    plain = descant.aggregate(tmp_path / "a.csv", model="counting").scale
    assert plain["score"].equals(plain["counting"])
    for wrong in ["--model", "crowd"], ["--cut", "0.5"], ["--machines", "a.csv"]:
        assert cli("aggregate", "a.csv", *wrong).exit_code == 2


@pytest.mark.parametrize("model", ["scaling", "counting"])
def test_row_order_ids_and_shards_change_nothing(answers, model):
    result, backwards = descant.aggregate(answers, model=model), pl.col(pl.String).str.reverse()
    other = descant.aggregate(answers.reverse().with_columns(backwards), model=model, shards=3)
    assert_frame_equal(other.scale.with_columns(backwards).sort("item"), result.scale.sort("item"), abs_tol=1e-4)
    assert pickle.loads(pickle.dumps(result)).scale.equals(result.scale)


def test_controls_screen_people_and_stay_off_the_scale(crowd):
    result = descant.aggregate(crowd.answers, controls=crowd.controls)
    people = result.annotators.join(crowd.annotators, "annotator")
    assert set(people.filter(verdict="dropped")["annotator"]) == set(people.filter(kind="spammer")["annotator"])
    assert result.scale["item"].to_list() == crowd.truth["item"].to_list()
    assert np.corrcoef(result.scale["score"], crowd.truth["score"])[0, 1] > 0.9


def test_someone_who_swaps_best_and_worst_fails_the_controls(crowd):
    honest = crowd.annotators.filter(kind="honest")["annotator"][0]
    swapped = crowd.answers.filter(annotator=honest).rename({"best": "worst", "worst": "best"})
    table = pl.concat([crowd.answers.filter(pl.col("annotator") != honest), swapped], how="diagonal")
    assert descant.screen(table, crowd.controls).annotators.filter(annotator=honest)["verdict"].item() == "dropped"


def test_sets_of_items_that_never_meet_are_not_comparable():
    table = pl.DataFrame({"left": list("abxy"), "right": list("bcyz"), "winner": list("abxz")})
    with pytest.warns(descant.DescantWarning, match="2 sets that never meet"):
        scale = descant.aggregate(table).scale
    assert scale["group"].to_list() == [1, 1, 1, 2, 2, 2]
    assert scale.group_by("group").agg(pl.mean("score"))["score"].to_list() == pytest.approx([0, 0])


def test_each_dimension_is_a_question(answers, tmp_path):
    reverse = answers.rename({"best": "worst", "worst": "best"}).with_columns(question=pl.lit("gloom"))
    result = descant.aggregate(pl.concat([answers.with_columns(question=pl.lit("cheer")), reverse], how="diagonal"))
    assert result.labels.select(pl.corr("cheer.score", "gloom.score")).item() < -0.98
    assert (result.write(tmp_path) / "gloom" / "scale.csv").exists()


def test_split_half_reliability_is_the_fields(answers):
    rng, members = np.random.default_rng(0), [f"item{n}" for n in range(1, 5)]
    by_tuple, correlations = {}, []
    for row in answers.iter_rows(named=True):
        by_tuple.setdefault(frozenset(row[name] for name in members), []).append(row)
    for _ in range(60):
        counts = {item: np.zeros((2, 2)) for shown in by_tuple for item in shown}
        for shown, rows in by_tuple.items():
            for turn, n in enumerate(rng.permutation(len(rows)), rng.integers(2)):
                for item in shown:
                    counts[item][turn % 2] += (item == rows[n]["best"]) - (item == rows[n]["worst"]), 1
        correlations.append(np.corrcoef([count[:, 0] / count[:, 1] for count in counts.values()], rowvar=False)[0, 1])
    assert descant.agreement(answers).pearson == pytest.approx(np.mean(correlations), abs=0.01)


def test_a_pilot_forecasts_the_tuples_for_a_reliability():
    whole = descant.simulate(300, 4, kind="comparison", spammers=0, seed=2).answers
    pilot = whole.filter(pl.concat_str("^item\\d$").rank("dense") % 2 == 0)
    plan = descant.evaluate(pilot, target=descant.agreement(whole).pearson, price=0.1).plan.row(0, named=True)
    assert plan["tuples"] == pytest.approx(600, rel=0.3)
    assert (plan["basis"], plan["cost"]) == ("extrapolated", pytest.approx(0.4 * plan["tuples"]))
    assert descant.evaluate(pilot, target=0.999).plan["basis"].item() == "not reached"


def test_the_lexicon_is_real_valued(answers, tmp_path):
    lexicon = descant.lexicon(answers)
    assert (lexicon.vectors["value"].min(), lexicon.vectors["value"].max()) == (0, 1)
    term, value = (lexicon.write(tmp_path) / "lexicon.txt").read_text().splitlines()[0].split("\t")
    assert (term, float(value)) == pytest.approx(lexicon.vectors["term", "value"].row(0), abs=1e-3)


def test_converted_answers_read_back_alike(crowd, tmp_path):
    descant.convert(crowd.answers, controls=crowd.controls, pseudonymise=True).write(tmp_path)
    again = descant.aggregate(tmp_path / "answers.csv", controls=tmp_path / "controls.csv")
    first = descant.aggregate(crowd.answers, controls=crowd.controls)
    assert again.annotators["verdict"].sort().equals(first.annotators["verdict"].sort())
    assert again.scale["score"].to_numpy() == pytest.approx(first.scale["score"].to_numpy(), abs=1e-4)


def test_counting_and_reliability_use_only_a_files_even_round(answers, tmp_path):
    marked = answers.with_columns(even_round=pl.int_range(pl.len()) % 3 > 0)
    path, even = descant.convert(marked).write(tmp_path) / "answers.csv", marked.filter("even_round").drop("even_round")
    scale = descant.aggregate(path).scale
    assert scale["counting"].equals(descant.aggregate(even).scale["counting"])
    assert scale["shown"].sum() == 4 * len(answers)
    assert descant.agreement(path).sizes["answers"] == len(even)
