"""Potato, Argilla, doccano, Zooniverse, Ground Truth and LeWiDi, in small files of their shapes."""

import json
import zipfile

import pandas as pd
import polars as pl
import pytest

import descant
from descant import DescantWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def instance(item, **labels):
    time = {"time_string": "Time spent: 0d 0h 1m 3s "}
    return {
        "id": item,
        "displayed_text": "Hi",
        "label_annotations": labels,
        "span_annotations": {},
        "behavioral_data": time,
    }


def test_potato_names_people_by_their_folders(tmp_path, save, said):
    for name, mood in (("ann", "joy"), ("bob", "fear")):
        (tmp_path / name).mkdir()
        pages = [
            instance("consent.html", agree={"Yes": "true"}),
            instance("a", mood={mood: "true"}, n={"scale_2": "2"}),
        ]
        save(pages, f"{name}/annotated_instances.jsonl")
    files = sorted(tmp_path.glob("*/*.jsonl"))
    assert said(files, scale="1:5") == ["a ann joy mood", "a ann n n 2", "a bob fear mood", "a bob n n 2"]
    study = descant.read(files, answer="mood")
    assert (study.account.set_aside, set(study.shard.seconds)) == ({"survey": 2}, {63})


def test_potato_shortcuts_boxes_and_sliders(save, said):
    lines = [
        instance(
            "a", mood={"joy": "1"}, faults={"long": "faults:::long", "rude": "faults:::rude"}, heat={"slider": "70"}
        ),
        instance("b", mood={"fear": "2"}, heat={"slider": "5"}, why={"text_box": "No reason"}),
    ]
    path = save([line | {"user_id": "u"} for line in lines], "all.jsonl")
    assert said(path, answer=["mood", "faults"]) == [
        "a u joy mood",
        "a u long|rude faults",
        "b u  faults",
        "b u fear mood",
    ]
    assert said(path, answer="heat") == ["a u heat 70", "b u heat 5"]
    assert "why" not in descant.read(path).questions


@pytest.mark.parametrize(
    "content",
    [
        "user,instance_id,displayed_text,mood:::joy,mood:::fear\nu,a,Hi,true,\nu,b,Eek,,true\n",
        "User ID,Mood.joy,Mood.fear,Instance ID\nu,1.0,,a\nu,,2.0,b\n",
        "instance_id,user_id,mood.joy,mood.fear\na,u,joy,\nb,u,,fear\n",
        [
            {"instance_id": item, "user_id": "u", "labels": {"mood": {m: m}}}
            for item, m in (("a", "joy"), ("b", "fear"))
        ],
        json.dumps(
            {
                "user_id": "u",
                "instance_id_ordering": ["a", "b", "c"],
                "instance_id_to_label_to_value": {
                    item: [[{"schema": "mood", "name": mood}, mood]] for item, mood in (("a", "joy"), ("b", "fear"))
                },
            }
        ),
    ],
)
def test_potato_exports_agree(content, save, said):
    assert said(save(content, "a.jsonl")) == ["a u joy", "b u fear"]


def test_argilla_nested_flattened_and_first_version(save, said):
    given = [{"value": ["joy", "awe"], "user_id": "u", "status": "submitted"}, {"value": ["fear"], "user_id": "v"}]
    given.append({"value": ["awe"], "user_id": "w", "status": "draft"})
    flat = {"id": "a", "text": "Hi", "mood.suggestion": ["calm"], "mood.responses": [each["value"] for each in given]}
    flat |= {"mood.responses.users": [*"uvw"], "mood.responses.status": ["submitted", "submitted", "draft"]}
    sources = [
        save([{"id": "a", "fields": {"text": "Hi"}, "responses": {"mood": given}}], "nested.json"),
        save([flat], "flat.json"),
        save(pd.DataFrame([flat]).to_csv(index=False)),
        pl.DataFrame([flat]),
        pl.DataFrame([{"external_id": "a", "text": "Hi", "mood": given, "mood-suggestion": ["calm"]}]),
    ]
    for source in sources:
        assert said(source) == ["a u awe|joy", "a v fear"]
        assert descant.read(source).account.set_aside == {"draft": 1}


def test_argilla_rankings_are_not_sets_of_labels(save):
    orders = [{"value": list(order), "user_id": order} for order in ("abc", "bca", "cab")]
    moods = [{"value": "joy", "user_id": "abc"}]
    with pytest.warns(DescantWarning, match=r"rankings \('order'\)"):
        assert descant.read(save([{"id": 1, "responses": {"order": orders, "mood": moods}}], "a.json")).labels == (
            "joy",
        )


def test_doccano_zip_with_examples_that_a_member_never_saw(tmp_path, said):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as packed:
        for name, labels in (("ann", [["joy", "awe"], []]), ("bob", [[], ["fear"]])):
            lines = ({"id": n, "text": f"Line {n}", "label": own, "Comments": []} for n, own in enumerate(labels))
            packed.writestr(f"{name}.jsonl", "\n".join(map(json.dumps, lines)))
    assert (said(path), descant.read(path).account.set_aside) == (["0 ann awe|joy", "1 bob fear"], {"unannotated": 2})


