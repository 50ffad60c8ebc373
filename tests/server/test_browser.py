"""Each kind of task, completed in Chromium."""

import wave

from playwright.sync_api import expect

from descant.core.scheme import SCHEMES
from tests.server.browsing import begin, given, on_desktop, press

STORY = [
    ("", "The ferry had been gone an hour when Mara reached the pier."),
    ("Mara", "No. No, it can't have left. I ran the whole way!"),
    ("", "An old man looked up from mending his net."),
    ("Tobias", "There's my boat, if you don't mind the smell of herring."),
    ("Mara", "You would really take me? Oh, thank you!"),
    ("", "They pushed off as the first stars came out."),
]
JAPANESE = [
    ("", "真央が桟橋に着いたとき、船はもう出たあとだった。"),
    ("真央", "うそでしょう。ずっと走ってきたのに！"),
    ("", "網を繕っていた老人が顔を上げた。"),
    ("源蔵", "魚くさくてもよければ、わしの舟があるよ。"),
    ("真央", "本当に乗せてくれるの？　ありがとう！"),
    ("", "一番星が出るころ、二人は舟を出した。"),
]
TRAINING = {
    "practice": [{"text": "We won!", "explanation": "Most people see happiness here."}],
    "comprehension": [{"question": "Whose impression do we want?", "options": ["Mine", "Others'"], "answer": "Mine"}],
}


def story(lines):
    return [
        {"item": f"line{n}", "position": n, "speaker": speaker, "text": text, "ask": bool(speaker)}
        for n, (speaker, text) in enumerate(lines)
    ]


def test_a_story_from_consent_to_debrief(page, study):
    labels = list(SCHEMES["nakamura"].labels)
    running = study(
        story(STORY), title="Feelings in stories", question={"labels": labels, "neutral": "neutral"}, training=TRAINING
    )
    page.goto(running.address)
    page.audit("identify")
    page.get_by_role("textbox").fill("ann")
    press(page, "Continue")
    page.audit("consent")
    press(page, "I agree")
    press(page, "Continue")
    page.get_by_label("happiness").check()
    press(page, "Check")
    expect(page.get_by_text("Most people see happiness")).to_be_visible()
    page.audit("practice")
    press(page, "Continue")
    page.get_by_label("Others'").check()
    press(page, "Continue")
    page.audit("comprehension")
    page.get_by_label("Mine").check()
    press(page, "Continue")

    assert page.locator(".text").all_inner_texts() == [text for _, text in STORY]
    first, second, third = page.get_by_role("group").all()[:3]
    first.get_by_label("neutral").check()
    first.get_by_label("sadness").check()
    first.get_by_label("surprise").check()
    second.get_by_label("anger").check()
    second.get_by_label("neutral").check()
    page.reload()
    assert page.locator("input:checked").count() == 3
    page.audit("story")
    press(page, "Finish")
    expect(third).to_be_focused()
    page.audit("unanswered")
    third.get_by_label("Can’t tell").check()
    press(page, "Finish")

    expect(page.locator("code")).to_have_text(running.app.loaded.code)
    assert (
        page.get_by_role("link").get_attribute("href").endswith(f"/submissions/complete?cc={running.app.loaded.code}")
    )
    page.audit("debrief")
    assert given(running).select("item", "labels").rows() == [("line1", "sadness|surprise"), ("line3", "")]


def test_a_story_in_japanese(page, study):
    question = {"labels": list(SCHEMES["nakamura-ja"].labels), "neutral": "中立"}
    running = study(story(JAPANESE), title="物語の感情", language="ja", question=question)
    begin(page, running)
    for line in page.locator(".question").all():
        line.get_by_label("喜").check()
    page.audit("japanese")
    press(page, "回答を終える")
    assert given(running)["labels"].to_list() == ["喜"] * 3


