"""What people call the columns of a table of answers.

Each list is in order of preference. Case, spaces, hyphens and underscores do not matter.
"""

import re

from descant.io.files.sheet import plain

ITEM = (
    "item", "item id", "task", "task id", "text id", "instance id", "unit", "unit id", "example id", "sentence id",
    "tweet id", "comment id", "stimulus", "stimulus id", "question id", "question", "id",
)  # fmt: skip
PEOPLE = ("annotator", "worker", "performer", "rater", "coder", "labeler", "judge", "participant", "respondent", "user")
ANNOTATOR = (
    *(name + ending for name in PEOPLE for ending in ("", " id", " name")),
    "prolific pid", "prolific id", "subject id", "subject nr", "subj id", "ann id", "turker", "turker id", "labeller",
    "labeller id", "assessor", "assessor id", "evaluator", "evaluator id", "assigned to", "annotated by",
    "labeled by", "labelled by", "rated by",
)  # fmt: skip
ANSWER = ("labels", "label", "answer", "response", "annotation", "choice", "choices", "emotions", "emotion")
VALUE = ("value", "rating", "intensity")
TEXT = ("text", "text content", "content", "sentence", "utterance", "tweet", "tweet text", "input", "review", "line")
MEDIA = ("media", "image", "image url", "audio", "audio url", "video", "video url")
# Columns that may say what a row's answer is about.
QUESTION = (
    "question", "question name", "question id", "aspect", "dimension", "criterion", "attribute", "trait", "construct",
    "scale", "measure", "metric", "variable", "label", "emotion", "category", "option", "tag", "feeling", "criteria",
    "criteria id", "criterion id",
)  # fmt: skip
KNOWN = frozenset(map(plain, (*ITEM, *ANNOTATOR, *ANSWER, *TEXT)))

# These are matched against `words(title)`.
RATED = re.compile(
    r"\b(value|rating|intensity|score|slider|likert|stars|valence|arousal|dominance|strength|degree)s?\b"
)
JUDGED = re.compile(
    r"\b(label|answer|response|annotation|choice|judge?ment|vote|emotion|sentiment|polarity|stance|toxic\w*|offensive\w*"
    rf"|hate\w*|sarcas\w+|iron(y|ic)|q ?\d+)s?\b|{RATED.pattern}"
)
# Worked out from the answers, or known beforehand.
SUMMARY = re.compile(
    r"\b(mean|avg|average|median|sd|std|stdev|stddev|variance|entropy|max|min|gold|truth|majority|maj|consensus|final"
    r"|adjudicated|aggregated?|agreement|(n|num|number of) (vote|answer|response|rating|annotation|annotator|rater)s)\b"
)
WORDS_OF_A_QUESTION = 6
# About the row, the person or the software, and not an answer, unless it is as long as a question.
BOOKKEEPING = re.compile(
    rf"^(?!(\S+ ){{{WORDS_OF_A_QUESTION - 1}}}).*("
    r"\b(time\w*|\w+time|date|duration|rt|latency|ms|secs?|seconds|minutes|elapsed|created|updated|started|submitted|ended"
    r"|id|ids|uuid|index|idx|row|trial|order|position|page|block|batch|round|wave|session|phase|split|fold|condition"
    r"|version|source|file|url|status|approved|device|browser|platform|os|ip|country|language|lang|age|gender|sex"
    r"|notes?|comments?|remarks?|correct|predicted|prediction|weight|confidence)\b"
    rf"|{SUMMARY.pattern})"
)


def words(title: str) -> str:
    """'workTime_ms' is 'work time ms'. Options in brackets, as in 'role (source/agent)', are not among them."""
    title = re.sub(r"\([^()/]*/[^()]*\)", " ", title)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))).lower()
