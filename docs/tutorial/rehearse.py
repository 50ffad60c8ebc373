"""Sends a simulated crowd through the tutorial's study, which must be served: python rehearse.py [ADDRESS]"""

import csv
import html
import re
import sys
from pathlib import Path
from random import Random

import httpx

PEOPLE = 10
GUESSERS = {10}  # last, so that it cannot matter how soon the server notices them
DISSENTERS = {5, 8}


def rows(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def strengths(cell):
    return {label: int(strength) for label, strength in re.findall(r"(\w+):(\d)", cell)}


READINGS = {row["text"]: row for row in rows("readings.csv")}
KEYS = {row["text"]: row["labels"] for row in rows("study/controls.csv")}


def feelings(person, text, labels):
    """The emotions that this person ticks, each with its strength."""
    random = Random(f"{person} {text}")
    if person in GUESSERS:
        return {random.choice(labels): random.randint(1, 3)}
    if text in KEYS:
        return {KEYS[text]: 3}
    usual, other = strengths(READINGS[text]["usual"]), strengths(READINGS[text]["other"])
    if person in DISSENTERS and other:
        usual, other = other, usual
    seen = {label: strength for label, strength in usual.items() if random.random() < 0.85}
    seen |= {label: strength for label, strength in other.items() if random.random() < 0.35}
    seen |= {label: 1 for label in labels if random.random() < 0.03}
    return {label: min(3, max(1, strength + random.choice([-1, 0, 0, 0, 1]))) for label, strength in seen.items()}


def filled_in(person, page):
    """The form that answers a page: consent, the instructions or an item."""
    form = {"step": re.search(r'name="step" value="(.*?)"', page)[1], "agree": 1}
    if text := re.search(r'<span class="text.*?>(.*?)</span>', page):
        boxes = re.findall(r'data-label="(\w+)"><input type="checkbox" name="(.*?)" value="(\d+)"', page)
        scales = dict(re.findall(r'<fieldset class="scale.*?data-label="(\w+)".*?name="(.*?)"', page, re.DOTALL))
        felt = feelings(person, html.unescape(text[1]), [label for label, _, _ in boxes])
        form[boxes[0][1]] = [value for label, _, value in boxes if label in felt] or "none"
        form |= {scales[label]: strength for label, strength in felt.items()}
    return form


def take_part(person, address):
    """Whether this person reached the completion code."""
    link = f"{address}/?PROLIFIC_PID=simulated-{person}&SESSION_ID=submission-{person}"
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
        page = browser.get(link).text
        while 'name="step"' in page:
            page = browser.post(link, data=filled_in(person, page)).raise_for_status().text
    return "<code>" in page


if __name__ == "__main__":
    address = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"
    try:
        print(sum(take_part(person, address) for person in range(1, PEOPLE + 1)), "simulated people finished.")
    except httpx.ConnectError:
        sys.exit(f"Nothing answers at {address}. Is `descant serve study` running in another terminal?")
