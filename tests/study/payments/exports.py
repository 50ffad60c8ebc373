"""Exports in the shape of Prolific's."""

from datetime import UTC, datetime

import polars as pl


def iso(time):
    return time and datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def row(participant, status, started, completed=None, reviewed=None, revoked=False):
    private = {"Total approvals": "389", "Fluent languages": "English, Welsh", "Age": "31", "Sex": "DATA_EXPIRED"}
    return {
        "Submission id": f"s-{participant}",
        "Participant id": participant,
        "Status": status,
        "Custom study tncs accepted at": "Not Applicable",
        "Started at": iso(started),
        "Completed at": iso(completed),
        "Reviewed at": iso(reviewed),
        "Archived at": iso(completed),
        "Time taken": completed and str(round(completed - started)),
        "Completion code": "C1" if completed else "NOCODE",
    } | (dict.fromkeys(private, "CONSENT_REVOKED") if revoked else private)


def save(path, rows, times=True):
    table = pl.from_dicts(rows, dict.fromkeys(rows[0], pl.String))
    (table if times else table.drop("^.* at$")).write_csv(path)
    return path
