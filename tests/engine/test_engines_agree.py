"""One shard, many shards, scratch files and a real cluster give the same result."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import time

import polars as pl
import pytest
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal

import descant
from descant.engine.cluster import OnCluster
from descant.io import streaming
from descant.models.registry import MODELS

CASES = [(model, kind) for model, entry in MODELS.items() for kind in entry.kinds if model in ("crowd", "truth")]
CASES += [("mv", "multi"), ("ol", "multi"), ("ec", "single"), ("ec+", "multi"), ("dawid-skene", "single")]


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in ("single", "multi", "ratings")}
    for kind, folder in folders.items():
        crowd = descant.simulate(
            items=400, documents=12, annotators=30, kind=kind, controls=8 * (kind != "ratings"), seed=3
        )
        crowd.write(folder)
        crowd.answers.write_parquet(folder / "answers.parquet")
    return folders


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(autouse=True)
def small_partitions(monkeypatch):
    monkeypatch.setattr(streaming, "PARTITION_ROWS", 600)
    monkeypatch.setattr(streaming, "BATCH_ROWS", 700)


def run(folder, model, answers="answers.csv", items="items.csv", **options):
    controls = next(folder.glob("controls.csv"), None)
    return descant.aggregate(folder / answers, items and folder / items, controls, model, **options)


def assert_same(first, second):
    tables = [
        {"labels": result.labels, "annotators": result.annotators, **result.parameters} for result in (first, second)
    ]
    assert tables[0].keys() == tables[1].keys()
    for name in tables[0]:
        one, other = (found[name].sort(pl.exclude(pl.Float32, pl.Float64), maintain_order=True) for found in tables)
        assert_frame_equal(one, other, abs_tol=1e-4, rel_tol=1e-4)
    assert {**first.run, "options": None} == {**second.run, "options": None}


@pytest.mark.parametrize(("model", "kind"), CASES)
def test_shards_scratch_files_and_cluster_agree(studies, client, model, kind):
    # These take long to settle on sets. Single choices show that every engine stops at the same iteration.
    fitting = {"iterations": 4} if kind == "multi" and model != "crowd" else {}
    whole = run(studies[kind], model, shards=1, **fitting)
    for options in {"shards": 5}, {"stream": True}, {"scheduler": client}:
        other = run(studies[kind], model, **options, **fitting)
        assert len(other.screened.shards) > 1
        assert_same(whole, other)


@pytest.mark.parametrize("model", ["crowd", "ec"])
def test_parquet_without_documents_is_spread_over_partitions(studies, model):
    streamed = run(studies["multi"], model, "answers.parquet", None, stream=True)
    assert len(streamed.screened.shards) > 2
    assert_same(run(studies["multi"], model, "answers.parquet", None), streamed)


def test_documents_named_in_the_answers_stay_whole(studies, tmp_path):
    folder = studies["multi"]
    lines = pl.read_csv(folder / "items.csv").select("item", "document", "position", "speaker")
    pl.read_parquet(folder / "answers.parquet").join(lines, on="item").write_parquet(tmp_path / "wide.parquet")
    assert_same(*(descant.aggregate(tmp_path / "wide.parquet", model="ec+", stream=stream) for stream in (False, True)))


@pytest.mark.parametrize("kind", ["single", "ratings"])
def test_batches_long_enough_to_be_coded_from_a_sample(studies, kind, monkeypatch):
    monkeypatch.setattr("descant.io.encode.codes.SAMPLE_ROWS", 200)
    assert_same(run(studies[kind], "crowd"), run(studies[kind], "crowd", stream=True))


def test_frames_go_to_a_cluster_by_its_address(studies, client):
    answers = pl.read_parquet(studies["single"] / "answers.parquet")
    remote = descant.aggregate(answers, shards=3, scheduler=client.scheduler.address)
    assert_same(descant.aggregate(answers), remote)


def test_a_worker_killed_mid_run_changes_nothing(studies, client, monkeypatch):
    each, sweeps, killed = OnCluster.each, [], []

    def each_after_a_death(parts, *arguments):
        sweeps.append(None)
        if len(sweeps) == 6:
            parts.futures[0].result()
            holder = next(iter(client.who_has(parts.futures[:1]).values()))[0]
            killed.append(client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[0], signal.SIGKILL)
        return each(parts, *arguments)

    monkeypatch.setattr(OnCluster, "each", each_after_a_death)
    assert_same(run(studies["multi"], "ec+"), run(studies["multi"], "ec+", scheduler=client))
    assert killed
    assert killed[0] not in client.run(os.getpid).values()


def test_a_streamed_fault_names_its_row(tmp_path):
    rows = [f"i{n // 3},w{n % 3},{'glee' if n == 2500 else 'joy'}" for n in range(3000)]
    (tmp_path / "answers.csv").write_text("\n".join(["item,annotator,labels", *rows, ""]))
    with pytest.raises(descant.InputError, match="row 2502: 'glee'"):
        descant.aggregate(tmp_path / "answers.csv", scheme="ekman", stream=True)


def test_what_cannot_be_streamed_is_read_in_memory(tmp_path):
    (tmp_path / "answers.csv").write_text("item,Ann,Bob\ni1,joy,joy\ni2,joy,fear\n")
    with pytest.warns(descant.DescantWarning, match="Only long tables"):
        assert len(descant.aggregate(tmp_path / "answers.csv", stream=True).labels) == 2


def test_a_row_of_totals_is_never_streamed_as_an_answer(tmp_path):
    rows = "".join(f"i{n},w1,joy\n" for n in range(2000))
    (tmp_path / "answers.csv").write_text(f"item,annotator,labels\n{rows}Total,2000,2000\n,,\n")
    with pytest.raises(descant.InputError, match="row of totals"):
        descant.aggregate(tmp_path / "answers.csv", stream=True)


def test_scratch_files_go_with_the_result(studies, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = run(studies["multi"], "crowd", stream=True)
    assert list(tmp_path.iterdir())
    del result
    gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_output_and_no_scratch_files(studies, tmp_path, stop):
    (scratch := tmp_path / "scratch").mkdir()
    endless = ["--model", "dawid-skene", "--iterations", "1000000", "--stream", "--out", tmp_path / "out"]
    command = [sys.executable, "-m", "descant", "aggregate", studies["single"] / "answers.csv", *endless]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(scratch.iterdir())) < 3 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        errors = process.communicate(timeout=60)[1]
    assert b"Aborted" in errors
    assert b"Traceback" not in errors
    assert list(tmp_path.rglob("*")) == [scratch]