def test_terms_by_mouse_and_by_keyboard(page, study):
    question = {"kind": "single", "labels": list(SCHEMES["plutchik"].labels), "time_limit": 120}
    running = study({"item": ["harvest", "verdict", "lullaby"]}, title="Words and feelings", question=question)
    begin(page, running)
    page.get_by_label("joy").click()
    page.get_by_label("fear").click()
    page.audit("term")
    press(page, "Next")
    for keys in (["3", "Enter"], ["Tab", "ArrowDown", "Tab", "Enter"]):
        with page.expect_navigation():
            for key in keys:
                page.keyboard.press(key)
    assert given(running)["labels"].to_list() == ["fear", "trust", "joy"]


def test_ratings(page, study):
    running = study({"item": ["a"], "text": ["The letter finally came this morning."]}, question={"kind": "ratings"})
    begin(page, running)
    page.get_by_label("Skip").check()
    for label, point in {"joy": "4", "fear": "1", "anger": "0"}.items():
        page.get_by_role("group", name=label, exact=True).get_by_label(point).check()
    page.audit("ratings")
    press(page, "Finish")
    assert given(running).select("label", "value").rows() == [("joy", 4), ("fear", 1), ("anger", 0)]


def test_images_audio_and_video_play(page, make_study, run):
    folder = make_study({"item": ["a", "b", "c"], "media": ["a.svg", "b.wav", "c.webm"]}, question={"kind": "single"})
    (folder / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="400"><circle cx="450" cy="200" r="180"/></svg>'
    )
    with wave.open(str(folder / "b.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    film = page.evaluate("""async () => {
        const canvas = document.createElement("canvas"), recorder = new MediaRecorder(canvas.captureStream());
        const drawing = setInterval(() => canvas.getContext("2d").fillRect(0, 0, 300 * Math.random(), 150), 20);
        recorder.start(200);
        let data;
        do ({ data } = await new Promise((resolve) => (recorder.ondataavailable = resolve))); while (!data.size);
        const rest = new Promise((resolve) => (recorder.ondataavailable = resolve));
        recorder.stop();
        clearInterval(drawing);
        return [...new Uint8Array(await new Blob([data, (await rest).data]).arrayBuffer())];
    }""")
    (folder / "c.webm").write_bytes(bytes(film))
    begin(page, run(folder))
    tags = []
    for button in ("Next", "Next", "Finish"):
        media = page.locator("img, audio, video")
        tags.append(media.evaluate("element => element.localName"))
        expect(media).to_have_js_property(
            *{"img": ("naturalWidth", 900), "audio": ("duration", 1), "video": ("videoWidth", 300)}[tags[-1]]
        )
        page.audit(tags[-1])
        page.get_by_label("joy").check()
        press(page, button)
    assert sorted(tags) == ["audio", "img", "video"]


@on_desktop
def test_time_runs_out_once_and_then_waits(page, study):
    running = study(2, question={"kind": "single", "time_limit": 120})
    page.clock.install()
    begin(page, running)
    running.ahead = 121
    page.clock.fast_forward(121_000)
    expect(page.get_by_role("heading")).to_have_text("Time is up")
    assert running.rows("SELECT outcome FROM assignments WHERE shown_at") == [("timed out",)]
    press(page, "Continue")
    expect(page.get_by_text("Question 2 of 2")).to_be_visible()


def test_markup_shows_as_text_to_participants_and_the_owner(page, study):
    markup = "<img src=x onerror=alert(1)><b>{{7*7}}</b>"
    items = {"item": [markup], "speaker": [markup], "text": [markup]}
    running = study(items, title=markup, question={"labels": [markup, "joy"]}, pay={"reward": 1.5})
    begin(page, running, markup)
    assert page.get_by_text(markup).count() == 4
    page.get_by_role("checkbox", name=markup).check()
    press(page, "Finish")
    running.refit()
    page.goto(f"{running.address}/owner?key={running.app.secret}")
    expect(page.locator("#people td").first).to_have_text(markup)
    expect(page.locator("#estimates td").first).to_have_text(markup)
    assert page.locator("img").count() == 0
    page.audit("owner")


@on_desktop
def test_the_owners_page_updates_itself(page, study):
    running = study()
    page.clock.install()
    page.goto(f"{running.address}/owner?key={running.app.secret}")
    running.visitor("ann").finish(lambda text: ["joy"])
    page.clock.fast_forward(5000)
    expect(page.locator("#people td").first).to_have_text("ann")
