"""Whole studies in which anything may happen next, against a panel that keeps its own books."""

import re
import shutil
from collections import Counter
from random import Random

import polars as pl
import pytest

import descant
from descant.api.payments import pay
from tests.study.payments.exports import row, save

REWARD = 0.1  # so low that top-ups are due


def joy(text):
    return ["joy"]


class Life:
    def __init__(self, seed, make_study, run, cli, tmp_path):
        self.random, self.make_study, self.run, self.cli, self.files = Random(seed), make_study, run, cli, tmp_path
        self.places, self.items, self.running = 5, 2, None
        self.panel, self.exports = {}, []  # the panel's own record of each person, as arguments of `row`
        self.visitors, self.finished, self.erased, self.withdrawn = {}, set(), set(), set()
        self.approvals, self.bonuses, self.sent = Counter(), Counter(), Counter()
        self.restart()

    def restart(self):
        now = self.running and self.running.now()
        if self.running:
            self.running.stop()
        budget = {"places": self.places, "answers_per_item": 6, "questions_per_person": 2}
        self.running = self.run(self.make_study(self.items, budget=budget, pay={"reward": REWARD}))
        self.running.ahead = now - self.running.now() if now else -30 * 86400
        for visitor in self.visitors.values():
            visitor.connection.port = self.running.port

    def edit(self):
        self.places += self.random.choice([-1, 2, 4]) if self.places > 1 else 2
        self.items += self.random.choice([0, 2])
        self.restart()

    def arrive(self):
        name = f"person{len(self.visitors)}x"
        if self.random.random() < 0.85:  # the others have made their id up
            self.panel[name] = {"status": "ACTIVE", "started": self.running.now()}
        self.running.ahead += 1
        free = int(re.search(r"(\d+) free", self.running.owner().request().html)[1])
        self.visitors[name] = self.running.visitor(name, f"s-{name}")
        assert (self.visitors[name].start().status == 200) == (free > 0)
        if self.random.random() < 0.6:
            self.running.ahead += self.random.randrange(120, 600)
            self.work(name)

    def work(self, name=None):
        """Anyone may open their link again: after dropping out, finishing or being erased."""
        name = name or self.random.choice(list(self.visitors))
        if self.visitors[name].finish(joy).code:
            assert name not in self.erased & self.finished
            self.finished.add(name)
            self.erased.discard(name)
            if (record := self.panel.get(name)) and record["status"] == "ACTIVE":
                record.update(status="AWAITING REVIEW", completed=self.running.now())

    def idle(self):
        self.running.ahead += 31 * 60

    def change_on_panel(self):
        if self.panel:
            record = self.panel[self.random.choice(list(self.panel))]
            if self.random.random() < 0.4:
                record["revoked"] = True
            elif record["status"] != "APPROVED":
                record["status"] = self.random.choice(["RETURNED", "TIMED-OUT", "SCREENED OUT"])

    def export(self):
        names = list(self.panel)
        whole = self.random.random() < 0.7
        if rows := [row(name, **self.panel[name]) for name in (names if whole else names[len(names) // 2 :])]:
            path = save(self.files / f"export{len(self.exports)}.csv", rows, times=self.random.random() < 0.7)
            revoked = {one["Participant id"] for one in rows if one["Age"] == "CONSENT_REVOKED"}
            self.exports.append((path, whole, revoked))

    def pay(self):
        path, whole, revoked = self.random.choice([*self.exports[-3:], (None, True, set())])
        options = ["--participants", shutil.copy(path, self.files / "copy.csv")] if path else []
        options += ["--record"] * (record := self.random.random() < 0.7)
        fails, before = self.random.random() < 0.15, self.people()
        result = self.cli("pay", self.running.folder, *options, "--out", __file__ if fails else "pay")
        if result.exit_code:
            assert fails or "lists none of the annotators" in result.stderr
            assert self.people().equals(before)
            return
        people = pl.read_csv("pay/people.csv", infer_schema=False)
        self.withdrawn |= revoked & set(before["participant"])
        unknown = set(people.filter(reason="unknown to the panel")["participant"])
        unknown -= set(before.filter(reason="unknown to the panel")["participant"])
        assert not whole or unknown.isdisjoint(self.panel)
        lines = {name: (self.files / f"pay/{name}.csv").read_text().split() for name in ("approve", "top-up")}
        listed = {line.removeprefix("s-") for line in lines["approve"]} | set(self.approvals)
        assert self.finished - self.erased <= listed | set(pl.read_csv("pay/review.csv")["participant"])
        if record:
            self.send(**{name.replace("-", "_"): content for name, content in lines.items()})

    def send(self, approve, top_up):
        self.sent.update(approve + top_up)
        for name in (line.removeprefix("s-") for line in approve):
            self.approvals[name] += 1
            assert name in self.finished and self.approvals[name] == 1
            if name in self.panel and self.panel[name]["status"] == "AWAITING REVIEW":
                self.panel[name].update(status="APPROVED", reviewed=self.running.now())
        for name, amount in (line.removeprefix("s-").split(",") for line in top_up):
            self.bonuses[name] += float(amount)

    def forget(self):
        if names := self.people()["participant"].to_list():
            descant.forget(self.running.folder, name := self.random.choice(names))
            self.erased.add(name)
            self.withdrawn.discard(name)
            stored = b"".join(path.read_bytes() for path in self.running.folder.glob("study.sqlite*"))
            assert not re.search(f"(?<!s-){name}".encode(), stored)

    def people(self):
        return pay(self.running.folder).people

    def check(self):
        people = self.people()
        assert self.withdrawn == set(people.filter(reason="consent withdrawn")["participant"])
        for name, topped_up in people.select("participant", "topped_up").rows():
            assert topped_up == pytest.approx(self.bonuses[name])


@pytest.mark.parametrize("seed", [0, 1, 2, 17])
def test_nobody_is_paid_twice_lost_or_brought_back(seed, make_study, run, cli, tmp_path):
    life = Life(seed, make_study, run, cli, tmp_path)
    steps = {life.arrive: 6, life.work: 3, life.idle: 1, life.change_on_panel: 3, life.export: 3, life.pay: 5}
    steps |= {life.forget: 1.5, life.edit: 1, life.restart: 0.3}
    life.arrive()
    for step in life.random.choices(list(steps), list(steps.values()), k=70):
        life.running.ahead += 1
        step()
        life.check()
    assert life.approvals
    life.cli("pay", life.running.folder, "--out", "pay")
    kept = [path.read_text() for path in tmp_path.glob("pay/recorded-*/*.csv")]
    assert Counter("".join(kept).split()) == life.sent
