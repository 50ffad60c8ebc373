import warnings

import numpy as np
import polars as pl
import pytest

import descant
from descant.core.scale import Scale


def rated(**values):
    rows = [(f"i{n // 4}", f"w{n % 4}", label, float(v)) for label, own in values.items() for n, v in enumerate(own)]
    return pl.DataFrame(rows, ["item", "annotator", "label", "value"], orient="row")


def points(low, high, n=400):
    return np.random.default_rng(0).integers(low, high + 1, n).tolist()


def scales(table, **options):
    with warnings.catch_warnings(action="ignore"):
        question = descant.read(table, **options)
    return dict(zip(question.labels, map(str, question.task.label_scales), strict=True)), question.account.stray_values


@pytest.mark.parametrize(
    ("values", "scale", "strays"),
    [
        (points(0, 3), "0 to 3", 0),
        (points(2, 4), "1 to 4", 0),
        (points(3, 8), "1 to 9", 0),
        (points(5, 83), "0 to 100", 0),
        ([30, 40, 10], "0 to 100", 0),
        (points(0, 48, 2000), "0 to 50", 0),
        (points(-1, 1), "-1 to 1 (bipolar)", 0),
        (points(-70, 90), "-100 to 100 (bipolar)", 0),
        (points(0, 900), "0 to 1000", 0),
        ([0] * 5000 + [1] * 30 + [2, 2, 3], "0 to 3", 0),
        ([0] * 5000 + [30, 45, 70, 100], "0 to 100", 0),
        ([*points(0, 100), 999], "0 to 100", 1),
        ([*points(0, 100), 101, -5], "0 to 100", 2),
        ([*points(0, 100), *[-99] * 60], "0 to 100", 60),
        ([*points(1, 5), *[99] * 40, 55, -1], "1 to 5", 42),
        ([*points(1, 5), 6], "1 to 5", 1),
        ([*points(-3, 3), -99], "-3 to 3 (bipolar)", 1),
        ([1, 5, 3, 999], "1 to 5", 1),
    ],
)
def test_a_customary_scale_is_assumed(values, scale, strays):
    assert scales(rated(joy=values)) == ({"joy": scale}, strays)


def test_labels_share_a_scale_unless_they_are_bipolar():
    table = rated(joy=points(0, 100), disgust=points(0, 3), mood=points(-100, 100))
    with pytest.warns(descant.DescantWarning, match="from 0 to 100, and 'mood' from -100 to 100"):
        task = descant.read(table).task
    assert task.thresholds.tolist() == [20, 20, np.inf]
    assert (task.scale, task.bipolar, task.scale_assumed) == ((-100, 100), False, True)


def test_a_given_scale_is_used_without_a_warning():
    with warnings.catch_warnings(action="error"):
        task = descant.read(rated(joy=points(0, 3)), scale=(0, 10)).task
    assert (task.label_scales, task.scale_assumed) == ((Scale(0, 10, False),), False)
    table = rated(Valence=points(1, 9), warmth=points(1, 9))
    assert scales(table)[0] == {"Valence": "1 to 9 (bipolar)", "warmth": "1 to 9"}
    assert set(scales(table, scale="1:9:bipolar")[0].values()) == {"1 to 9 (bipolar)"}
    assert scales(table, scale=["0:10", "valence=1:9:unipolar"])[0] == {"Valence": "1 to 9", "warmth": "0 to 10"}


@pytest.mark.parametrize(
    ("scale", "cause"),
    [
        ("5:1", "not a scale"),
        ("0-9", "not a scale"),
        ("0:inf", "not a scale"),
        ("1:3", "lie off"),
        ("x=1:9", "names 'x'"),
    ],
)
def test_a_wrong_scale_is_refused(scale, cause, read):
    with pytest.raises(descant.InputError, match=cause):
        read(rated(joy=points(1, 9)), scale=scale)


@pytest.mark.parametrize("stream", [False, True])
def test_a_stray_value_is_named_and_changes_nothing_else(stream, tmp_path, monkeypatch):
    monkeypatch.setattr("descant.io.streaming.PARTITION_ROWS", 100)
    table = rated(joy=points(0, 100), fear=points(0, 30))
    slips = pl.int_range(pl.len()).is_in([7, 300])
    table.with_columns(value=pl.when(slips).then(999).otherwise("value")).write_csv(tmp_path / "typo.csv")
    table.filter(~slips).write_csv(tmp_path / "clean.csv")
    with pytest.warns(descant.DescantWarning, match=r"row 9: 2 stray values \(999\) off the scale from 0 to 100"):
        typo = descant.aggregate(tmp_path / "typo.csv", stream=stream, scale="0:100")
    clean = descant.aggregate(tmp_path / "clean.csv", stream=stream, scale="0:100")
    assert typo.labels.equals(clean.labels)
    assert str(typo.screened.account) == "800 rows read, 2 set aside as stray"


def test_a_stray_value_in_a_wide_row_is_counted(save):
    path = save("item,annotator,joy,fear\na,x,1,2\na,y,-99,3\nb,x,0,1\n")
    with pytest.warns(descant.DescantWarning, match="stray"):
        assert str(descant.read(path, format="ratings", scale="0:3").account) == "3 rows read, 1 stray value left out"
