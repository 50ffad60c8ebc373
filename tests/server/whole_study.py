"""A study with every kind of question, for the tests with and without a browser."""

import json

TEXT = "👨‍👩‍👧 We won, and Zoe\u0308 cannot stop smiling! 本当に嬉しい"
QUESTIONS = [
    {
        "name": "emotions",
        "labels": ["joy", "fear", "anger"],
        "prompt": "Which emotions?",
        "definitions": {"joy": "Pleasure at **something good**."},
        "examples": {"joy": ["She said yes!"]},
    },
    {
        "name": "intensity",
        "kind": "ratings",
        "prompt": "How strong?",
        "labels_from": "emotions",
        "lowest": 1,
        "highest": 3,
        "points": {"1": "Slight", "2": "Moderate", "3": "Strong"},
    },
    {
        "name": "valence",
        "kind": "ratings",
        "prompt": "How pleasant?",
        "labels": ["valence"],
        "lowest": -50,
        "highest": 50,
        "slider": True,
    },
    {"name": "words", "kind": "highlight", "prompt": "Which words?", "labels_from": "emotions"},
    {
        "name": "why",
        "kind": "text",
        "prompt": "Why?",
        "required": False,
        "max_length": 30,
        "only_if": {"question": "emotions", "labels": ["joy"]},
    },
]
QUESTIONNAIRE = [
    {"name": "gender", "prompt": "Your gender?", "labels": ["Woman", "Man", "Another"], "when": "before"},
    {"name": "remarks", "kind": "text", "prompt": "Any remarks?"},
]
ITEMS = {"item": ["a"], "text": [TEXT]}


def responses(running):
    return {name: json.loads(marks) for name, marks in running.rows("SELECT question, marks FROM responses")}


def span(phrase, label):
    return {"start": TEXT.index(phrase), "end": TEXT.index(phrase) + len(phrase), "label": label}
