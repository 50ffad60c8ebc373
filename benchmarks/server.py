"""The study server under load, on loopback: `python -m benchmarks.server`.

Each simulated annotator submits a page every two seconds and fetches the next, in an adaptive study that already has
a first round of answers, so that every refit is a large one. The annotators run on the same machine as the server.
"""

import argparse
import asyncio
import json
import re
import time
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import numpy as np
import polars as pl
import psutil
import tomli_w

from benchmarks.visitor import Page, Visitor, served
from descant.core.scheme import SCHEMES
from descant.study.store import database

LABELS = SCHEMES["nakamura"].labels
SENTENCE = "{} was the first to hear that the ferry had gone, and she could hardly believe how late it was."
# With --questions, asked after the labels, as in the template emotions-explained.
MORE_QUESTIONS = [
    {"name": "intensity", "kind": "ratings", "labels_from": "labels", "lowest": 1, "highest": 3},
    {"name": "valence", "kind": "ratings", "labels": ["valence"], "lowest": 1, "highest": 9},
    {"name": "arousal", "kind": "ratings", "labels": ["arousal"], "lowest": 1, "highest": 9},
    {"name": "words", "kind": "highlight"},
    {"name": "reason", "kind": "text"},
]
PACE, RAMP, LENGTH = 2.0, 10.0, 100


