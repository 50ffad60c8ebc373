"""What holds for every public function and result."""

import doctest
import inspect
import json
import pickle
import re
import shutil
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import descant
from descant.cli import COMMANDS, main
from descant.io.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

PUBLIC = {name: getattr(descant, name) for name in descant.__all__}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
FUNCTIONS["simulate_story"] = descant.simulation.simulate_story
READERS = [
    name for name, function in FUNCTIONS.items() if {"answers", "tasks"} & {*inspect.signature(function).parameters}
]
ANALYSES = [
    "aggregate",
    "agreement",
    "compare_filters",
    "convert",
    "evaluate",
    "lexicon",
    "next_items",
    "report",
    "screen",
]


@pytest.fixture(scope="module")
def crowd():
    return descant.simulate(40, 4, controls=6, seed=1)


@pytest.fixture(scope="module")
def files(crowd, tmp_path_factory):
    return crowd.write(tmp_path_factory.mktemp("simulated"))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_keyword_is_explicit_typed_and_documented(name):
    function = FUNCTIONS[name]
    described = set(re.findall(r"\w+", " ".join(re.findall(r"^ *((?:\w+,\s+)*\w+):", function.__doc__, re.MULTILINE))))
    assert {"Args", "Example"} <= described
    assert "Returns" in described or inspect.signature(function).return_annotation is None
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert parameter.annotation is not parameter.empty
        assert parameter.name in described


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_runs(name, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "example"))
    example = doctest.DocTestParser().get_doctest(FUNCTIONS[name].__doc__, {"descant": descant}, name, None, 0)
    assert example.examples
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed


@pytest.mark.parametrize("name", READERS)
def test_every_function_that_reads_takes_the_same_keywords(name):
    ours, reference = (inspect.signature(function).parameters for function in (FUNCTIONS[name], descant.read))
    assert [keyword for keyword in ReadOptions.__annotations__ if ours.get(keyword) != reference[keyword]] == []


@pytest.mark.parametrize(
    "command", [name for name in COMMANDS if not hasattr(main.get_command(None, name), "commands")]
)
def test_every_option_is_a_keyword(command):
    function = FUNCTIONS[{"next": "next_items"}.get(command, command).replace("-", "_")]
    of_results = {"out", "as_json", "save", "record", "reference", "filters"}  # the last two call compare_filters
    options = {parameter.name for parameter in main.get_command(None, command).params} - of_results
    assert options <= {*inspect.signature(function).parameters}


def test_the_public_names_need_no_further_import():
    code = "from descant import *; import descant; aggregate, Aggregation, demo, descant.simulation.simulate_story"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ANALYSES)
def test_a_result_summarises_writes_and_pickles(name, crowd, tmp_path):
    result = FUNCTIONS[name](crowd.answers, controls=crowd.controls)
    assert PUBLIC[type(result).__name__] is type(result)
    assert len(repr(result)) < 200
    copy = pickle.loads(pickle.dumps(result))
    assert copy.summary() == result.summary()
    assert json.dumps(copy.facts(), allow_nan=False) == json.dumps(result.facts())
    assert list(copy.write(tmp_path).glob("*.csv"))


@pytest.mark.parametrize(
    "options", [{"model": "crowd"}, {"model": "ec+"}, {"model": "vote"}, {"model": "truth"}, {"stream": True}], ids=str
)
def test_any_aggregation_outlives_its_process(options, files):
    result = descant.aggregate(files / "answers.csv", files / "items.csv", files / "controls.csv", **options)
    saved, labels, parameters = pickle.dumps(result), result.labels, result.parameters
    del result
    copy = pickle.loads(saved)
    assert_frame_equal(copy.labels, labels)
    assert copy.parameters.keys() == parameters.keys()


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_ids_come_back_in_the_callers_types(frame):
    rows = [(item, 10 + person, "ab"[item * person % 3 == 1]) for item in range(12) for person in range(3)]
    answers = frame(dict(zip(("item", "annotator", "labels"), map(list, zip(*rows, strict=True)), strict=True)))
    result, report = descant.aggregate(answers, min_answers=4), descant.report(answers)
    tables = [result.labels, result.intervals, result.annotators, result.short_items, result.parameters["bias"]]
    tables += [report.aggregation.labels, report.agreement.items, report.agreement.annotators, report.ranking.table]
    tables += [descant.screen(answers, rule="none").kept, descant.lexicon(answers).vectors]
    assert {dtype for table in tables for dtype in table.select("^(item|annotator)$").dtypes} == {pl.Int64}
    assert "12 answered items" in report.html
    assert "Ranked 12 items" in descant.next_items(answers).summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "mv", "start": "bogus"}, "`start=` applies only to ol, ec, ec+"),
        ({"model": "ec", "start": "bogus"}, "no start 'bogus'"),
        ({"model": "ec", "order": 3}, "`order=` applies only to ec+"),
        ({"iterations": 0}, "`iterations=` is 0. It must be a whole number"),
        ({"shards": 1.5}, "`shards=` is 1.5. It must be a whole number"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options, message, crowd):
    with pytest.raises(descant.InputError, match=re.escape(message)):
        descant.aggregate(crowd.answers, **options)


def test_answers_that_were_read_take_no_more_reading_options(crowd):
    with pytest.raises(descant.InputError, match=r"Give `labels=` to descant\.read"):
        descant.aggregate(descant.read(crowd.answers), labels=["joy"])


def test_a_harmless_option_stays_accepted(crowd):
    assert_frame_equal(descant.aggregate(crowd.answers, iterations=3).labels, descant.aggregate(crowd.answers).labels)


def test_known_answers_that_a_model_leaves_unused_are_mentioned(crowd):
    with pytest.warns(descant.DescantWarning, match="`known=` changes nothing under crowd"):
        descant.aggregate(crowd.answers, controls=crowd.controls, known=crowd.truth["item", "labels"].head(3))


def test_the_command_line_names_flags(cli, files):
    assert "--order applies only" in cli("aggregate", files / "answers.csv", "--order", 3).stderr
