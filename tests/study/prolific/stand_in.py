"""A stand-in for Prolific's API on loopback, written from its documentation. It keeps account of the money."""

import json
import re
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.study.payments.exports import iso

TOKEN = "stand-in-token-1234"
PAGE_SIZE = 2


class StandIn(ThreadingHTTPServer):
    """`mishaps` are (pattern of a call, what goes wrong), each used once: throttle, fail, drop or late."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.rewards, self.bonuses, self.calls, self.mishaps = Counter(), Counter(), [], []
        self.shows_bonuses, self.cents_per_unit = True, 100
        self.before = self.after = lambda call: None
        self.key = rsa.generate_private_key(65537, 2048)
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def submit(self, participant, status="AWAITING REVIEW", seconds=900):
        self.submissions[f"s-{participant}"] = {
            "id": f"s-{participant}",
            "participant_id": participant,
            "status": status,
            "started_at": iso(time.time() - seconds),
            "time_taken": seconds,
            "ip": "192.0.2.7",
        }

    def token(self, participant, study="study1", age=0, key=None):
        claims = {"PROLIFIC_PID": participant, "SESSION_ID": f"s-{participant}", "STUDY_ID": study}
        payload = {"exp": time.time() + 120 - age, "aud": self.studies["study1"]["external_study_url"]}
        return jwt.encode(payload | {"prolific": claims}, key or self.key, "RS256", {"kid": "one"})

    def page(self, rows, query):
        start = (int(query["page"]) - 1) * PAGE_SIZE
        return (200, {"results": rows[start : start + PAGE_SIZE]}) if start < max(len(rows), 1) else (404, {})

    def answer(self, method, path, query, body):
        match method, *path.removeprefix("/api/v1").strip("/").split("/"):
            case "GET", ".well-known", "study", "jwks.json":
                public = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
                return 200, {"keys": [public | {"kid": "one", "use": "sig", "alg": "RS256"}]}
            case "POST", "studies":
                name = f"study{len(self.studies) + 1}"
                self.studies[name] = body | {"id": name, "status": "UNPUBLISHED"}
                return 201, self.studies[name]
            case "GET", "studies":
                return self.page(list(self.studies.values()), query)
            case "GET", "studies", name:
                return 200, self.studies[name]
            case "PATCH", "studies", name:
                study = self.studies[name]
                if (
                    study["status"] != "UNPUBLISHED"
                    and body["total_available_places"] < study["total_available_places"]
                ):
                    return 400, {"error": "places can only rise"}
                study |= body
                return 200, study
            case "POST", "studies", name, "transition" if self.studies[name]["status"] == "UNPUBLISHED":
                self.studies[name]["status"] = "ACTIVE"
                return 200, self.studies[name]
            case "GET", "submissions":
                shown = self.bonuses if self.shows_bonuses else Counter()
                rows = [
                    row | {"bonus_payments": [shown[name]] * (name in shown)} for name, row in self.submissions.items()
                ]
                return self.page(rows, query)
            case "POST", "submissions", "bulk-approve":
                for name in body["submission_ids"]:
                    if self.submissions[name]["status"] == "AWAITING REVIEW":
                        self.submissions[name]["status"] = "APPROVED"
                        self.rewards[name] += 1
                return 200, "The request to bulk approve has been made successfully."
            case "POST", "submissions", "bonus-payments":
                lines = (line.split(",") for line in body["csv_bonuses"].splitlines())
                batch = Counter({name: round(self.cents_per_unit * float(amount)) for name, amount in lines})
                self.batches[name := f"batch{len(self.batches) + 1}"] = batch
                return (
                    (201, {"id": name, "amount": batch.total()})
                    if batch.keys() <= self.submissions.keys()
                    else (400, {})
                )
            case "POST", "bulk-bonus-payments", name, "pay":
                self.bonuses += self.batches[name]
                return 202, "Bonus payments will be made asynchronously."
        return 400, {"error": "no such call"}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        prolific, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        prolific.calls.append(call := f"{self.command} {url.path}")
        found = next((one for one in prolific.mishaps if re.search(one[0], call)), None)
        mishap = found and prolific.mishaps.pop(prolific.mishaps.index(found))[1]
        if "well-known" not in call and self.headers["Authorization"] != f"Token {TOKEN}":
            status, content = 401, {"error": f"{self.headers['Authorization']} is not valid"}
        elif mishap in ("throttle", "fail") or prolific.before(call):
            status, content = 429 if mishap == "throttle" else 502, {}
        else:
            status, content = prolific.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        if mishap == "late":
            time.sleep(1.5)
        if mishap not in ("drop", "late") and not prolific.after(call):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass
