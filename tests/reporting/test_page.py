"""The page in a real browser."""

import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from hypothesis import given
from hypothesis import strategies as st

import descant
from descant.core.scheme import NAKAMURA_JAPANESE
from descant.reporting.colours import BELOW_ZERO
from descant.reporting.drawing import draw
from descant.reporting.phrases import short_names

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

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


def assert_sound(page, cards=3):
    """No empty section, table or chart, no figure gone wrong, no dead link and no sideways scroll."""
    assert page.locator(".cards article").count() == cards
    assert not page.locator("section > h2:last-child, tbody:not(:has(tr)), .chart:not(:has(path))").count()
    assert not re.search(r"\b(nan|NaN|inf)\b", " ".join(page.locator(".cards, figure, .n, .s").all_text_contents()))
    assert page.evaluate("[...document.links].every((link) => document.querySelector(link.hash))")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    shrunk = "[...document.querySelectorAll('svg')].map((s) => s.clientWidth / s.getAttribute('width') || 1)"
    assert min(page.evaluate(shrunk), default=1) > 0.78


# The one with the most items, and the one with the most labels and people.
@pytest.mark.parametrize("name", ["friends", "game-show"])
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


def test_28_labels_on_a_phone(wide, open_page):
    assert_sound(open_page(wide.html, width=375))
    assert len(set(wide.findings.colours.values())) == 28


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
        assert "#e7c610" in re.search(f'(?s)data-name="{name}".*?</figure>', plain.html)[0]
    assert all(chart.to_dict(validate=True)["datasets"] for chart in plain.charts.values())


@pytest.mark.usefixtures("undrawn")
def test_a_label_that_two_questions_share_has_one_colour():
    rows = [(f"i{n // 3}", f"p{n % 3}", ["calm", "tense"][n % 2], ["tense", "warm"][n % 2]) for n in range(36)]
    answers = pl.DataFrame(rows, ["item", "annotator", "speaker_feels", "reader_feels"], orient="row")
    first, second = descant.report(answers, answer=["speaker_feels", "reader_feels"]).questions.values()
    assert first.colours["tense"] == second.colours["tense"]
    assert len({*first.colours.values(), *second.colours.values()}) == 3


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


@pytest.mark.usefixtures("undrawn")
def test_the_page_says_where_it_sampled(monkeypatch):
    monkeypatch.setattr("descant.reporting.label_findings.ANSWERS_TO_EVALUATE", 80)
    monkeypatch.setattr("descant.reporting.sections.story.MOST_DOCUMENTS", 1)
    html = descant.report(*crowd(["joy", "fear"])).html
    assert all(words in html for words in ("of the 144 answers", "longest of the 2"))


def item_table(page):
    return page.locator(".table", has_text="Each item's labels")


def find(table, query):
    table.get_by_role("searchbox").fill(query)
    return table.locator("tbody td:first-child").all_inner_texts()


@pytest.mark.usefixtures("undrawn")
def test_a_name_finds_one_row_and_numbers_do_not_match(open_page):
    table = open_page(descant.report(*crowd(["joy", "fear"], 8, 24)).html).locator(".table", has_text="Each annotator")
    assert find(table, "Person 7") == ["Person 7"]
    assert find(table, " person  1") == ["Person 1"]
    assert sorted(find(table, "son 8")) == ["Person 18", "Person 8"]  # though everyone gave 8 answers
    assert table.locator("output").inner_text() == "2 of 24 rows"


@pytest.mark.parametrize("most_bytes", [10**7, 10], ids=["whole", "too large to be whole"])
@pytest.mark.usefixtures("undrawn")
def test_any_item_of_a_large_study_can_be_found(open_page, monkeypatch, most_bytes):
    monkeypatch.setattr("descant.reporting.sections.items.MOST_BYTES", most_bytes)
    answers, items = crowd(["joy", "fear"], items=2500, people=2)
    items = items.with_columns(pl.col("text").replace("line 0", "it\x92s"))
    report = descant.report(answers.filter(pl.col("item") != "i2400"), items)
    table = item_table(open_page(report.html))
    assert most_bytes == 10 or find(table, "it\u2019s") == ["i0"]
    for item in ("i0", "i1234", "i2400", "i2499"):
        assert find(table, item) == [item]
    for item in report.facts()["next"]["first"]:
        assert find(table, item) == [item]
        assert table.locator("td.prose").first.inner_text() == f"line {item[1:]}"
    assert len(find(table, "")) == 200
    table.get_by_role("button", name="Show more").click()
    assert len(find(table, "")) == 400
    fear = table.get_by_role("button", name="fear")
    at = fear.evaluate("(button) => button.parentNode.cellIndex") + 1
    for descending in (True, False):
        fear.click()
        extremes = report.aggregation.labels["p_fear"].sort(descending=descending).head(20)
        assert table.locator(f"td:nth-child({at})").all_inner_texts()[:20] == [f"{100 * p:.0f}" for p in extremes]
    assert ("To keep the page small" in report.html) == (most_bytes == 10)


