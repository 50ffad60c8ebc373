"""Sentence embeddings from an ONNX model on the Hugging Face hub or in a folder."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Floats, slices
from descant.core.errors import InputError, option
from descant.core.progress import track

EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub")
MAX_TOKENS = 128
BATCH = 32
EXPECTED = "A text model is a folder or a hub model that holds tokenizer.json and onnx/model.onnx (or model.onnx)"


def model_file(name: str, file: str, *alternatives: str) -> str:
    from huggingface_hub import hf_hub_download

    reason = f"it has no {file}"
    for candidate in (file, *alternatives):
        if (path := Path(name, candidate)).is_file():
            return str(path)
        if not Path(name).exists():
            try:
                return hf_hub_download(name, candidate)
            except (OSError, ValueError) as error:
                reason = f"it is not a folder, and the hub did not give its {file} ({str(error).splitlines()[0]})"
    raise InputError(f"Cannot load {name}: {reason}. {EXPECTED}, such as Xenova/all-MiniLM-L6-v2.")


@cache
def load_model(name: str) -> tuple[Any, Any]:
    """A model's tokenizer and network, once for each process."""
    if not all(map(find_spec, EXTRA)):
        raise InputError(
            f'{option("text_model")} needs the text extra. Run pip install ".[text]" in the source folder.'
        )
    from onnxruntime import InferenceSession
    from tokenizers import Padding, Tokenizer, Truncation

    vocabulary, network = model_file(name, "tokenizer.json"), model_file(name, "onnx/model.onnx", "model.onnx")
    try:
        tokenizer, session = Tokenizer.from_file(vocabulary), InferenceSession(network)
    except Exception as error:  # neither library has a narrower class for a damaged file
        raise InputError(f"Cannot load {name}: {error}. {EXPECTED}.") from error
    tokenizer.padding, tokenizer.truncation = Padding(), Truncation(MAX_TOKENS)
    return tokenizer.compile(), session


def embed_batch(name: str, texts: list[str]) -> Floats:
    tokenizer, session = load_model(name)
    encoded = tokenizer.encode_batch(texts)
    ids = np.array([text.ids for text in encoded], np.int64)
    mask = np.array([text.attention_mask for text in encoded], np.int64)
    offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    wanted = [port.name for port in session.get_inputs()]
    if strange := set(wanted) - set(offered):
        raise InputError(f"{name} asks for {min(strange)}, so it is not a sentence encoder. Choose another model.")
    states = session.run(None, {port: offered[port] for port in wanted})[0]
    pooled: Floats = (np.einsum("btd,bt->bd", states, mask) if states.ndim == 3 else states).astype(np.float32)
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True) + 1e-9
    return pooled


def embed(name: str, texts: pl.Series) -> Floats:
    """(texts, dimensions) unit vectors: the mean of each text's token states."""
    order = texts.str.len_bytes().to_numpy().argsort(kind="stable")  # like lengths need little padding
    batches = track(slices(len(texts), BATCH), "Embedding")
    pieces = [embed_batch(name, texts[order[batch]].to_list()) for batch in batches]
    vectors: Floats = np.concatenate(pieces)[order.argsort()]
    return vectors


class Meaning:
    """Gaussian likeness of embeddings to those of a fixed set of anchor texts."""

    def __init__(self, name: str, anchors: pl.Series) -> None:
        self.name, self.texts = name, anchors
        self.anchors = embed(name, anchors)
        self.width = np.float32(self.anchors.var(0).sum() + 1e-6)

    def features(self, texts: pl.Series) -> Floats:
        """The texts' embeddings; the anchors' are not computed again."""
        new = texts.filter(~texts.is_in(self.texts.implode())).unique()
        known = pl.concat([self.texts, new])
        rows = texts.replace_strict(known, pl.int_range(len(known), eager=True), return_dtype=pl.Int64)
        vectors: Floats = np.concatenate([self.anchors, embed(self.name, new)]) if len(new) else self.anchors
        return vectors.take(rows.to_numpy(), axis=0)

    def to_anchors(self, features: Floats) -> Floats:
        """(texts, anchors)"""
        likeness: Floats = np.exp((features @ self.anchors.T - 1) / self.width)
        return likeness
