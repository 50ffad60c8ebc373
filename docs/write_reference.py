"""Writes reference.md from the library's signatures and docstrings.

python docs/write_reference.py
"""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from textwrap import dedent
from typing import Any

import descant

PAGE = Path(__file__).with_name("reference.md")
OPENING = """# API reference

Every public function and result. [The library](library.md) says what they have in common. In the examples,
`answers.csv`, `items.csv`, `controls.csv` and `truth.csv` are those of `descant simulate --controls 6`.

`python docs/write_reference.py` makes this page from the docstrings."""


def functions() -> dict[str, Any]:
    public = {name: getattr(descant, name) for name in descant.__all__}
    found = {name: value for name, value in public.items() if inspect.isfunction(value)}
    found["simulation.simulate_story"] = descant.simulation.simulate_story
    found |= {f"prolific.{name}": getattr(descant.prolific, name) for name in ("create", "publish", "sync", "pay")}
    return dict(sorted(found.items()))


def one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def linked(text: str) -> str:
    return re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)


def describe_function(name: str, function: Any) -> Iterator[str]:
    opening, *parts = re.split(r"^(Args|Returns|Raises|Example):\n", inspect.getdoc(function) or "", flags=re.MULTILINE)
    sections = {title: dedent(body).strip() for title, body in zip(parts[::2], parts[1::2], strict=True)}
    parameters = inspect.signature(function).parameters
    positional = [each.name for each in parameters.values() if each.kind != each.KEYWORD_ONLY]
    keywords = ["*", "..."] * (len(positional) < len(parameters))
    # Only the names, since each version of Python prints a union in its own way.
    classes = re.findall(r"\b(?!Union)[A-Z]\w+", str(inspect.signature(function).return_annotation))
    returned = " | ".join(dict.fromkeys(classes))
    call = f"descant.{name}({', '.join(positional + keywords)}) -> {returned}"
    yield f"### {name}\n\n`{call}`\n\n{linked(opening.strip())}"

    def with_default(keyword: str) -> str:
        default = parameters[keyword].default
        return f"`{keyword}={default!r}`" if isinstance(default, str | int | float) else f"`{keyword}`"

    _, *entries = re.split(r"^((?:\w+,\s+)*\w+):\s", sections["Args"], flags=re.MULTILINE)
    rows = (
        f"| {', '.join(map(with_default, re.findall(r'[a-z_0-9]+', names)))} | {linked(one_line(meaning))} |"
        for names, meaning in zip(entries[::2], entries[1::2], strict=True)
    )
    yield "\n".join(["| argument | meaning |", "|---|---|", *rows])
    yield from (f"**{title}:** {linked(sections[title])}" for title in ("Returns", "Raises") if title in sections)
    yield f"```pycon\n{sections['Example']}\n```"


def describe_result(result: type[descant.Result]) -> Iterator[str]:
    yield f"### {result.__name__}"
    if (text := result.__doc__) and not text.startswith(f"{result.__name__}("):  # a dataclass's own is its signature
        yield linked(inspect.cleandoc(text))
    members = {name: inspect.getattr_static(result, name, None) for name in (*result.figures, *result.shown)}
    meanings = {name: each.__doc__ for name, each in members.items() if isinstance(each, property | cached_property)}
    if members:
        yield "\n".join(
            f"- `.{name}`" + f": {one_line(meanings[name])}" if meanings.get(name) else f"- `.{name}`"
            for name in members
        )


def reference() -> str:
    classes = (getattr(descant, name) for name in sorted(descant.__all__))
    results = [each for each in classes if inspect.isclass(each) and descant.Result in each.__mro__[1:]]
    parts = [OPENING, "## Functions", ", ".join(f"[{name}](#{name.replace('.', '')})" for name in functions())]
    parts += [part for name, function in functions().items() for part in describe_function(name, function)]
    parts += ["## Results", "Each also has `summary()`, `facts()`, `files()` and `write(out)`."]
    return "\n\n".join(parts + [part for result in results for part in describe_result(result)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
