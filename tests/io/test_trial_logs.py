"""jsPsych's and Gorilla's logs, in small files of their shapes."""

import json

import pytest

import descant
from descant import InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def trial(plugin, stimulus=None, response=None, **more):
    return {"rt": 1500, "stimulus": stimulus, "response": response, "trial_type": plugin, "subject": "s"} | more


@pytest.fixture(params=["a.json", "a.csv"])
def log(request, save):
    """jsPsych writes an object in a CSV cell as JSON."""

    def log(*trials):
        if request.param.endswith("json"):
            return save(list(trials), request.param)
        titles = list(dict.fromkeys(title for each in trials for title in each))
        cells = [[each.get(title, "") for title in titles] for each in trials]
        return save([titles, *([c if isinstance(c, str) else json.dumps(c) for c in row] for row in cells)])

    return log


def test_jspsych_keeps_only_responses_to_stimuli(log, said):
    path = log(
        trial("html-keyboard-response", "Welcome. Press any key.", " "),
        trial("html-button-response", "I agree to take part", 0),
        trial("html-keyboard-response", "+"),
        trial("audio-button-response", "a.wav", 1, choices=["joy", "fear"]),
        trial("audio-button-response", "b.wav", 0, choices=["joy", "fear"]),
        trial("survey-text", response={"age": "31"}),
    )
    study = descant.read(path)
    assert (said(path), study.account.set_aside) == (["a.wav s fear", "b.wav s joy"], {"event": 4})
    assert study.shard.seconds.tolist() == [1.5, 1.5]


def test_jspsych_surveys_about_an_item(log, said):
    path = log(*(trial("survey-likert", response={"joy": n, "awe": 4}, item=item) for n, item in enumerate("ab")))
    assert said(path, answer="response*", scale="0:4", where="question=joy") == ["a s joy 0", "b s joy 1"]
    assert list(descant.read(path, scale="0:4").questions) == ["joy", "awe"]


def test_jspsych_asks_what_was_shown(save, said):
    path = save("rt,button_pressed,left,utt,chosen,subid\n5,0,x,long,x,1\n6,0,y,short,y,1\n7,NA,,,,1\n")
    with pytest.raises(InputError, match=r"(?s)Which column says what was shown.*utt"):
        descant.read(path)
    assert said(path, item="utt", answer="chosen") == ["long 1 x", "short 1 y"]


def test_gorilla_events_revisions_and_two_questions(save, said):
    path = save(
        "Event Index,Participant Private ID,Trial Number,Zone Name,Zone Type,Response,Timed Out,clip\n"
        "1,7,BEGIN TASK,,,,,\n"
        "2,7,1,Zone1,content_audio,AUDIO STARTED,,a.mp3\n"
        "3,7,1,buttonA,response_button_text,joy,,a.mp3\n"
        "4,7,1,heat,response_slider,10,,a.mp3\n"
        "5,7,1,heat,response_slider_endValue,60,,a.mp3\n"
        "6,7,2,buttonB,response_button_text,fear,,b.mp3\n"
        "7,7,3,buttonB,response_button_text,,1,c.mp3\n"
        "END OF FILE\n"
    )
    assert said(path) == ["a.mp3 7 heat heat 60", "a.mp3 7 joy response", "b.mp3 7 fear response"]
    assert descant.read(path).account.set_aside == {"event": 3, "expired": 1, "revised": 1}


def test_gorilla_second_task_builder(save, said):
    path = save(
        "Participant Private ID,Trial Number,Display,Response Type,Response,Component Name,Spreadsheet: Word\n"
        "7,1,Intro,continue,,Continue Button,\n"
        "7,1,Trial,response,joy,Button Response,sun\n"
        "7,2,Trial,info,END,,rain\n"
        "7,2,Trial,response,fear,Button Response,rain\n"
    )
    assert said(path) == ["rain 7 fear", "sun 7 joy"]
