import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import descant
from benchmarks.screening import CONTROLS, PLUTCHIK, paper_tasks
from descant import DescantWarning, InputError
from descant.api.lexicons import lexicon
from descant.core.scheme import Scheme
from descant.io.lexicon import read_lexicon
from descant.measures.lexicon import adjusted_score, regress, spearman

SCHEME = Scheme(("anger", "fear", "joy"))
VOTES = {
    "gift": "joy joy joy fear",
    "war": "anger fear fear joy",
    "rain": "joy fear anger anger",
    "new": "joy joy joy joy",
}
ANSWERS = pl.DataFrame(
    [(term, who, label) for term, labels in VOTES.items() for who, label in zip("ABCD", labels.split(), strict=True)],
    ["item", "annotator", "labels"],
    orient="row",
)
REFERENCE = pl.DataFrame({"word": ["Gift", "war", "rain"], "anger": [0, 1, 0], "fear": [0, 1, 0], "joy": [1, 0, 0]})


def test_the_papers_worked_figures():
    ours, theirs = np.array([[0, 0.2, 0.6, 0, 0, 0.1, 0.1, 0]]), np.array([[0, 0.5, 0.5, 0, 0, 0, 0, 0]])
    assert round(spearman(ours, theirs)[0], 4) == 0.8109
    assert round(adjusted_score(0.6498, 46, 456), 4) == 0.0656


@pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning")
def test_spearman_agrees_with_scipy():
    ours, theirs = np.random.default_rng(0).integers(3, size=(2, 100, 4)) / 3
    wanted = [stats.spearmanr(x, y).statistic for x, y in zip(ours, theirs, strict=True)]
    assert np.isnan(wanted).any()
    np.testing.assert_allclose(spearman(ours, theirs), wanted, atol=1e-12)


def test_the_regression_and_its_band_agree_with_scipy():
    x, y = np.random.default_rng(0).integers(5, size=(2, 40))
    line, wanted = regress(x, y), stats.linregress(x, y)
    assert (line.slope, line.intercept) == pytest.approx((wanted.slope, wanted.intercept))
    assert line.high[0] - line.fitted[0] == pytest.approx(stats.t.ppf(0.975, 38) * wanted.intercept_stderr)


@pytest.mark.parametrize(
    "text",
    [
        "null\tanger\t1\nnull\tfear\t1\nnull\tjoy\t0\nnull\tpositive\t1\ngift\tjoy\t1\n",
        "\r\nnull\tanger\t1\r\nnull\tfear\t1\r\ngift\tjoy\t1\r\n",
        "word,emotion,association\nnull,Anger,1\nnull,fear,1\nGift,joy,1\n",
        "term,joy,fear,anger,total\nnull,0,3,3,6\ngift,2,,,2\n",
        "English Word;happiness;fear;anger\nnull;0;0,5;0,5\ngift;1;0;0\n",
    ],
)
def test_every_form_of_a_lexicon_reads_alike(tmp_path, text):
    (tmp_path / "lexicon").write_text(text, newline="")
    found = read_lexicon(tmp_path / "lexicon", SCHEME)
    assert (found.terms.to_list(), found.vectors.tolist()) == (["gift", "null"], [[0, 0, 1], [0.5, 0.5, 0]])


def test_a_lexicon_that_does_not_fit_is_explained():
    with pytest.raises(InputError, match="fewer than two of the labels"):
        read_lexicon(REFERENCE, Scheme(("up", "down")))
    with pytest.raises(InputError, match="'-1' is not a flag"):
        read_lexicon(REFERENCE.with_columns(joy=-1), SCHEME)
    with pytest.raises(InputError, match="None of the terms"):
        descant.compare_filters([ANSWERS], REFERENCE.with_columns(word=pl.lit("other")))
    with pytest.warns(DescantWarning, match="lacks the labels 'joy'"):
        descant.compare_filters([ANSWERS], REFERENCE.drop("joy"))


