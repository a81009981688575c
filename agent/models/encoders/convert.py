"""Turn a BERT, RoBERTa or DeBERTa model from safetensors into a graph that onnxruntime can run.

The hub has no ONNX file for these models, and exporting one would need PyTorch.
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

BLOCK = 128  # weights that share one scale


def convert(source: Path, folder: Path) -> Iterator[float]:
    """Writes the graph, the word table and the tokenizer to `folder`. Yields the share done."""
    config = json.loads((source / "config.json").read_text())
    weights = {
        name.removeprefix("deberta.").removeprefix("roberta.").removeprefix("bert."): array
        for name, array in load_file(source / "model.safetensors").items()
    }
    folder.mkdir()
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, folder / name)
    # The words are most of the weights. Outside the graph, only the rows in use are ever read.
    np.save(folder / "words.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))

    graph = _Graph(weights, config)
    x = graph.embed()
    for number in range(layers := config["num_hidden_layers"]):
        x = graph.layer(x, f"encoder.layer.{number}")
        if number + 1 == layers * 2 // 3:  # later layers keep only what their own task needs
            graph.output(graph.op("ReduceMean", x, np.array([0]), keepdims=0), "meaning")
        yield (number + 1) / layers
    graph.output(graph.point(x) if "qa_outputs.bias" in weights else graph.classify(x), "scores")
    onnx.save(graph.model(), folder / "model.onnx", save_as_external_data=True, location="weights")
    shutil.copymode(folder / "model.onnx", folder / "weights")  # other accounts may share them


class _Graph:
    """Each method adds nodes, and returns the name of what they compute."""

    def __init__(self, weights: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.heads, self.width = config["num_attention_heads"], config["hidden_size"]
        self.relative = config.get("relative_attention", False)  # DeBERTa's; BERT has none
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def embed(self) -> str:
        x = "words"
        if not self.relative:
            for table, rows in (("position", "places"), ("token_type", "sides")):
                weights = self.weight(f"embeddings.{table}_embeddings.weight")
                x = self.op("Add", x, self.op("Gather", weights, rows))
        return self.normalise(x, "embeddings")

    def layer(self, x: str, name: str) -> str:
        x = self.add(x, self.attend(x, f"{name}.attention.self"), f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(x, f"{name}.intermediate.dense"))
        return self.add(x, inner, f"{name}.output")

    def classify(self, x: str) -> str:
        pooled = self.op("Gather", x, np.array([0]))
        pooled = self.op("Gelu" if self.relative else "Tanh", self.linear(pooled, "pooler.dense"))
        weights = self.weight("classifier.weight"), self.weight("classifier.bias")
        return self.op("Gemm", pooled, *weights, transB=1)

    def point(self, x: str) -> str:
        """For each token, a score as the start of an answer and a score as its end."""
        weights = self.weight("qa_outputs.weight"), self.weight("qa_outputs.bias")
        return self.op("Gemm", x, *weights, transB=1)

    def output(self, x: str, name: str) -> None:
        self.nodes.append(helper.make_node("Identity", [x], [name]))

    def attend(self, x: str, name: str) -> str:
        suffix = "_proj" if self.relative else ""
        query = self.by_head(self.linear(x, f"{name}.query{suffix}"))
        key = self.by_head(self.linear(x, f"{name}.key{suffix}"))
        value = self.by_head(self.linear(x, f"{name}.value{suffix}"))
        scores = self.op("MatMul", query, self.op("Transpose", key, perm=[0, 2, 1]))
        terms = 1
        if self.relative:
            forward = self.by_distance(query, f"{name}.key_proj", "distances")
            back = self.by_distance(key, f"{name}.query_proj", "distances_back")
            back = self.op("Transpose", back, perm=[0, 2, 1])
            scores, terms = self.op("Sum", scores, forward, back), 3
        scale = np.array((terms * self.width / self.heads) ** -0.5, np.float32)
        mixed = self.op("MatMul", self.op("Softmax", self.op("Mul", scores, scale)), value)
        mixed = self.op("Transpose", mixed, perm=[1, 0, 2])
        return self.op("Reshape", mixed, np.array([-1, self.width]))

    def by_distance(self, x: str, name: str, distances: str) -> str:
        """Each word against its distance from each other word. No text changes these vectors."""
        table = self.weight("encoder.rel_embeddings.weight")
        table = table - table.mean(-1, keepdims=True)
        table /= np.sqrt(table.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        table = table * self.weight("encoder.LayerNorm.weight")
        table += self.weight("encoder.LayerNorm.bias")
        table = table @ self.weight(f"{name}.weight").T + self.weight(f"{name}.bias")
        table = table.reshape(len(table), self.heads, -1).transpose(1, 2, 0)
        in_use = self.op("Slice", table, "nearest", "farthest", np.array([2]))
        return self.op("GatherElements", self.op("MatMul", x, in_use), distances, axis=2)

    def by_head(self, x: str) -> str:
        x = self.op("Reshape", x, np.array([0, self.heads, -1]))
        return self.op("Transpose", x, perm=[1, 0, 2])

    def add(self, x: str, update: str, name: str) -> str:
        return self.normalise(self.op("Add", x, self.linear(update, f"{name}.dense")), name)

    def linear(self, x: str, name: str) -> str:
        """With 8-bit weights, which give float32's answers in less time and memory."""
        matrix = self.weight(f"{name}.weight")
        blocks = matrix.reshape(len(matrix), -1, BLOCK)
        scales = np.maximum(np.abs(blocks).max(-1), 1e-9) / 127
        packed = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        shape = {"N": matrix.shape[0], "K": matrix.shape[1], "bits": 8, "block_size": BLOCK}
        product = self.op(
            "MatMulNBits", x, packed, scales, domain="com.microsoft", accuracy_level=4, **shape
        )
        return self.op("Add", product, self.weight(f"{name}.bias"))

    def normalise(self, x: str, name: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=self.config["layer_norm_eps"])

    def weight(self, name: str) -> NDArray[np.float32]:
        return self.weights[name].astype(np.float32)

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def model(self) -> onnx.ModelProto:
        def floats(name: str, shape: Sequence[int | str]) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

        indexes: dict[str, list[int | str]] = {"places": ["n"], "sides": ["n"]}
        if self.relative:
            square: list[int | str] = [self.heads, "n", "n"]
            indexes = {"distances": square, "distances_back": square}
            indexes |= {"nearest": [1], "farthest": [1]}
        inputs = [floats("words", ["n", self.width])]
        inputs += [
            helper.make_tensor_value_info(k, TensorProto.INT64, v) for k, v in indexes.items()
        ]
        outputs = [floats("scores", ["rows", "labels"]), floats("meaning", [self.width])]
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)
