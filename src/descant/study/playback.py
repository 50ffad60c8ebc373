"""Which media files browsers can show, judged by what is inside them."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from descant.core.errors import warn
from descant.core.phrases import quoted
from descant.core.progress import track

MEDIA_TYPES = {
    f".{suffix}": f"{kind}/{subtype or suffix}"
    for kind, formats in {
        "image": "png jpg:jpeg jpeg gif webp avif svg:svg+xml",
        "audio": "mp3:mpeg wav ogg oga:ogg opus:ogg flac m4a:mp4 aac",
        "video": "mp4 m4v:mp4 webm ogv:ogg mov:quicktime",
    }.items()
    for suffix, _, subtype in (name.partition(":") for name in formats.split())
}
# What today's common browsers decode without special hardware, under MediaInfo's names.
PICTURES = {"PNG", "JPEG", "GIF", "WebP", "avif", "Bitmap"}
CONTAINERS = {"MPEG-4", "QuickTime", "WebM", "Matroska", "Ogg", "Wave", "FLAC", "MPEG Audio", "ADTS"}
CODECS = {"AVC", "VP8", "VP9", "AV1", "AAC", "MPEG Audio", "Opus", "Vorbis", "FLAC", "PCM"}


class Playback(NamedTuple):
    element: str  # image, audio or video
    problem: str | None = None


def media_type(name: str) -> str:
    return MEDIA_TYPES[Path(name).suffix.lower()]


def playback(path: Path) -> Playback:
    from pymediainfo import MediaInfo

    suffix = path.suffix.lower()
    if suffix not in MEDIA_TYPES:
        return Playback("image", f"the ending {suffix!r}")
    element = media_type(path.name).partition("/")[0]
    if suffix == ".ogv":  # nearly always Theora, which Chrome and Firefox have dropped
        return Playback(element, "Ogg video")
    with path.open("rb") as file:
        if suffix == ".svg":  # MediaInfo does not know SVG
            return Playback(element, None if b"<svg" in file.read() else "damaged, or not SVG")
        info = MediaInfo.parse(file, parse_speed=0)
    container, streams = info.general_tracks[0].format, [*info.video_tracks, *info.audio_tracks]
    if container and container not in (PICTURES if element == "image" else CONTAINERS):
        return Playback(element, f"{container} inside")
    if not container or (element != "image" and not streams):
        return Playback(element, f"damaged, or no {element} inside")
    if element == "image":
        return Playback(element)
    unsupported = [f"{stream.format} {stream.track_type.lower()}" for stream in streams if stream.format not in CODECS]
    # Recordings of speech often come in a video's container.
    return Playback(element if info.video_tracks else "audio", " and ".join(unsupported) or None)


def check_playback(files: Mapping[str, Path]) -> dict[str, str]:
    """Warn of the files that browsers may not show. Gives the element that shows each, by its name in `files`."""
    found = {name: playback(path) for name, path in track(files.items(), "Checking media formats")}
    faulty = defaultdict(list)
    for name, (_, problem) in found.items():
        if problem:
            faulty[problem].append(name)
    if faulty:
        causes = "; ".join(f"{quoted(names, 5)} ({problem})" for problem, names in faulty.items())
        warn(
            f"Many browsers cannot show {causes}. Answers to what does not show are set aside. "
            "Convert pictures to PNG or JPEG, sound to MP3, and video to MP4 (H.264 with AAC)."
        )
    return {name: element for name, (element, _) in found.items()}