def test_both_written_forms_read_back(tmp_path):
    items = pl.DataFrame({"item": list(VOTES), "text": ["a\tgift", "=war", 'the "rain"', None]})
    lexicon(ANSWERS, items).write(tmp_path)
    table, flags = (read_lexicon(tmp_path / name, SCHEME) for name in ("lexicon.csv", "lexicon.txt"))
    assert table.terms.to_list() == flags.terms.to_list() == ["=war", "a gift", "new", 'the "rain"']
    assert table.vectors[:2].tolist() == [[0.25, 0.5, 0.25], [0, 0.25, 0.75]]
    assert flags.vectors.tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1], [1, 0, 0]]
    assert "a gift\tanger\t0\na gift\tfear\t0\na gift\tjoy\t1\n" in (tmp_path / "lexicon.txt").read_text()


def test_a_task_without_controls_is_compared_under_the_other_rules(tmp_path):
    result = descant.compare_filters({"plain": ANSWERS}, REFERENCE)
    assert set(result.filters["rule"]) == {"none", "majority", "threshold"}
    unfiltered = result.filters.row(0, named=True)
    assert (unfiltered["compared"], unfiltered["constant"], unfiltered["terms_left"]) == (2, 1, 4)
    assert unfiltered["mean_rho"] == pytest.approx((0.75**0.5 + 0.5) / 2)
    assert (unfiltered["diversity"], unfiltered["redundancy"], unfiltered["exclusion"]) == (2.25, 4, 0)
    only_c = result.filters.filter(rule="majority", bar=1).row(0, named=True)
    assert (only_c["diversity"], only_c["redundancy"], only_c["exclusion"]) == (1, 1, 0.75)
    nobody = result.filters.filter(rule="threshold", bar=0.2).row(0, named=True)
    assert (nobody["terms_left"], nobody["mean_rho"], nobody["exclusion"]) == (0, None, 1)
    json.dumps(result.facts(), allow_nan=False)
    assert len(pl.read_csv(Path(result.write(tmp_path), "filters.csv"))) == 10


@pytest.mark.parametrize("answers", [ANSWERS, ANSWERS.drop("annotator")])
def test_without_a_reference_the_other_measures_remain(answers):
    result = descant.compare_filters(answers)
    assert "mean_rho" not in result.filters
    assert result.distribution["share"].to_list() == [3 / 16, 4 / 16, 9 / 16]
    assert "redundancy" in result.summary()
    json.dumps(result.facts(), allow_nan=False)


@pytest.mark.filterwarnings("ignore::descant.DescantWarning")
def test_the_whole_comparison_on_simulated_tasks_of_the_papers_size(shared):
    reference = shared / "data/lexicon/pure-emotion-lexicon.csv"
    result = descant.compare_filters(paper_tasks(reference), reference, controls=CONTROLS, scheme=PLUTCHIK)
    assert result.tasks["terms"].to_list() == [456] * 4
    assert result.tasks["control_ratio"].to_list() == pytest.approx([0, 1 / 5, 1 / 3, 1 / 2], abs=0.01)
    assert "f1" not in result.filters.filter(task="ratio 0")["rule"]
    assert len(result.control_f1) == 3 * 8
    rows = {
        row[:2]: row[2:]
        for row in result.filters.filter(task="ratio 1/2")["rule", "bar", "mean_rho", "exclusion"].rows()
    }
    assert rows["evidence", 0.9][0] > rows["none", None][0]
    assert rows["evidence", 0.9][1] < rows["f1", 1][1]
    assert result.diversity.select((pl.col("low") <= pl.col("high")).all()).item()


def test_the_command_scores_each_task_against_each_reference(cli):
    for name, table in {"one": ANSWERS, "two": ANSWERS.head(8), "old": REFERENCE, "new": REFERENCE.head(1)}.items():
        table.write_csv(f"{name}.csv")
    assert cli("evaluate", "one.csv", "two.csv", "--reference", "old.csv", "--reference", "new.csv").exit_code == 0
    assert pl.read_csv("out/filters.csv").filter(rule="none")["task", "compared"].rows() == [
        ("one against old", 2),
        ("two against old", 2),
        ("one against new", 1),
        ("two against new", 1),
    ]
