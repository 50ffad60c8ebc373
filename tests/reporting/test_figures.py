"""The report's headline figures and sentences, worked out again from the raw answers with plain loops."""

import re
from collections import Counter, defaultdict
from html import unescape
from itertools import permutations
from statistics import mean, median

import numpy as np
import polars as pl
import pytest

import descant

pytestmark = [pytest.mark.filterwarnings("ignore::descant.DescantWarning"), pytest.mark.usefixtures("undrawn_module")]

LABELS = ["anger", "fear", "joy"]
SPAMMER = "w0"


class Study:
    """Simulated. Items have two to six answers, and one person fails every control."""

    def __init__(self, kind):
        random, self.kind = np.random.default_rng(1), kind
        self.given = []  # item, person, and a number for each label
        for item in range(40):
            leaning = random.dirichlet([0.5] * 3)
            for person in random.choice(8, random.integers(3, 7), replace=False):
                answer = {
                    "single": random.multinomial(1, leaning),
                    "multi": random.binomial(1, leaning),
                    "ratings": random.binomial(3, leaning**2),
                }[kind]
                self.given.append((f"i{item}", f"w{person}", tuple(answer.tolist())))
        self.used = [row for row in self.given if row[1] != SPAMMER]
        self.by_item = defaultdict(list)
        for item, _, answer in self.used:
            self.by_item[item].append(answer)
        joy, fear = (0, 0, 3), (0, 3, 0)
        checks = [(f"c{n}", f"w{k}", fear if f"w{k}" == SPAMMER else joy) for n in range(12) for k in range(8)]
        self.controls = pl.DataFrame({"item": [f"c{n}" for n in range(12)], "labels": "joy"})
        if kind == "ratings":
            rows = [(*row[:2], *rating) for row in self.given + checks for rating in zip(LABELS, row[2], strict=True)]
            self.answers = pl.DataFrame(rows, schema=["item", "annotator", "label", "value"], orient="row")
        else:
            rows = [(*row[:2], "|".join(np.compress(row[2], LABELS))) for row in self.given + checks]
            self.answers = pl.DataFrame(rows, schema=["item", "annotator", "labels"], orient="row")
        self.report = descant.report(self.answers, controls=self.controls)
        page = re.sub(r"(?s)<(script|style|svg)\b.*?</\1>", "", self.report.html)
        self.text = " ".join(unescape(re.sub("<[^>]*>", " ", page)).split())

    def table(self, title):
        """A table of the page, as its cells by row name and heading."""
        html = self.report.html.partition(f"<h3>{title.replace(chr(39), '&#39;')}</h3>")[2].partition("</table>")[0]
        rows = [re.findall(r"<t[dh]\b[^>]*>(?:<span>)?([^<]*)", row) for row in html.split("<tr>")[1:]]
        return {row[0]: dict(zip(rows[0], row, strict=True)) for row in rows[1:]}

    def distance(self, first, second):
        if self.kind == "ratings":
            return sum((a - b) ** 2 for a, b in zip(first, second, strict=True))
        first, second = (set(np.flatnonzero(answer)) for answer in (first, second))
        if first == second:
            return 0
        return 1 - len(first & second) / len(first | second) * (2 / 3 if first < second or second < first else 1 / 3)

    def within_items(self, measure):
        """The mean, over answers, of a measure between the answer and another to its item."""
        totals = (
            sum(measure(*pair) for pair in permutations(own, 2)) / (len(own) - 1) for own in self.by_item.values()
        )
        return sum(totals) / len(self.used)


@pytest.fixture(scope="module", params=["single", "multi", "ratings"])
def study(request):
    return Study(request.param)


def test_counts(study):
    given, used = len(study.given), len(study.used)
    removed = f"{given - used} answers"
    for sentence in (
        f"40 answered items · {given} answers, {used} after screening · 8 annotators · 3 labels",
        "1 of 8 annotators",
        f"That removed {removed} ({1 - used / given:.1%})",
        f"The data is {given} answers to 40 items ({given / 40:.1f} for each) from 8 annotators",
        f"This removed 1 annotator: {removed} in all ({1 - used / given:.1%})",
    ):
        assert sentence in study.text
    rows = {what: row["Count"] for what, row in study.table("What became of every row").items()}
    assert rows["Rows read"] == str(len(study.answers))
    assert (rows["Answers to control items"], rows["Answers behind the results"]) == ("96", str(used))
    workloads = Counter(person for _, person, _ in study.given)
    people = study.table("Each annotator")
    for person, pseudonym in study.report.files()["pseudonyms.csv"].iter_rows():
        assert people[pseudonym]["Answers"] == str(workloads[person])
        assert (people[pseudonym]["Verdict"] == "dropped") == (person == SPAMMER)


