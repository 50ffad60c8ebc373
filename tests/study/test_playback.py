import shutil
from pathlib import Path

import pytest

import descant
from descant.study.playback import playback
from tests.server.serving import open_app

MEDIA = Path(__file__).with_name("media")


@pytest.mark.parametrize(
    ("name", "element", "problem"),
    [
        ("red.png", "image", None),
        ("silence.mp3", "audio", None),
        ("h264.mov", "video", None),
        ("vp8.webm", "video", None),
        ("voice.webm", "audio", None),
        ("hevc.mov", "video", "HEVC video"),
        ("mpeg4.mp4", "video", "MPEG-4 Visual video"),
        ("alac.m4a", "audio", "ALAC audio"),
        ("vp8.ogv", "video", "Ogg video"),
    ],
)
def test_a_file_is_judged_by_its_content(name, element, problem):
    assert playback(MEDIA / name) == (element, problem)


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.mp3", "a.mp4", "a.tiff"])
@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", (MEDIA / "h264.mov").read_bytes()[:200]], ids=len)
def test_a_failed_download_is_noticed(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert playback(tmp_path / name).problem


def test_the_owner_is_told_at_design_and_at_serve(tmp_path):
    shutil.copytree(MEDIA, tmp_path, dirs_exist_ok=True)
    (tmp_path / "clips.csv").write_text("item,media\na,hevc.mov\nb,h264.mov\n")
    with pytest.warns(descant.DescantWarning, match=r"cannot show 'hevc.mov' \(HEVC video\)\."):
        descant.design(tmp_path / "clips.csv", scheme="ekman", control_ratio=0).write(tmp_path / "study")
    with pytest.warns(descant.DescantWarning, match=r"cannot show 'media/\w+.mov' \(HEVC video\)\."):
        open_app(tmp_path / "study").db.close()
