"""Run a converted model on a pair of texts."""

import json
import threading
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from cachetools import cached
from numpy.typing import NDArray
from tokenizers import Tokenizer

MAX_TOKENS = 384  # the cost grows faster than the length, and callers choose short texts
MAX_ANSWER_TOKENS = 20


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_text())
        self._words = folder / "words.npy"
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.truncation = tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        # One pair at a time on one core, so that a class's checks leave the others for its turns.
        self._running = threading.Lock()

    def scores(self, first: str, second: str) -> dict[str, float]:
        """The log-odds of each label. Of a pair that is too long, the first text is cut."""
        pair = self._tokenizer.encode((first, second))
        ids, sides = np.array(pair.ids), np.array(pair.type_ids, dtype=np.int64)
        if len(ids) > MAX_TOKENS:
            tail = min(int(sides.sum()) + 1, MAX_TOKENS // 2)
            kept = np.r_[: MAX_TOKENS - tail, len(ids) - tail : len(ids)]
            ids, sides = ids[kept], sides[kept]
        scores = self._run("scores", ids, sides)[0]
        return dict(zip(self._config["id2label"].values(), map(float, scores), strict=True))

    def answers(self, question: str, passage: str, count: int) -> list[tuple[int, int, float]]:
        """Where the likeliest start and end, each with its log-odds against there being none."""
        ids = np.array(self._tokenizer.encode((question, passage)).ids[:MAX_TOKENS])
        starts, ends = self._run("scores", ids, np.zeros_like(ids)).T
        odds = starts[:, None] + ends - starts[0] - ends[0]
        first = len(self._tokenizer.encode(question).ids) + 1
        length = np.arange(len(ids)) - np.arange(len(ids))[:, None]
        odds[(length < 0) | (length >= MAX_ANSWER_TOKENS)] = -np.inf
        odds[:first] = odds[:, -1] = -np.inf
        found: list[tuple[int, int, float]] = []
        while len(found) < count and odds.max() > -np.inf:
            start, end = np.unravel_index(odds.argmax(), odds.shape)
            before, through = (
                len(self._tokenizer.decode(ids[first:at].tolist())) for at in (start, end + 1)
            )
            found.append((before, through, float(odds[start, end])))
            odds[: end + 1, start:] = -np.inf  # all that overlap it
        return found

    def meaning(self, text: str) -> NDArray[np.float32]:
        """A vector that is alike for texts of a like kind."""
        ids = np.array(self._tokenizer.encode(text).ids[:MAX_TOKENS])
        return self._run("meaning", ids, np.zeros_like(ids))

    def _run(self, output: str, ids: NDArray[Any], sides: NDArray[Any]) -> NDArray[np.float32]:
        # Mapped afresh each time, or the whole table would creep into memory.
        inputs = {"words": np.load(self._words, mmap_mode="r")[ids].astype(np.float32)}
        if self._config.get("relative_attention"):
            inputs |= self._distances(len(ids))
        else:
            first = 2 if self._config["model_type"] == "roberta" else 0
            inputs |= {"places": np.arange(len(ids), dtype=np.int64) + first, "sides": sides}
        with self._running:
            return np.asarray(self._session.run([output], inputs)[0])

    def _distances(self, length: int) -> dict[str, NDArray[Any]]:
        """DeBERTa tells near words apart exactly, and far ones on a logarithmic scale."""
        buckets = self._config["position_buckets"]
        exact, longest = buckets // 2, self._config["max_position_embeddings"] - 1
        apart = np.arange(length)[:, None] - np.arange(length)
        far = np.log(np.maximum(abs(apart), exact) / exact) / np.log(longest / exact)
        far = (np.ceil(far * (exact - 1)) + exact) * np.sign(apart)
        rows = np.where(abs(apart) <= exact, apart, far).astype(np.int64) + buckets
        nearest, heads = rows.min(), (self._config["num_attention_heads"], 1, 1)
        return {
            "distances": np.tile(rows - nearest, heads),
            "distances_back": np.tile(rows.T - nearest, heads),
            "nearest": np.array([nearest]),
            "farthest": np.array([rows.max() + 1]),
        }


@cached({}, condition=threading.Condition())
def load(folder: Path) -> Encoder:
    """One copy for the whole process, however many ask for it at once."""
    return Encoder(folder)
