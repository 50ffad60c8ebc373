"""`ask` against a stand-in on loopback, which does what each item's text tells it to."""

import json
import math
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import polars as pl
import pytest
import tomli_w

import descant
from descant.core.errors import DescantWarning, InputError

KEY = "secret-key-123"
QUESTION = {
    "kind": "single",
    "labels": ["joy", "fear"],
    "definitions": {"joy": "Pleasure."},
    "prompt": "Which feeling?",
}


def first_option(schema):
    if schema["type"] == "object":
        return {
            name: first_option(inner) if name != "fear" or inner["type"] != "boolean" else False
            for name, inner in schema["properties"].items()
        }
    return schema["enum"][0] if "enum" in schema else True


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        item = body["messages"][-1]["content"].splitlines()[-1]
        server.requests.append((item, body, dict(self.headers)))
        is_first = sum(item == earlier for earlier, *_ in server.requests) == 1
        if server.status or (item == "throttle" and is_first) or (item == "fail" and server.failing):
            status = server.status or (429 if item == "throttle" else 500)
            return self.reply(status, {"error": {"message": f"No, {self.headers['Authorization']}."}})
        if lacked := server.lacking & body.keys():
            return self.reply(400, {"error": {"message": f"Unsupported parameter: {min(lacked)}"}})
        if item == "hang" and is_first:
            time.sleep(1.5)
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        content = json.dumps(first_option(schema)) if schema else '```json\n{"labels": "joy"}\n```'
        message = {"content": {"nonsense": '{"labels": "banana"}', "chatter": "Sure!"}.get(item, content)}
        choice = {"message": {"refusal": "I cannot."} if item == "refuse" else message}
        if body.get("logprobs") and content == '{"labels": "joy"}':
            joy, fear = ({"token": token, "logprob": math.log(p)} for token, p in (("joy", 0.6), ("f", 0.2)))
            ends = [{"token": token, "logprob": 0, "top_logprobs": []} for token in content.split("joy")]
            choice["logprobs"] = {"content": [ends[0], joy | {"top_logprobs": [joy, fear]}, ends[1]]}
        return self.reply(200, "<html>" if item == "garbage" else {"model": "tiny-2026", "choices": [choice]})

    def reply(self, status, content):
        with suppress(OSError):
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "retry-after-ms": "5",
                "Location": "/moved",
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("DESCANT_LLM_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.status, server.lacking, server.failing = [], None, set(), True
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(texts, question=QUESTION, **columns):
        (folder := tmp_path / "study").mkdir(exist_ok=True)
        pl.DataFrame({"item": [f"i{n}" for n in range(len(texts))], "text": texts} | columns).write_csv(
            folder / "items.csv"
        )
        settings = {"question": question, "budget": {"places": 1}, "wording": {"instructions": "Judge the speaker."}}
        (folder / "study.toml").write_text(tomli_w.dumps(settings))
        return folder

    return make


def test_mishaps_are_retried_or_counted_and_nothing_is_asked_twice(study, server, tmp_path):
    folder = study(["plain", "throttle", "hang", "fail", "refuse", "nonsense", "chatter", "plain"])
    with pytest.warns(DescantWarning, match=r"failed.*\[key\]"):
        result = descant.ask(folder, server.address, "tiny", confirm=True, timeout=1)
    assert result.facts()["items"] == {"answered": 4, "refused": 1, "unusable": 2, "unanswered": 1, "with media": 0}
    assert result.machines.rows() == [
        (f"i{n}", "tiny", "joy", pytest.approx(0.75), pytest.approx(0.25)) for n in (0, 1, 2, 7)
    ]
    with (tmp_path / "out/replies.jsonl").open("a") as journal:
        journal.write('\n{"llm": "cut sho')
    server.requests, server.failing = [], False
    for _ in range(2):
        result = descant.ask(folder, server.address, "tiny", confirm=True)
    assert [item for item, *_ in server.requests] == ["fail"] and len(pl.read_csv("out/machines.csv")) == 5
    run = json.loads((tmp_path / "out/ask.json").read_text())
    assert (
        run["served_models"] == ["tiny-2026"]
        and run["system_prompt"] == server.requests[0][1]["messages"][0]["content"]
    )
    assert all(part in run["system_prompt"] for part in ("Judge the speaker.", "Which feeling?", "joy: Pleasure."))
    assert not any(KEY in path.read_text() for path in (tmp_path / "out").iterdir())


def test_nothing_is_sent_without_a_yes(study, server, cli, tmp_path):
    folder = study(["one", "two"])
    assert "2 requests" in descant.ask(folder, server.address, "tiny").summary()
    result = cli("ask", folder, "--endpoint", server.address, "--llm", "tiny")
    assert result.exit_code and f"127.0.0.1:{server.server_port}, in 2 requests" in result.stderr
    assert not server.requests and not (tmp_path / "out").exists()
    assert cli("ask", folder, "--endpoint", server.address, "--llm", "tiny", "--yes", "--limit", 1).exit_code == 0
    assert len(server.requests) == 1


def test_the_key_comes_from_one_variable_only(study, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "invented-other")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: invented-other")
    descant.ask(study(["one"]), server.address, "first", confirm=True)
    monkeypatch.delenv("DESCANT_LLM_KEY")
    both = descant.ask(study(["one"]), server.address, "second", confirm=True)
    assert [headers.get("Authorization") for *_, headers in server.requests] == [f"Bearer {KEY}", None]
    assert "invented-other" not in repr(server.requests) and both.machines["annotator"].to_list() == ["first", "second"]


@pytest.mark.parametrize(("status", "most"), [(401, 1), (404, 1), (307, 1), (503, 60)])
def test_an_endpoint_that_answers_nothing_is_left_soon(study, server, status, most):
    server.status = status
    with pytest.raises(InputError, match=r"\[key\]"):
        descant.ask(study(list(map(str, range(100)))), server.address, "tiny", confirm=True, concurrency=2)
    assert len(server.requests) <= most


def test_a_response_that_is_no_completion_is_explained(study, server):
    with pytest.raises(InputError, match="no chat completion"):
        descant.ask(study(["garbage"]), server.address, "tiny", confirm=True)


def test_an_endpoint_without_probabilities_or_schemas_still_answers(study, server):
    server.lacking = {"logprobs", "temperature", "response_format"}
    result = descant.ask(study(["one", "two"]), server.address, "tiny", confirm=True)
    assert result.machines.rows() == [("i0", "tiny", "joy"), ("i1", "tiny", "joy")]
    assert Counter(item for item, *_ in server.requests) == {"one": 4, "two": 1} and "does without" in result.summary()


def test_several_questions_follow_their_conditions_and_the_analysis_reads_the_result(study, server):
    questions = [
        {"name": "emotions", "labels": ["joy", "fear"]},
        {"name": "strength", "kind": "ratings", "labels_from": "emotions", "lowest": 1},
        {
            "name": "cause",
            "kind": "single",
            "labels": ["a", "b"],
            "only_if": {"question": "emotions", "labels": ["fear"]},
        },
    ]
    folder = study(
        ["She wept.", "Well.", "Oh.", "Hm."],
        questions,
        ask=[False, True, True, True],
        speaker=["", "Ann", "Bo", "Cy"],
        media=["", "", "", "a.png"],
    )
    result = descant.ask(folder, server.address, "tiny", confirm=True)
    assert result.machines.filter(item="i1").drop("item", "annotator").to_dicts() == [
        {"question": "emotions", "labels": "joy", "value_joy": None},
        {"question": "strength", "labels": None, "value_joy": 1},
    ]
    assert "She wept.\nAnn: Well.\n\nThe item:\nBo: Oh." in server.requests[1][1]["messages"][1]["content"]
    assert result.facts()["items"]["with media"] == 1

    descant.ask(study(list("abcdefgh")), server.address, "tiny", confirm=True, out="single")
    answers = pl.DataFrame(
        [(f"i{n}", who, ["joy", "fear"][n % 2]) for n in range(6) for who in "xyz"],
        ["item", "annotator", "labels"],
        orient="row",
    )
    assert "over 8 items" in descant.aggregate(answers, machines="single/machines.csv").summary()


@pytest.mark.parametrize("name", ["machines.csv", "replies.jsonl"])
def test_the_users_own_file_is_found_before_anything_is_sent(study, server, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="move it away"):
        descant.ask(study(["one"]), server.address, "tiny", confirm=True, out=tmp_path)
    assert not server.requests and (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    "address", ["127.0.0.1:{port}", "http://me:pw@127.0.0.1:{port}/v1", "http://127.0.0.1:{port}/?key=k"]
)
def test_an_address_holds_no_secret(study, server, address):
    with pytest.raises(InputError, match="without a query or password"):
        descant.ask(study(["one"]), address.format(port=server.server_port), "tiny", confirm=True)
