"""Gathers a study's files into one table of rows, and what is known beside them."""

from collections import Counter
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from descant.core.dataset import Account
from descant.core.errors import InputError
from descant.core.scheme import choose_scheme
from descant.io.combining import combine
from descant.io.encode.controls import one_row_each, platform_controls
from descant.io.files import Loader
from descant.io.files.cells import as_text
from descant.io.files.sheet import Sheet
from descant.io.files.splitting import BAR
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import Table
from descant.io.layouts.tables import long, ratings
from descant.io.options import ReadOptions, Request, Source, Sources, as_list
from descant.io.recognition import read_rows
from descant.io.scales import Scales, decide_scales, is_real, tally_values, without_strays
from descant.io.side_tables import Setting, under_own_ids


def gather(
    answers: Sources, items: Source | None, controls: Source | None, options: ReadOptions
) -> tuple[Rows, Setting, Account]:
    sources = as_list(answers)
    loader, request = Loader(options.get("encoding")), Request.of(options)
    folders = [Path(source) for source in sources if isinstance(source, str | PathLike) and Path(source).is_dir()]
    if not sources:
        raise InputError("No answers were given. Name a file, a frame or a study folder.")
    if folders and len(sources) > 1:
        raise InputError(
            f"{folders[0]} is a folder, which is read alone. To join a study with others, convert it first."
        )
    if folders:
        rows, setting, earlier = read_folder(folders[0], loader, request, options.get("participants"))
    else:
        rows, setting = (
            read_files(sources, loader, request, options),
            Setting(scheme=request.scheme, scales=request.scales),
        )
        earlier = {"totals": loader.totals}
    if (participants := options.get("participants")) is not None and not folders:
        rows = without_leavers(rows, participants, loader)
    rows, account = rows.settle()
    set_aside = dict(sorted((Counter(account.set_aside) + Counter(earlier)).items()))
    account = Account(account.read + sum(earlier.values()), account.kept, set_aside, loader.files)
    if rows.table.is_empty():
        raise InputError(f"{rows.name}: {account}, so there are no answers. Check the file, and what --answer chose.")

    setting = setting.with_tables(loader, items, controls)
    rows = under_own_ids(rows, setting.items)
    keys = platform_controls(rows) if setting.controls is None else setting.controls
    setting = replace(setting, controls=None if keys is None or keys.is_empty() else one_row_each(keys))
    if (known := options.get("known")) is not None:
        setting = replace(setting, known=loader.load(known, "known"))
    if "value" in rows.table:
        tally = tally_values(rows.table.filter(is_real(rows.table, setting.controls)))
        setting = replace(setting, scales=decide_scales(tally, setting.scales, setting.scheme, rows.names))
        rows, account = without_strays(rows, account, setting.scales, setting.controls)
    return rows, setting, account


def read_files(sources: list[Source], loader: Loader, request: Request, options: ReadOptions) -> Rows:
    files, identities = [], []
    for source in sources:
        sheet = loader.load(source, "answers")
        if not sheet.columns or (not len(sheet) and len(sources) == 1):
            raise InputError(f"{sheet.name} is empty: it has no answers. Check what was exported.")
        rows = read_rows(sheet, request, options.get("format"))
        files.append(replace(rows, pattern=request.pattern or rows.pattern))
        # Two people may agree on everything, so files that are known to be one each are told apart by their paths.
        path = Path(sheet.name).expanduser()
        digest = loader.files.get(str(path))
        identities.append(digest and str(path.resolve()) if request.annotator == "file" else digest)
    return combine(files, identities, request.annotator)


def read_folder(
    folder: Path, loader: Loader, request: Request, participants: Source | None
) -> tuple[Rows, Setting, dict[str, int]]:
    if not (folder / "study.toml").exists():
        raise InputError(f"{folder} is a folder with no study.toml. Name the files in it, as in {folder / '*.csv'}.")
    from descant.io.study import read_study

    study = read_study(folder, participants)
    if participants is not None:
        loader.load(participants, "participants")  # for its hash
    loader.files.update(study.files)
    sheet = Sheet.from_cells(str(folder), study.answers.columns, study.answers, 1)
    rows = (ratings if study.kind == "ratings" else long)(Table(sheet, Request()))
    table = rows.table.with_columns(study.answers.select("^even_round$"))
    scheme = choose_scheme(study.scheme, request.scheme.labels if request.scheme else ())
    controls = study.controls
    if study.kind == "single" and scheme and scheme.neutral:  # one option among the others, so that it can win or lose
        named = pl.col("labels").fill_null("").replace("", scheme.neutral[0])
        table, controls = table.with_columns(named), None if controls is None else controls.with_columns(named)
        scheme = replace(scheme, labels=(*scheme.labels, scheme.neutral[0]), neutral=())
    scales = Scales({"": study.scale, **request.scales.by_label} if study.scale else request.scales.by_label)
    setting = Setting(study.items, controls, None, scheme, study.kind, scales, str(folder / "items.csv"))
    return replace(rows, table=table, pattern=BAR), setting, study.set_aside


def without_leavers(rows: Rows, participants: Source, loader: Loader) -> Rows:
    from descant.io.participants import left_out

    name = loader.load(participants, "participants").name
    if "annotator" not in rows.table:
        raise InputError(f"{rows.name} has no annotators to look up in {name}. Name their column with --annotator.")
    people = as_text(rows.table["annotator"])
    reasons = left_out(participants, people.drop_nulls().unique())
    return rows.set_aside(pl.lit(people.replace_strict(reasons, default=None, return_dtype=pl.String)))
