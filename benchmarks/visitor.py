"""A participant's browser, small enough to run by the thousand beside the server that it visits."""

import html
import http.client
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit


@dataclass
class Page:
    status: int
    html: str
    headers: object = None

    @property
    def step(self):
        found = re.search(r'name="step" value="([^"]+)"', self.html)
        return found and found[1]

    @property
    def code(self):
        found = re.search(r"<code>(.*?)</code>", self.html)
        return found and found[1]

    @property
    def questions(self):
        """Each question's field name, text, and the value of each option."""
        found = []
        for block in self.html.split('<fieldset class="question')[1:]:
            block = '<fieldset class="part'.join(block.split('<fieldset class="part')[:2])  # the first question
            block = block.partition('<div class="passes">')[0]
            text = re.search(r'<span class="text[^>]*>(.*?)</span>', block, re.S)
            options = re.findall(r'value="(\w+)"[^>]*>([^<]+)</label>', block)
            name = re.search(r'name="(q\d+)', block)[1]
            found.append((name, text and html.unescape(text[1]), {html.unescape(label): v for v, label in options}))
        return found

    def form(self, choose):
        """The fields that answer each question with the labels `choose(text)`, or with "skip" or "cant_tell"."""
        return {"step": self.step} | {
            name: [options.get(label, label) for label in choose(text)] or ["none"]
            for name, text, options in self.questions
        }


class Visitor:
    def __init__(self, port, participant, submission=None, path="/"):
        link = {"PROLIFIC_PID": participant} | ({"SESSION_ID": submission} if submission else {})
        self.id, self.link, self.cookies = participant, f"{path}?{urlencode(link)}", {}
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def request(self, form=None, link=None, headers=()):
        headers = {"Cookie": "; ".join(map("=".join, self.cookies.items()))} | dict(headers)
        headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        body = None if form is None else urlencode(form, doseq=True)
        try:
            self.connection.request("GET" if form is None else "POST", link or self.link, body, headers)
            response = self.connection.getresponse()
            page = Page(response.status, response.read().decode(errors="surrogateescape"), response.headers)
        finally:
            self.connection.close()
        self.cookies |= dict(re.findall(r"^([^=]+)=([^;]*)", page.headers.get("Set-Cookie", "")))
        return page

    def send(self, form):
        page = self.request(form)
        return self.request() if page.status == 303 else page

    def start(self):
        """Consent and read the instructions."""
        page = self.request()
        for form in ({"agree": 1}, {}):
            page = self.send(form | {"step": page.step}) if page.step else page
        return page

    def finish(self, choose):
        page = self.request()
        page = page if page.questions else self.start()
        while page.questions:
            assert page.status == 200, page.html
            page = self.send(page.form(choose))
        return page


@contextmanager
def served(folder, port=0, **popen):
    """Runs `descant serve` on loopback. Gives the process, its port and the links that it printed."""
    command = [sys.executable, "-m", "descant", "serve", str(folder), "--port", str(port), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **popen) as process:
        try:
            links = json.loads(process.stdout.readline())
            yield process, urlsplit(links["owner"]).port, links
        finally:
            process.kill()