def test_doccano_shared_annotations_have_no_annotator(save, said):
    assert said(save("id,text,label,Comments\n1,Hi,awe#joy,\n2,Oh,joy,\n", "all.csv")) == ["1 awe|joy", "2 joy"]


def classifications(*rows):
    times = json.dumps({"started_at": "2026-02-23T16:16:35.000Z", "finished_at": "2026-02-23T16:16:39.500Z"})
    header = ["classification_id", "user_name", "workflow_id", "metadata", "annotations", "subject_ids"]
    return [header, *([n, who, 7, times, json.dumps(tasks), 900] for n, (who, tasks) in enumerate(rows))]


def test_zooniverse_tasks(save, said):
    mood = {"task": "T0", "task_label": "**Mood?**", "value": "Joy, mostly"}
    seen = {
        "task": "T2",
        "task_label": "Seen?",
        "value": [{"choice": "FOX", "answers": {"HOWMANY": "1"}}, {"choice": "OWL"}],
    }
    drawn = {"task": "T3", "task_label": "Mark", "value": [{"x": 1, "y": 2, "tool": 0}]}
    path = save(classifications(("u", [mood, {"task": "T1", "value": [seen, drawn]}]), ("v", [mood])))
    assert said(path, answer="T2 Seen?") == ["900 u FOX|OWL"]
    with pytest.warns(DescantWarning, match=r"drawings \('T3 Mark'\); questions about each choice"):
        first, _ = descant.read(path).questions.values()
    assert (first.labels, first.shard.seconds.tolist()) == (("Joy, mostly",), [4.5, 4.5])


def test_zooniverse_damaged_row(save):
    header, row = classifications(("u", []))
    with pytest.raises(InputError, match="row 2: this is not as Zooniverse writes it"):
        descant.read(save([header, [*row[:4], '[{"task": "T0", "val', 900]]))


def test_ground_truth_requests_with_one_object_each(save, said):
    def request(name, text, *labels):
        forms = ({"mood": {"label": label}, "rationale": f"Just so, {n}"} for n, label in enumerate(labels))
        given = [{"workerId": f"w{n}", "annotationData": {"content": json.dumps(form)}} for n, form in enumerate(forms)]
        return save([{"datasetObjectId": "0", "dataObject": {"content": text}, "annotations": given}], name)

    files = [request("a.json", "Hi", "joy", "awe"), request("b.json", "Eek", "fear")]
    assert said(files) == ["Eek w0 fear", "Hi w0 joy", "Hi w1 awe"]


def test_ground_truth_worker_responses(tmp_path, save, said):
    for item in "01":
        (tmp_path / item).mkdir()
        given = [{"answerContent": {"crowd-classifier": {"label": "joy"}}, "workerId": "w", "timeSpentInSeconds": item}]
        save(json.dumps({"answers": given}), f"{item}/2026-01-01.json")
    assert said(sorted(tmp_path.glob("*/*.json"))) == ["0 w joy", "1 w joy"]


def test_ground_truth_manifest_is_aggregated(save):
    line = {"source": "Hi", "mood": 0, "mood-metadata": {"class-name": "joy", "job-name": "moods"}}
    with pytest.raises(InputError, match=r"aggregated report.*consolidation-request"):
        descant.read(save([line, line], "output.jsonl"))


def test_lewidi_of_2023_with_further_questions(save, said):
    record = {"text": "Hi", "annotation task": "irony", "annotations": "0,1", "annotators": "A,B", "hard_label": "0"}
    record["other_info"] = {"other_annotations": {"rude": "1,1"}, "annotators group": "x,y"}
    assert said(save(json.dumps({"1": record}))) == ["1 A 0 irony", "1 A 1 rude", "1 B 1 irony", "1 B 1 rude"]


def test_lewidi_of_2025_whose_splits_reuse_ids(save, said):
    def split(name, text, given):
        record = {
            "annotation task": "nli",
            "text": {"context": text},
            "annotators": ",".join(given),
            "annotations": given,
        }
        return save(json.dumps({"1": record}), name)

    files = [split("train.json", "Hi", {"A": "yes,maybe", "B": "no"}), split("dev.json", "Eek", {"B": "no"})]
    assert said(files) == ["Eek B no", "Hi A maybe|yes", "Hi B no"]


def test_lewidi_scales_are_ratings(save, said):
    record = {"annotation task": "alike", "annotators": "A,B,C", "annotations": {"A": "-4", "B": "0", "C": "5"}}
    assert said(save(json.dumps({"1": record}))) == ["1 A alike -4", "1 B alike 0", "1 C alike 5"]


def test_doccano_entities_are_read_as_its_triples_are(save, said):
    line = {"id": 1, "text": "So glad", "Comments": []}
    entity = {"id": 9, "label": "joy", "start_offset": 3, "end_offset": 7}
    found = said(save([line | {"entities": [entity], "relations": []}], "ann.jsonl"))
    assert found == said(save([line | {"label": [[3, 7, "joy"]]}], "ann.jsonl"))
    assert found == ['1 ann [{"start":3,"end":7,"label":"joy"}]']
