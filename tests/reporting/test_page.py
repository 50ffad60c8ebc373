"""The page in a real browser."""

import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe

import descant
from descant.core.scheme import NAKAMURA_JAPANESE

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

CROWDS = ["brighter-deu", "emotify", "friends", "game-show", "headlines", "medical", "weather", "whiser"]
MARKUP = "<img src=x onerror=alert(1)></script>{{7*7}}&amp;\"'"


def crowd(labels, items=24, people=6, seed=0):
    """A simulated story with two speakers and two documents."""
    random = np.random.default_rng(seed)
    ticks = random.random((items, people, len(labels))) < random.beta(0.4, 1.2, (items, 1, len(labels)))
    rows = [(f"i{i}", f"secret-{k}", "|".join(np.array(labels)[ticks[i, k]])) for i, k in np.ndindex(items, people)]
    lines = [(f"i{i}", f"d{2 * i // items}", i, "AB"[i % 2], f"line {i}") for i in range(items)]
    return (
        pl.DataFrame(rows, schema=["item", "annotator", "labels"], orient="row"),
        pl.DataFrame(lines, schema=["item", "document", "position", "speaker", "text"], orient="row"),
    )


@pytest.fixture(scope="module")
def plain():
    return descant.report(*crowd(["joy", "anger", "fear"]))


def assert_sound(page):
    """No empty section, table or chart, no figure gone wrong, no dead link and no sideways scroll."""
    assert page.locator(".cards article").count() == 3
    assert not page.locator("section > h2:last-child, tbody:not(:has(tr)), .chart:not(:has(path))").count()
    assert not re.search(r"\b(nan|NaN|inf)\b", " ".join(page.locator(".cards, figure, .n, .s").all_text_contents()))
    assert page.evaluate("[...document.links].every((link) => document.querySelector(link.hash))")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    shrunk = "[...document.querySelectorAll('svg')].map((s) => s.clientWidth / s.getAttribute('width') || 1)"
    assert min(page.evaluate(shrunk), default=1) > 0.7


@pytest.mark.parametrize("name", CROWDS)
def test_real_crowds(shared, open_page, name):
    folder = shared / "data" / "crowd" / name
    items, controls = (next(folder.glob(file), None) for file in ("items.csv", "controls.csv"))
    html = descant.report(sorted(folder.glob("*answers.csv")), items, controls).html
    assert len(html.encode()) < 5e6
    assert_sound(open_page(html))


@pytest.mark.parametrize(
    "rows",
    [
        "item,annotator,labels\ni1,a,joy\ni1,b,fear\ni2,a,joy\ni2,b,joy",
        "item,annotator,labels\ni1,a,joy\ni1,b,joy\ni2,a,joy\ni2,b,joy",
        "item,annotator,labels\ni1,a,joy\ni2,a,fear|joy\ni3,a,",
        "item,labels\ni1,joy\ni1,fear\ni2,joy\ni2,joy",
        "item,annotator,label,value\ni1,a,joy,1\ni1,b,joy,3\ni2,a,joy,5\ni2,b,fear,2",
    ],
    ids=["two items", "all the same", "one annotator", "no ids", "ratings with gaps"],
)
def test_tiny_files(cli, tmp_path, open_page, rows):
    (tmp_path / "a.csv").write_text(rows + "\n")
    assert cli("report", "a.csv").exit_code == 0
    assert (tmp_path / "out" / "labels.csv").exists()
    assert_sound(open_page((tmp_path / "out" / "report.html").read_text("utf-8")))


def test_28_labels_on_a_phone(open_page):
    report = descant.report(*crowd([f"label number {n}" for n in range(28)]), model="mv")
    assert_sound(open_page(report.html, width=375))
    assert len(set(report.findings.colours.values())) == 28


def test_a_rated_story(open_page):
    answers, items = crowd(["joy", "fear"])
    ratings = pl.concat(
        answers.select("item", "annotator", label=pl.lit(label), value=pl.col("labels").str.contains(label) * 4 + 1)
        for label in ("joy", "fear")
    )
    report = descant.report(ratings, items)
    assert {"arc-1", "transitions", "together"} <= set(report.charts)
    assert_sound(open_page(report.html))


def test_japanese_is_intact(open_page):
    answers, items = crowd(list(NAKAMURA_JAPANESE.values()))
    items = items.with_columns(text=pl.lit("「雨が、やんだね。」"), speaker=pl.col("speaker").replace({"A": "お千代"}))
    page = open_page(descant.report(answers, items).html)
    assert "「雨が、やんだね。」" in page.locator(".script").first.inner_text()
    assert all(word in page.locator("[data-name=character-profiles] svg").text_content() for word in ("お千代", "喜"))


