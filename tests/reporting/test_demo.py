from functools import cache

import polars as pl
import pytest

import descant
from descant.api.demo import demo

run_once = cache(demo)


@pytest.fixture(autouse=True)
def one_demo(monkeypatch):
    monkeypatch.setattr("descant.api.demo.demo", run_once)


def test_the_demo_runs_every_step_and_says_that_it_is_simulated(cli, tmp_path, open_page):
    result = cli("demo")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "simulated" in result.stdout
    folder = tmp_path / "descant-demo"
    for name in ("study.toml", "sequence.csv", "pay/approve.csv", "kept.csv", "next.csv", "agreement.csv", "run.json"):
        assert (folder / name).stat().st_size
    page = open_page((folder / "report.html").read_text("utf-8"))
    assert "simulated" in page.locator(".notice").inner_text()
    assert page.locator("main > section").count() == 13

    people = pl.read_csv(folder / "annotators.csv").join(pl.read_csv(folder / "truth_annotators.csv"), "annotator")
    assert ((people["verdict"] == "dropped") == (people["kind"] == "spammer")).all()
    # The folder is a real study, whose database gives the same labels.
    written = pl.read_csv(folder / "labels.csv")["labels"].fill_null("")
    assert descant.aggregate(folder, machines=folder / "simulated_machine.csv").labels["labels"].equals(written)
    card = descant.release(folder).card
    assert all(
        words in card
        for words in (
            "# The Last Ferry",
            "> Take each",
            "What does the speaker express",
            "- **happiness**",
            "The study offered",
        )
    )
    assert "what annotators were paid" not in card
    assert cli("demo").exit_code == 0


def test_the_demo_never_writes_over_other_work(cli, tmp_path):
    (tmp_path / "answers.csv").write_text("mine")
    assert cli("demo", "--out", ".").exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
