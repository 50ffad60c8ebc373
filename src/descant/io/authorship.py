"""Tells the files that descant wrote, and that nobody has changed since, from the user's own."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# In each output folder: the writer and the SHA-256 of every file written there.
RECORD = ".descant.json"
# The analyses are one writer, since they share tables and an output folder.
ANALYSIS = "analysis"

# Release 0.1 kept no record. A run wrote its files within moments, in this order, so an edit shows in a file's time.
UNRECORDED_RUNS = (
    (ANALYSIS, "annotators.csv kept.csv control_results.csv"),
    (ANALYSIS, "agreement.csv agreement_by_label.csv agreement_by_item.csv agreement_by_annotator.csv reliability.csv"),
    (ANALYSIS, "scores.csv forecast.csv plan.csv label_scores.csv label_means.csv evaluation.json"),
    (
        ANALYSIS,
        "filters.csv filter_terms.csv filter_diversity.csv tasks.csv workloads.csv control_f1.csv distribution.csv",
    ),
    ("simulate", "answers.csv items.csv truth.csv truth_annotators.csv"),
    ("simulate", "truth_annotators.csv controls.csv"),
    ("design", "items.csv sequence.csv"),
)
LONGEST_RUN_SECONDS = 60
LAST_FILE_SECONDS = 1
# Copying a folder resets its times and hides an edit, so such files are moved here rather than replaced.
EARLIER = "from-0.1"


class Authorship(NamedTuple):
    writer: str
    sha256: str
    inferred: bool = False  # from the file's time

    def covers(self, writer: str, sha256: str) -> bool:
        return (self.writer, self.sha256) == (writer, sha256)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_record(folder: Path) -> dict[str, Authorship]:
    """What descant wrote in the folder, by name. A damaged record vouches for nothing."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        if not (folder / RECORD).exists():
            writers = unrecorded(folder).items()
            return {name: Authorship(writer, digest(folder / name), inferred=True) for name, writer in writers}
        return {name: Authorship(**entry) for name, entry in json.loads((folder / RECORD).read_bytes()).items()}
    return {}


def is_edited(folder: Path, name: str, writer: str) -> bool:
    """Whether the file is there, and is anything but what this writer left."""
    if not (folder / name).is_file():
        return False
    entry = read_record(folder).get(name)
    return entry is None or not entry.covers(writer, digest(folder / name))


def unrecorded(folder: Path) -> dict[str, str]:
    """The writers of the files that release 0.1 can be told to have written, and that are unchanged."""
    runs = [(writer, names.split()) for writer, names in UNRECORDED_RUNS]
    with suppress(OSError, ValueError, KeyError, TypeError):
        listed = json.loads((folder / "run.json").read_bytes())["files"]
        runs.append((ANALYSIS, [*(Path(name).name for name in listed), "run.json"]))
    with suppress(OSError), (folder / "lexicon.csv").open("rb") as file:
        if file.readline().startswith(b"term,item,labels,answers,"):  # users have files of these names too
            runs.append((ANALYSIS, ["lexicon.csv", "lexicon.txt"]))
    if (folder / "SIMULATED.txt").exists():
        names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.name != "run.json"]
        runs = [("demo", [*names, "run.json"])]
    found: dict[str, str] = {}
    for writer, names in runs:
        times = {name: (folder / name).stat().st_mtime for name in names if (folder / name).is_file()}
        end = times.pop(names[-1], 0)
        before = {name: end - time for name, time in times.items() if 0 <= end - time <= LONGEST_RUN_SECONDS}
        if before and min(before.values()) <= LAST_FILE_SECONDS:
            found |= dict.fromkeys([*before, names[-1]], writer)
    return found