def make_study(folder, items, earlier_answers, layout, questions=False):
    ids = pl.DataFrame({"item": [f"i{n}" for n in range(items)]})
    ids.with_columns(text=pl.format(SENTENCE if questions else "{}", "item")).write_csv(folder / "items.csv")
    pl.DataFrame({"item": LABELS, "labels": LABELS}).write_csv(folder / "controls.csv")
    settings = {
        "question": [{"labels": LABELS}, *MORE_QUESTIONS * questions],
        "pages": {"layout": layout},
        "budget": {
            "places": 1_000_000,
            "questions_per_person": LENGTH * (6 if layout == "story" else 1),
            "allocation": "adaptive",
        },
    }
    (folder / "study.toml").write_text(tomli_w.dumps(settings))
    with served(folder):  # creates the database
        pass
    random, options = Random(0), json.dumps({"labels": LABELS})
    with database.writing(folder) as db:
        people = [(n,) for n in range(1, earlier_answers // LENGTH + 2)]
        db.executemany("INSERT INTO annotators (annotator, id) VALUES (?1, 'earlier' || ?1)", people)
        db.executemany("INSERT INTO sittings (annotator, status, consented_at) VALUES (?, 'finished', 0)", people)
        rows = [(n // LENGTH + 1, n % LENGTH + 1, f"i{n % items}") for n in range(earlier_answers)]
        db.executemany(
            "INSERT INTO assignments VALUES (?1, ?2, ?1, ?3, 0, 1, ?2, ?4, 0, 4.0, 'answered')",
            [(*row, options) for row in rows],
        )
        db.executemany(
            "INSERT INTO responses VALUES (?, ?, ?, ?)",
            (
                (annotator, turn, name, json.dumps(marks))
                for annotator, turn, item in rows
                for name, marks in stored_answer(item, random, questions).items()
            ),
        )


def stored_answer(item, random, questions):
    (label,) = answer(item, random)
    marks = {"labels": [{"label": label}]}
    if questions:
        marks["intensity"] = [{"label": label, "value": random.randint(1, 3)}]
        marks |= {name: [{"label": name, "value": random.randint(1, 9)}] for name in ("valence", "arousal")}
        marks |= {"words": [{"start": 60, "end": random.randint(65, 80)}], "reason": [{"text": f"It says {label}."}]}
    return marks


def posted_answer(page, random):
    """The server ignores the fields of questions that the study does not ask."""
    form = page.form(lambda text: answer(text, random)) | {"agree": 1}
    for name, _, _ in page.questions:
        form |= {f"{name}-1.{form[name][0]}": 2, f"{name}-2.0": 5, f"{name}-3.0": random.randint(1, 9)}
        form |= {f"{name}-4.words": "0", f"{name}-5.text": "It says so."}
    return form


def answer(text, random):
    if text in LABELS:
        return [text]
    return [LABELS[int(text.split()[0][1:]) % len(LABELS)] if random.random() < 0.6 else random.choice(LABELS)]


async def annotate(port, number, began, seconds, timings):
    random, cookie = Random(number), ""
    await asyncio.sleep(random.uniform(0, RAMP))
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def request(form=None):
        nonlocal cookie
        body, start = urlencode(form or {}, doseq=True), time.perf_counter()
        line = f"{'POST' if form else 'GET'} /?PROLIFIC_PID=p{number} HTTP/1.1"
        writer.write(
            f"{line}\r\nHost: localhost\r\nCookie: {cookie}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        page = Page(
            int(head[9:12]), (await reader.readexactly(int(re.search(r"content-length: (\d+)", head)[1]))).decode()
        )
        timings.append(time.perf_counter() - start)
        cookie = cookie or re.search(r"set-cookie: ([^;]+)", head)[1]
        assert page.status == (303 if form else 200), page.status
        return await request() if form else page

    with closing(writer):
        page, due = await request(), time.perf_counter()
        while (due := due + PACE) < began + RAMP + seconds and page.step:
            await asyncio.sleep(due - time.perf_counter())
            page = await request(posted_answer(page, random))


async def crowd(port, annotators, seconds, owner):
    timings, began, fits = [], time.perf_counter(), []
    work = asyncio.gather(
        *(annotate(port, n, began, seconds, timings) for n in range(annotators)), return_exceptions=True
    )
    while not work.done():  # the owner watches, as their page does, which also shows each refit
        if age := re.search(r"Fitted (\d+) s ago", (await asyncio.to_thread(owner.request)).html):
            fits.append(time.perf_counter() - int(age[1]))
        await asyncio.wait([work], timeout=5)
    refits = sum(step > 2 for step in np.diff([0, *fits]))
    return np.array(timings), [error for error in work.result() if error], refits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--annotators", type=int, nargs="+", default=[200, 1000], help="up to 1,400")
    parser.add_argument("--seconds", type=float, default=50, help="after a ten-second ramp")
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--earlier-answers", type=int, default=200_000)
    parser.add_argument("--layout", choices=["terms", "story"], default="terms")
    parser.add_argument("--questions", action="store_true", help="six questions an item, with highlights and text")
    options = parser.parse_args()
    if psutil.LINUX:  # a socket for each annotator, here and in the server
        _, most = psutil.Process().rlimit(psutil.RLIMIT_NOFILE)
        psutil.Process().rlimit(psutil.RLIMIT_NOFILE, (most, most))
    print("annotators  requests  errors  refits  median ms  95% ms  99% ms  under 100 ms  server CPU ms/request")
    for annotators in options.annotators:
        with TemporaryDirectory() as scratch:
            make_study(Path(scratch), options.items, options.earlier_answers, options.layout, options.questions)
            with served(scratch) as (process, port, links):
                owner = Visitor(port, "", path="/owner")
                owner.request(link=links["owner"])
                cpu = sum(psutil.Process(process.pid).cpu_times()[:2])  # without the refits, which have their own
                timings, errors, refits = asyncio.run(crowd(port, annotators, options.seconds, owner))
                cpu = sum(psutil.Process(process.pid).cpu_times()[:2]) - cpu
        median, high, highest = 1000 * np.percentile(timings, [50, 95, 99])
        print(
            f"{annotators:10}  {len(timings):8}  {len(errors):6}  {refits:6}  {median:9.1f}  {high:6.1f}"
            f"  {highest:6.1f}  {np.mean(timings < 0.1):12.1%}  {1000 * cpu / len(timings):21.2f}",
            *map(repr, errors[:1]),
        )


if __name__ == "__main__":
    main()
