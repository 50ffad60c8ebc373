"""The account of rows, and a paragraph for a paper."""

from collections.abc import Collection, Iterator, Mapping

from descant.core.phrases import count
from descant.reporting.blocks import Block, Passage
from descant.reporting.findings import Findings, answer_totals
from descant.reporting.sections import decisions
from descant.reporting.tables import COUNT, NAME, ReportTable, columns_of

REFERENCES = {
    "(Angelopoulos et al., 2023)": "Angelopoulos, A. N., Duchi, J. C. and Zrnic, T. (2023). PPI++: efficient "
    "prediction-powered inference. arXiv:2311.01453.",
    "(Calderon et al., 2025)": "Calderon, N., Reichart, R. and Dror, R. (2025). The alternative annotator test for "
    "LLM-as-a-judge: how to statistically justify replacing human annotators with LLMs. Annual Meeting of the "
    "Association for Computational Linguistics.",
    "(Dawid and Skene, 1979)": "Dawid, A. P. and Skene, A. M. (1979). Maximum likelihood estimation of observer "
    "error-rates using the EM algorithm. Applied Statistics, 28(1), 20–28.",
    "(Duan et al., 2015)": "Duan, L., Oyama, S., Sato, H. and Kurihara, M. (2015). Multi-emotion estimation in "
    "narratives from crowdsourced annotations. Joint Conference on Digital Libraries, 91–100.",
    "(Haralabopoulos et al., 2020)": "Haralabopoulos, G., Tsikandilakis, M., Torres Torres, M. and McAuley, D. (2020). "
    "Objective assessment of subjective tasks in crowdsourcing applications. LREC Workshop on Citizen Linguistics in "
    "Language Resource Development.",
    "(Kiritchenko and Mohammad, 2017)": "Kiritchenko, S. and Mohammad, S. M. (2017). Best–worst scaling more reliable "
    "than rating scales: a case study on sentiment intensity annotation. Annual Meeting of the Association for "
    "Computational Linguistics.",
    "(Krippendorff, 2004)": "Krippendorff, K. (2004). Content Analysis: An Introduction to Its Methodology, second "
    "edition. Sage.",
    "(Passonneau, 2006)": "Passonneau, R. (2006). Measuring agreement on set-valued items (MASI) for semantic and "
    "pragmatic annotation. Language Resources and Evaluation Conference.",
    "(Rubin, 1981)": "Rubin, D. B. (1981). The Bayesian bootstrap. The Annals of Statistics, 9(1), 130–134.",
    "(Wong and Paritosh, 2022)": "Wong, K. and Paritosh, P. (2022). k-Rater reliability: the correct unit of "
    "reliability for aggregated human annotations. Annual Meeting of the Association for Computational Linguistics.",
}
RULES = {
    "evidence": "on objective signs only, namely control items (Haralabopoulos et al., 2020) and any impossible speed, "
    "and never on disagreement",
    "f1": "by their F1 on control items (Haralabopoulos et al., 2020)",
    "majority": "by how often they sided with the majority (Haralabopoulos et al., 2020)",
    "threshold": "by how often they gave one and the same answer (Haralabopoulos et al., 2020)",
}


def blocks(questions: Mapping[str, Findings]) -> Iterator[Block]:
    yield "A methods paragraph, ready to paste. Add how the annotators were recruited and paid."
    yield passage(questions)
    yield rows(questions.values())


def passage(questions: Mapping[str, Findings]) -> Passage:
    said = {name: found.methods() + decisions.sentence(found) for name, found in questions.items()}
    screened = " ".join(screening(questions.values()))
    if len(said) == 1:
        ((data, *analysis),) = said.values()
        paragraphs = [" ".join([data, screened, *analysis])]
    else:
        paragraphs = [f"Annotators answered {len(said)} questions, each of which was analysed by itself. {screened}"]
        paragraphs += [" ".join([f"“{name}”.", *sentences]) for name, sentences in said.items()]
    return Passage(paragraphs, [work for citation, work in REFERENCES.items() if citation in "".join(paragraphs)])


def screening(questions: Collection[Findings]) -> Iterator[str]:
    found, (used, removed) = next(iter(questions)), answer_totals(questions)
    run = found.aggregation.run
    if (rule := found.aggregation.verdicts.rule) == "none":
        yield "Annotators were not screened."
        return
    bar = "" if (setting := found.aggregation.verdicts.bar) is None else f", with the bar at {setting:g}"
    dropped, partial = (run["annotators"].get(verdict, 0) for verdict in ("dropped", "partial"))
    yield f"Annotators were screened {RULES[rule]}{bar}."
    yield (
        f"This removed {count(dropped, 'annotator')}{f' and the later answers of {partial:,} more' * bool(partial)}: "
        f"{count(removed, 'answer')} in all ({removed / (used + removed):.1%})."
        if removed
        else "No answer was removed."
    )


def rows(questions: Collection[Findings]) -> ReportTable:
    aggregation, (used, removed) = next(iter(questions)).aggregation, answer_totals(questions)
    account, to_controls = aggregation.answers.account, aggregation.run["answers"]["to_controls"]
    lines = [
        ("Rows read", account.read),
        *((f"Rows set aside as {reason}", number) for reason, number in account.set_aside.items()),
        ("Rows kept", account.kept),
        *[("Answers to control items", to_controls)] * bool(to_controls),
        *[("Answers removed by screening", removed)] * bool(removed),
        ("Answers behind the results", used),
    ]
    caption = "run.json has the options and the input files' checksums."
    if account.kept != to_controls + removed + used:
        caption = f"In this layout a row is not one answer, so their counts differ. {caption}"
    return ReportTable("What became of every row", caption, columns_of(lines, {"What": NAME, "Count": COUNT}))
