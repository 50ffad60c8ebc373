"""Best-worst answers and pairs in the platforms' exports, against the plain layouts."""

import json

import pytest

import descant
from descant import InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

BEST_WORST = "item1,item2,item3,best,worst,annotator\nsun,fog,rain,rain,sun,u\nfog,hail,sun,fog,hail,v\n"
PAIRS = "left,right,winner,annotator\nsun,fog,fog,1\nrain,sun,rain,2\n"


def test_mturk_best_and_worst(save, said):
    path = save(
        "HITId,WorkerId,AssignmentStatus,Input.word1,Input.word2,Input.word3,Answer.best,Answer.worst\n"
        "h,u,Approved,sun,fog,rain,3,1\ng,v,Approved,fog,hail,sun,1,2\ng,w,Rejected,fog,hail,sun,1,2\n",
        "batch.csv",
    )
    assert said(path) == said(save(BEST_WORST))
    assert descant.read(path).account.set_aside == {"rejected": 1}


def test_label_studio_pairwise(save, said):
    given = [(1, "sun", "fog", "right"), (2, "rain", "sun", "left")]

    def task(n, left, right, side):
        result = [{"from_name": "better", "type": "pairwise", "value": {"selected": side}}]
        annotations = [{"id": n, "completed_by": n, "result": result}]
        return {"id": n, "data": {"text_b": right, "text_a": left}, "annotations": annotations}

    flat = [[n, n, n, json.dumps([{"selected": side}]), left, right] for n, left, right, side in given]
    flat = save([["annotation_id", "annotator", "id", "better", "text1", "text2"], *flat], "flat.csv")
    assert said(save([task(*each) for each in given], "a.json")) == said(flat) == said(save(PAIRS))


def test_potato_best_and_worst_need_their_tuples(save, said):
    given = [("u", ["sun", "fog", "rain"], "C", "A"), ("v", ["fog", "hail", "sun"], "A", "B")]
    lines, joined = [], []
    for n, (who, ids, best, worst) in enumerate(given):
        lines.append({"instance_id": n, "user_id": who, "labels": {"bws": {"best": best, "worst": worst}}})
        members = [{"source_id": name, "position": place} for name, place in zip(ids, "ABC", strict=True)]
        joined.append(lines[-1] | {"_bws_items": members[::-1]})
    assert said(save(joined, "a.jsonl")) == said(save(BEST_WORST))
    with pytest.raises(InputError, match="comparisons whose items the file does not list"):
        descant.read(save(lines, "a.jsonl"))


def test_a_comparison_beside_a_choice(save):
    header = "HITId,WorkerId,Input.word1,Input.word2,Input.word3,Answer.best,Answer.worst,Answer.sure\n"
    path = save(header + "h,u,sun,fog,rain,rain,sun,yes\nh,v,sun,fog,rain,fog,sun,no\n")
    with pytest.warns(descant.DescantWarning, match="left out: 'sure'"):
        assert descant.read(path).task.kind.name == "comparison"
    assert descant.read(path, answer="sure").labels == ("no", "yes")
