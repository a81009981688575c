"""Scores how well a passage answers a question, with a 23-million-parameter BERT.

A small model cannot tell an answer from a passage that only shares its words; this can. It is
downloaded with SmolLM2, and everything works without it. Six layers take little enough numpy
that no second runtime is needed.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Array = NDArray[np.float32]

LAYERS, HEADS = 6, 12
MAX_QUESTION_CHARACTERS = 400
MAX_TOKENS = 256


class Reranker:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        self._weights = {k.removeprefix("bert."): v for k, v in load_file(weights).items()}
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()

    def score(self, question: str, passage: str) -> float:
        """Log-odds: above 0, the passage more likely answers the question than not."""
        pair = self._tokenizer.encode((question[:MAX_QUESTION_CHARACTERS], passage))
        ids, sides = pair.ids[:MAX_TOKENS], pair.type_ids[:MAX_TOKENS]
        x = (
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.token_type_embeddings.weight"][sides]
            + self._weights["embeddings.position_embeddings.weight"][: len(ids)]
        )
        x = self._normalise(x, "embeddings")
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            x = self._add(
                x, self._attend(x, f"{layer}.attention.self"), f"{layer}.attention.output"
            )
            y = self._linear(x, f"{layer}.intermediate.dense")
            gelu = 0.5 * y * (1 + np.tanh(0.79788456 * (y + 0.044715 * y * y * y)))
            x = self._add(x, gelu, f"{layer}.output")
        return float(self._linear(np.tanh(self._linear(x[0], "pooler.dense")), "classifier")[0])

    def _attend(self, x: Array, name: str) -> Array:
        query, key, value = (
            self._linear(x, f"{name}.{part}").reshape(len(x), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Array = shares / shares.sum(-1, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(len(x), -1)

    def _add(self, x: Array, update: Array, name: str) -> Array:
        return self._normalise(x + self._linear(update, f"{name}.dense"), name)

    def _linear(self, x: Array, name: str) -> Array:
        result: Array = x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _normalise(self, x: Array, name: str) -> Array:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        weights = self._weights
        result: Array = x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]
        return result


load = lru_cache(maxsize=1)(Reranker)
