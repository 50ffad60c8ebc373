"""What the pages show: wording, items, and the lines around them in a story."""

from bisect import bisect_left
from collections.abc import Sequence
from hashlib import sha256

from descant.core.errors import InputError
from descant.server.forms import FORMS
from descant.study.folder import Materials
from descant.study.settings import Practice, QuestionSettings
from descant.study.stimuli import Line

LINES_BEFORE_PASSAGE = 2


def media_files(lines: Sequence[Line]) -> dict[str, str | None]:
    """The file behind each `row` of a page and, in a tuple, each `row.member`."""
    files = {str(row): line.media for row, line in enumerate(lines)}
    return files | {f"{row}.{n}": one.media for row, line in enumerate(lines) for n, one in enumerate(line.members)}


def text_line(text: str) -> Line:
    return Line(text=text.strip())


class PageContent:
    def __init__(self, materials: Materials) -> None:
        self.folder, self.settings, self.is_story = materials.folder, materials.settings, materials.is_story
        self.stimuli, table = materials.stimuli, materials.catalogue
        # An item with nothing else to show is its own text, as in a list of terms.
        text = table["text"].zip_with(table["text"].is_not_null() | table["media"].is_not_null(), table["item"])
        self.lines = list(map(Line, table["document"], table["speaker"], text, table["media"], table["options"]))
        self.rows: dict[str, int] = {item: row for row, item in enumerate(table["item"])}
        self.first_control = len(table.filter(control=False))
        self.asked_rows: list[int] = table["ask"].arg_true().to_list()
        self.asked = table["item"].filter(table["ask"])
        self.retired = set(materials.items.filter(ask=False)["item"])
        if not self.asked_rows:
            raise InputError(f"{self.folder / 'items.csv'} has no item to ask. Set `ask` to true for some.")

        self.plan = materials.plan
        self.length = self.plan.length
        self.page_size = self.settings.pages.lines_per_page if self.is_story else 1

        words, own = self.settings.words, dict(self.settings.wording)
        for name in ("progress", "progress_range") if len(self.settings.questions) > 1 else ():
            words[name] = own.get(name) or words[f"item_{name}"]
        for end in ("lowest", "highest"):  # the owner's names for a scale's ends hold for every scale
            words[f"bipolar_{end}"] = own.get(f"bipolar_{end}") or own.get(end) or words[f"bipolar_{end}"]
        self.words = {name: text.replace("{total}", str(self.length)) for name, text in words.items()}
        self.consent = f"{self.words['content_warning']}\n\n{self.words['consent']}"
        if self.settings.pages.record_signs:
            self.consent += f"\n\n{self.words['signs_disclosure']}"
        self.consent_version = sha256(self.consent.encode()).hexdigest()[:12]

    def prompt(self, question: QuestionSettings) -> str:
        name = (self.is_story and FORMS[question.kind].story_prompt) or f"prompt_{question.kind}"
        return question.prompt or self.words.get("prompt") or self.words[name].replace("{name}", question.name)

    def line(self, item: str) -> Line:
        """A tuple that was composed while serving is in no file. Its id is its members' ids, joined."""
        if item not in self.rows:
            return self.stimuli.on_page(Line(text=item), self._listed_line)
        is_control = self.rows[item] >= self.first_control
        return self.stimuli.on_page(self._listed_line(item), text_line if is_control else self._listed_line)

    def practice_line(self, practice: Practice) -> Line:
        return self.stimuli.on_page(Line(speaker=practice.speaker, text=practice.text), text_line)

    def page(self, turns: range, dealt: Sequence[tuple[int, str]]) -> list[Line]:
        """The rows of a page. `dealt` holds its turns and items, with three before them and one after."""
        if not self.is_story:
            return [self.line(item)._replace(turn=turn) for turn, item in dealt if turn in turns]
        rows = {turn: self.rows[item] for turn, item in dealt}
        real = {turn: row for turn, row in rows.items() if row < self.first_control}
        shown: list[Line] = []
        for turn in range(max(turns.start - 1, min(rows)), turns.stop):
            # A control stands just before a real line, and belongs to that line's passage and speaker.
            host = turn if turn in real else turn + 1
            line, row = self.lines[rows[turn]], real.get(host, rows[turn])
            line = line._replace(speaker=line.speaker or self.lines[row].speaker)
            if turn not in turns:  # the last page's last line, as a reminder
                shown.append(line)
                continue
            previous = real.get(host - 1, real.get(host - 2))
            start = self._start(row)
            if (
                previous is not None
                and start <= previous + 1
                and self.lines[previous].document == self.lines[row].document
            ):
                lead_in = self.lines[previous + 1 : row] if turn in real else []
                shown += [*lead_in, line._replace(turn=turn)]
            elif turn - 1 in rows and turn - 1 not in real:  # the control before it has opened the passage
                shown.append(line._replace(turn=turn))
            else:
                first, *rest = *self.lines[start:row], line._replace(turn=turn)
                shown = shown if turn > turns.start else []
                shown += [first._replace(opens_passage=turn > min(rows)), *rest]
            if turn in real:
                shown += self._ending(row)
        return shown

    def _listed_line(self, item: str) -> Line:
        return self.lines[self.rows[item]]

    def _start(self, row: int) -> int:
        """Where a passage begins that leads up to this row."""
        place = bisect_left(self.asked_rows, row) - LINES_BEFORE_PASSAGE - 1
        earliest = self.asked_rows[place] + 1 if place >= 0 else 0
        start = row
        while start > earliest and self.lines[start - 1].document == self.lines[row].document:
            start -= 1
        return start

    def _ending(self, row: int) -> list[Line]:
        """The narration that closes a document, if this is its last asked line."""
        place, document = bisect_left(self.asked_rows, row + 1), self.lines[row].document
        stop = self.asked_rows[place] if place < len(self.asked_rows) else self.first_control
        if stop < self.first_control and self.lines[stop].document == document:
            return []
        return [line for line in self.lines[row + 1 : stop] if line.document == document]
