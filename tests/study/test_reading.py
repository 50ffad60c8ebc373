import descant


def test_none_of_these_is_one_more_option_of_a_single_choice(make_study, run):
    question = {"kind": "single", "labels": ["joy", "fear", "anger"], "neutral": "neutral"}
    running = run(make_study(1, question=question))
    for name, choice in [("ann", ["joy"]), ("bob", ["joy"]), ("cy", ["fear"]), ("di", ["anger"]), ("ed", [])]:
        person = running.visitor(name)
        person.send(person.start().form(lambda _, choice=choice: choice))
    study = descant.read(running.folder)
    assert (study.task.kind.name, study.account.kept) == ("single", 5)
    assert sorted(study.table()["labels"]) == ["anger", "fear", "joy", "joy", "neutral"]
    assert descant.aggregate(running.folder, model="mv").labels["labels"].to_list() == ["joy"]


def test_a_later_questions_neutral_box_leaves_the_controls_keys_alone(study):
    tone = {"name": "tone", "kind": "single", "labels": ["warm", "cold"], "neutral": "neither", "required": False}
    keys = {"item": ["k"], "labels": [""], "text": ["The bus stops here."]}
    running = study(1, keys, question=[{"labels": ["joy", "fear"]}, tone])
    running.visitor("ann").finish(lambda text: [] if "bus" in text else ["joy"])
    assert descant.screen(running.folder).annotators["controls", "missed"].rows() == [(1, 0)]