def test_agreement_is_the_same_in_the_opening_its_section_and_the_methods(study):
    chance = mean(study.distance(a[2], b[2]) for a, b in permutations(study.used, 2))
    alpha = 1 - study.within_items(study.distance) / chance
    assert re.findall(r"(?:alpha is|distance is|\) was|distance was) (-?\d\.\d\d)", study.text) == [f"{alpha:.2f}"] * 3
    if study.kind == "ratings":
        same = study.within_items(lambda a, b: np.equal(a, b).mean())
        sentence = f"A rating is exactly the same as another rating of the same label and item {same:.1%} of the time."
    else:
        same = study.within_items(lambda a, b: a == b)
        sentence = f"An answer is exactly the same as another answer to its item {same:.1%} of the time."
    assert study.text.count(sentence) == study.text.count("exactly the same") == 3
    assert sentence in study.report.agreement.summary()
    for at, label in enumerate(LABELS):
        same = study.within_items(lambda a, b, at=at: a[at] == b[at])
        assert study.table("Each label's agreement")[label]["Raw agreement"] == f"{same:.1%}"


def test_the_caption_of_agreement_by_item_is_true(study):
    chance = mean(study.distance(a[2], b[2]) for a, b in permutations(study.used, 2))
    alphas = [1 - mean(study.distance(*two) for two in permutations(own, 2)) / chance for own in study.by_item.values()]
    unanimous = sum(len(set(own)) == 1 for own in study.by_item.values())
    assert f"from {min(alphas):.2f} to {max(alphas):.2f}, with a median of {median(alphas):.2f}." in study.text
    assert f"as on {unanimous} of these 40 items" in study.text


def test_each_way_of_counting_a_label_is_named_and_matches_the_chart_and_the_files(study):
    heading, form = ("Mean rating", ".2f") if study.kind == "ratings" else ("Share of answers", ".1%")
    labelled = Counter(label for cell in study.report.aggregation.labels["labels"] for label in cell.split("|"))
    drawn = dict(study.report.charts["distribution"].data.select("name", "value").iter_rows())
    for at, label in enumerate(LABELS):
        used, given = (mean(row[2][at] for row in rows) for rows in (study.used, study.given))
        row = study.table("Each label among answers and items")[label]
        assert (row[heading], row["Before screening"]) == (format(used, form), format(given, form))
        assert (row["Items"], row["Share of items"]) == (str(labelled[label]), f"{labelled[label] / 40:.1%}")
        assert study.table("Each label's agreement")[label][heading] == row[heading]
        assert drawn[f"{label} "] == pytest.approx(used, abs=1e-4)
        assert not labelled[label] or f"{label} {row['Share of items']}" in study.report.summary()


def test_the_items_and_the_advice_equal_the_files(study):
    items, files = study.table("Each item's labels and figures"), study.report.files()
    for row in study.report.aggregation.labels.iter_rows(named=True):
        shown = items[row["item"]]
        assert (shown["Labels"], shown["Answers"]) == (
            row["labels"] or "(no label)",
            str(len(study.by_item[row["item"]])),
        )
        assert shown["joy"] == (f"{row['value_joy']:z.1f}" if "value_joy" in row else f"{100 * row['p_joy']:.0f}")
    unsettled = files["next.csv"].filter(~pl.col("done"))["item"].to_list()
    assert f"More answers could change {len(unsettled)} of 40 items" in study.text
    assert list(study.table("Items to ask next")) == unsettled
    reliability = next(iter(study.table("Reliability of the results").values()))
    figures = "{With all answers} (95% interval {95% from} to {to})".format_map(reliability)
    assert f"Their reliability is about {figures}" in study.text
    assert f"projects to {figures}" in study.text


def test_one_of_anything_is_singular():
    report = descant.report(pl.DataFrame({"item": "i", "annotator": ["a", "b"], "labels": ["joy", "fear"]}))
    text = re.sub("<[^>]*>", " ", report.html.partition("<script>")[0]) + report.summary()
    assert not re.findall(r"(?<![\d.,])1 (?:items|answers|people|annotators|labels|rows|lines|steps)", text)


def test_numbers_as_ids_give_the_same_page():
    numbered = Study("multi").answers.filter(pl.col("item").str.starts_with("i"))
    numbered = numbered.with_columns(pl.col("item", "annotator").str.slice(1))
    assert descant.report(numbered.cast({"item": int, "annotator": int})).html == descant.report(numbered).html