def test_users_text_stays_text(open_page):
    answers, items = crowd([MARKUP, "constructor", "__proto__", "a.b[0]\x01\\"], people=10)
    marked = {name: MARKUP + pl.col(name) for name in ("item", "annotator", "document", "speaker", "text")}
    answers = answers.with_columns(marked["item"].alias("item"), marked["annotator"].alias("annotator"))
    items = items.with_columns(**{name: marked[name] for name in marked if name in items})
    people = answers.select(pl.col("annotator").unique().sort()).with_columns(
        by=MARKUP + (pl.int_range(pl.len()) % 2).cast(str)
    )
    page = open_page(descant.report(answers, items, annotators=people, by="by", title=MARKUP, show_ids=True).html)
    assert page.locator("h1").inner_text() == MARKUP
    assert MARKUP + "line 0" in page.locator(".script").first.inner_text()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert_sound(page)


def test_tables_sort_and_filter(plain, open_page):
    table = open_page(plain.html).locator(".table", has_text="Each item's labels")
    first = table.locator("tbody tr:visible td:first-child")
    joy = plain.aggregation.labels.with_columns((pl.col("p_joy") * 100).round())
    for extreme in (joy["p_joy"].max(), joy["p_joy"].min()):
        table.get_by_role("button", name="joy").click()
        assert first.first.inner_text() in joy.filter(p_joy=extreme)["item"]
    table.get_by_role("searchbox").fill("LINE i17")
    assert first.all_inner_texts() == ["i17"]


def test_a_chart_is_saved_as_svg(plain, open_page):
    page = open_page(plain.html)
    with page.expect_download() as saving:
        page.locator("[data-name=distribution] button").click()
    assert saving.value.suggested_filename == "distribution.svg"
    assert "anger" in "".join(ElementTree.parse(saving.value.path()).getroot().itertext())


def test_the_page_is_accessible(plain, open_page):
    assert [fault["id"] for fault in Axe().run(open_page(plain.html)).response["violations"]] == []


def test_print_has_whole_stories_and_no_controls(plain, open_page):
    page = open_page(plain.html, width=700)
    page.emulate_media(media="print")
    page.pdf()
    assert page.locator(".script li:visible").count() == 24
    assert not page.locator("nav:visible, input:visible, .tool:visible").count()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_notebook_shows_the_page(plain, open_page):
    page = open_page("<!doctype html>" + plain._repr_html_())
    assert page.frame_locator("iframe").locator("h1").inner_text() == "Annotation report"


def test_charts_are_valid_and_keep_each_labels_colour(plain):
    for name in ("distribution", "arc-1", "character-arcs-1", "agreement-by-label"):
        assert "#e7c610" in plain.svg(name)
    assert all(chart.to_dict(validate=True)["datasets"] for chart in plain.charts.values())


def test_the_page_holds_no_ids_or_paths_unless_asked(cli, tmp_path):
    crowd(["joy", "fear"])[0].write_csv(path := tmp_path / "private-name.csv")
    cli("report", path)
    html = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert not any(word in html for word in ("secret-", "private-name", str(tmp_path)))
    key = pl.read_csv("out/pseudonyms.csv")
    assert key["annotator"].to_list() == [f"secret-{k}" for k in range(6)]
    assert all(name in html for name in key["pseudonym"])
    cli("report", path, "--show-ids")
    assert "secret-0" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert not (tmp_path / "out" / "pseudonyms.csv").exists()


def test_row_order_changes_nothing(plain):
    answers, items = crowd(["joy", "anger", "fear"])
    assert descant.report(answers.reverse(), items.reverse()).html == plain.html


def test_a_reference_adds_the_second_papers_figures(open_page):
    crowd = descant.simulate(40, 6, 12, scheme="plutchik", kind="single", documents=0, speakers=0, controls=8)
    lexicon = crowd.truth.drop("labels").rename(lambda name: name.removeprefix("p_").replace("item", "term"))
    lexicon = lexicon.with_columns(pl.col(pl.Float32, pl.Float64).round(1))
    report = descant.report(crowd.answers, controls=crowd.controls, reference=lexicon)
    assert {"filter-mean-rho", "filter-adjusted-score", "filter-regression", "control-f1"} <= set(report.charts)
    assert_sound(open_page(report.html))


def test_the_page_says_where_it_sampled(monkeypatch):
    monkeypatch.setattr("descant.reporting.analysis.ANSWERS_TO_EVALUATE", 80)
    monkeypatch.setattr("descant.reporting.blocks.MOST_ROWS", 10)
    monkeypatch.setattr("descant.reporting.sections.story.MOST_DOCUMENTS", 1)
    html = descant.report(*crowd(["joy", "fear"])).html
    assert all(words in html for words in ("sample of 10 of the 24 items", "of the 144 answers", "longest of the 2"))
