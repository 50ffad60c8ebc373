import polars as pl
import pytest
from click.testing import CliRunner

import descant
from descant.cli import main
from descant.models.contract import Options
from descant.models.registry import MODELS

ANSWERS = pl.DataFrame({"item": [1, 1, 1, 2, 2, 2], "annotator": list("xyzxyz"), "labels": list("aabbba")})
PLUGIN = """
from descant.models import Convergence, Estimate, Fitted, Model

def last_answer(shard):
    ticks = shard.vectors()[shard.starts[1:] - 1]
    return Estimate(ticks, ticks > 0, ticks.sum(1) > 1)

def fit(shards, task, *, iterations=7):
    return Fitted(shards.map(last_answer), Convergence(iterations))

LAST = Model(fit, kinds=("single",))
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package on the path, as pip leaves one."""
    (tmp_path / "last_word.py").write_text(PLUGIN)
    (info := tmp_path / "last_word-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: last-word\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[descant.models]\nlast = last_word:LAST\nmv = last_word:LAST\n")
    monkeypatch.syspath_prepend(tmp_path)


def test_another_package_adds_a_model_but_replaces_none(installed, tmp_path):
    result = descant.aggregate(ANSWERS, model="last")
    assert result.labels["labels"].to_list() == ["b", "a"]
    assert result.fit.convergence.iterations == 7
    assert descant.aggregate(ANSWERS, model="last", iterations=2).fit.convergence.iterations == 2
    assert descant.aggregate(ANSWERS, model="mv").labels["labels"].to_list() == ["a", "b"]

    ANSWERS.write_csv(tmp_path / "answers.csv")
    line = ["aggregate", str(tmp_path / "answers.csv"), "--model", "last", "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(main, line).exit_code == 0
    assert pl.read_csv(tmp_path / "out" / "labels.csv")["labels"].to_list() == ["b", "a"]


def test_its_kinds_and_parameters_are_checked_like_any_other(installed):
    with pytest.raises(descant.InputError, match="which last cannot model"):
        descant.aggregate(ANSWERS.with_columns(labels=pl.lit("a|b")), model="last")
    with pytest.raises(descant.InputError, match=r"applies only to ec\+"):
        descant.aggregate(ANSWERS, model="last", order=3)
    with pytest.raises(descant.InputError, match=r"no model 'first'.*, last"):
        descant.aggregate(ANSWERS, model="first")


@pytest.mark.parametrize("name", MODELS)
def test_every_parameter_can_be_given(name):
    assert set(MODELS[name].parameters) <= set(vars(Options()))
