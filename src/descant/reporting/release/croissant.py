"""Croissant 1.0 metadata, by which catalogues and loaders understand the files."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

import polars as pl

from descant.reporting.release.columns import ColumnGroup

TERMS = (
    "citeAs", "column", "equivalentProperty", "extract", "field", "fileObject", "fileProperty", "fileSet", "format",
    "includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex",
    "repeated", "replace", "samplingRate", "separator", "source", "subField", "transform",
)  # fmt: skip
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
} | {term: f"cr:{term}" for term in TERMS}


def croissant(
    about: Mapping[str, Any], files: Mapping[str, bytes], columns: Mapping[str, Sequence[ColumnGroup]]
) -> dict[str, Any]:
    """`files` are Parquet files by path, and `columns` describe those of each folder."""
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        **about,
        "distribution": [file_object(path, content) for path, content in files.items()],
        "recordSet": [record_set(path, columns[path.partition("/")[0]]) for path in files],
    }


def file_object(path: str, content: bytes) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": path,
        "name": path,
        "contentUrl": path,
        "contentSize": f"{len(content)} B",
        "encodingFormat": "application/x-parquet",
        "sha256": sha256(content).hexdigest(),
    }


def record_set(path: str, columns: Sequence[ColumnGroup]) -> dict[str, Any]:
    name = path.removesuffix(".parquet").removeprefix("data/").replace("/", "-")
    fields: dict[str, Any] = {}
    for group in columns:
        for column, dtype in group.table.schema.items():
            key = f"{name}/{re.sub(r'[^A-Za-z0-9_-]', '_', column)}"
            key += f"-{len(fields)}" * (key in fields)
            fields[key] = {
                "@type": "cr:Field",
                "@id": key,
                "name": column,
                "description": group.meaning,
                **data_type(dtype),
                "source": {"fileObject": {"@id": path}, "extract": {"column": column}},
            }
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": list(fields.values())}


def data_type(dtype: Any) -> dict[str, Any]:
    if isinstance(dtype, pl.List):
        return data_type(dtype.inner) | {"repeated": True}
    if dtype.is_numeric():
        return {"dataType": "sc:Integer" if dtype.is_integer() else "sc:Float"}
    return {"dataType": "sc:Boolean" if dtype == pl.Boolean else "sc:Text"}
