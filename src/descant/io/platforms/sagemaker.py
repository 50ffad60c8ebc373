"""SageMaker Ground Truth: consolidation requests, worker responses, and manifests that kept every worker's answer."""

from collections.abc import Iterator
from typing import Any

from descant.io.files.cells import as_numbers
from descant.io.files.records import loaded, parsed
from descant.io.files.sheet import Sheet
from descant.io.layouts.rows import Part, Rows, constant, row_names
from descant.io.options import Request
from descant.io.platforms.common import aggregated, where_saved
from descant.io.platforms.responses import Response, form_answers, read_responses

CONTENT = "answerContent."


def recognise(sheet: Sheet) -> bool:
    is_manifest = sheet.find("source", "source-ref") and any("-metadata.job-name" in key for key in sheet.keyed)
    return bool(is_manifest) or sheet.has("datasetObjectId") or bool(sheet.starting(CONTENT.lower()))


def read(sheet: Sheet, request: Request) -> Rows:
    if sources := sheet.starting(CONTENT.lower()):
        # Such a file is about one object, whose number is the name of its folder.
        path = where_saved(sheet)
        item = constant(sheet, (path.parent.name if path.parent.name.isdigit() else path.stem) if path else "0")
        seconds = as_numbers(sheet.get("timeSpentInSeconds"))
        about: Part = {"item": item, "annotator": sheet.get("workerId"), "seconds": seconds}
        return read_responses(sheet, request, sources, worker_response, about, "Ground Truth", serial_items=True)
    sources = [column for column in sheet.columns if sheet.text(column).str.contains("annotationData").any()]
    if not sources:
        raise aggregated(sheet, "Give the files under annotations/consolidated-annotation/consolidation-request.")
    text, media = sheet.get("dataObject.content", "source"), sheet.get("dataObject.s3Uri", "source-ref")
    key = sheet.find("datasetObjectId", "source-ref")
    shown = {"text": text if text.count() else None, "media": media if media.count() else None}
    item = sheet[key] if key else row_names(sheet)
    return read_responses(sheet, request, sources, workers, {"item": item} | shown, "Ground Truth", serial_items=True)


def worker_response(row: dict[str, str]) -> list[Response]:
    return [Response(form_answers({title[len(CONTENT) :]: parsed(cell) or cell for title, cell in row.items()}))]


def workers(row: dict[str, str]) -> Iterator[Response]:
    for cell in row.values():
        for said in each_worker(loaded(cell)):
            content = said["annotationData"]["content"]
            yield Response(form_answers(loaded(content) if isinstance(content, str) else content), said.get("workerId"))


def each_worker(value: Any) -> Iterator[dict[str, Any]]:
    """A job's own code decides how deep they lie."""
    if isinstance(value, dict) and "annotationData" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from each_worker(inner)