def test_long_names_stay_distinct_and_uncut(open_page):
    labels = [f"a long label about feeling {word} towards the person spoken to" for word in ("warm", "cold")]
    answers, _ = crowd([*labels, "none"])
    answers = answers.with_columns(item="https://example.org/corpus/2026/" + pl.col("item") + "/recordings/take-1.wav")
    report = descant.report(answers)
    page = open_page(report.html, width=375)
    assert all(word in page.locator("[data-name=distribution] svg").text_content() for word in ("warm", "cold"))
    assert all(item in page.locator(".cards").inner_text() for item in report.facts()["next"]["first"][:3])
    cut = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth + 1).length"
    assert page.locator("td:first-child, .chip, th span").evaluate_all(cut) == 0
    # The empty set is not called by a label's name.
    assert set(item_table(page).locator(".quiet").all_inner_texts()) == {"(no label)"}


@given(st.lists(st.text("ab…", max_size=60), unique=True, max_size=6))
def test_short_names_are_short_and_distinct(names):
    short = short_names(names, 12)
    assert len(set(short)) == len(names)
    assert all(len(name) <= len("123456789012 (6)") for name in short)


@pytest.fixture(scope="module")
def wide():
    return descant.report(*crowd([f"label number {n}" for n in range(28)]), model="vote")


def test_rows_keep_their_names_while_scrolling_sideways(wide, open_page):
    page = open_page(wide.html, width=375)
    page.evaluate("document.querySelectorAll('.scroll, .chart').forEach((box) => box.scrollLeft = 9999)")
    assert 0 <= item_table(page).locator("td").first.bounding_box()["x"] < 30
    names = page.locator("[data-name=together] .names")
    assert 0 <= names.bounding_box()["x"] < 30
    assert 50 < names.bounding_box()["width"] < 200


def test_wide_tables_print_in_readable_type(wide, open_page):
    page = open_page(wide.html, width=690)
    page.emulate_media(media="print")
    sizes = page.locator("td, th, .chip").evaluate_all(
        "(all) => all.map((e) => parseFloat(getComputedStyle(e).fontSize))"
    )
    assert min(sizes) * 0.75 >= 7  # points
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_saved_charts_hold_their_text_under_a_wider_font(open_page):
    answers, items = crowd(["WARMTH TOWARDS SOMEONE", "million little illusions", "恥ずかしさと照れくささ"])
    page = open_page(descant.report(answers, items).html)
    outside = """(charts) => charts.flatMap((chart) => [...chart.querySelectorAll("text")].filter((text) => {
        text.style.fontFamily = "Verdana, 'DejaVu Sans'";
        const [inner, outer] = [text.getBoundingClientRect(), chart.getBoundingClientRect()];
        return inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top < outer.top - 1;
    }).map((text) => text.textContent))"""
    assert page.locator("svg:visible").evaluate_all(outside) == []


def test_charts_name_their_unit_scale_and_groups():
    answers, items = crowd(["joy", "fear"], people=10)
    people = pl.DataFrame({"annotator": [f"secret-{k}" for k in range(10)], "language": ["Greek", "Welsh"] * 5})
    report = descant.report(answers, items, annotators=people, by="language")
    wanted = {
        "arc-1": ("Percentage of a large crowd", "100%"),
        "character-profiles": ("Percentage of a large crowd", "Character"),
        "group-1": ("Greek minus Welsh", "percentage"),
    }
    for words, svg in zip(wanted.values(), draw([report.charts[name] for name in wanted]), strict=True):
        text = " ".join(ElementTree.fromstring(svg).itertext())
        assert all(word in text for word in words)


def test_arcs_have_gaps_where_a_character_is_silent(plain):
    drawn = plain.charts["character-arcs-1"].data.filter(panel="A ", label="joy ")
    assert drawn.drop_nulls("value")["line"].round().unique().to_list() == [1, 3, 5, 7, 9, 11]
    path = next(ElementTree.fromstring(plain.svg("character-arcs-1")).iterfind(".//{*}path[@fill='#e7c610']"))
    assert path.get("d").count("M") == 6


def test_cells_are_shaded_by_their_distance_from_zero(plain, open_page):
    def shading(html):
        read = "(cells) => cells.map((c) => [+c.textContent, +c.style.getPropertyValue('--v'), c.style.cssText])"
        return item_table(open_page(html)).locator("td.s").evaluate_all(read)

    assert all(strength == pytest.approx(value / 100) for value, strength, _ in shading(plain.html))
    rows = [(f"i{i}", f"w{k}", "valence", i % 7 - 3) for i in range(14) for k in range(3)]
    rated = pl.DataFrame(rows, schema=["item", "annotator", "label", "value"], orient="row")
    cells = shading(descant.report(rated, model="mean", scale="-3:3").html)
    assert all(strength == pytest.approx(abs(value) / 3) for value, strength, _ in cells)
    assert all((BELOW_ZERO in style) == (value < 0) for value, _, style in cells)


def test_a_renderer_that_aborts_costs_only_the_charts(cli, tmp_path, monkeypatch, open_page):
    abort = "import os, sys; print('Fatal process out of memory', file=sys.stderr, flush=True); os._exit(133)"
    monkeypatch.setattr("descant.reporting.drawing.RENDERER", abort)
    crowd(["joy", "fear"])[0].write_csv(tmp_path / "a.csv")
    result = cli("report", "a.csv")
    assert result.exit_code == 0
    assert (tmp_path / "out" / "labels.csv").exists()
    page = open_page((tmp_path / "out" / "report.html").read_text("utf-8"))
    assert "ulimit -v" in page.locator(".notice").inner_text()
    assert (page.locator("figure").count(), item_table(page).locator("tbody tr").count()) == (0, 24)
    with pytest.warns(descant.DescantWarning, match="no charts"):
        assert descant.report("a.csv").html
