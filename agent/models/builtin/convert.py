"""Turns SmolLM's published weights into the GGUF file that llama.cpp runs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from numpy.typing import NDArray

from agent.events import Json

# By the `model_type` in config.json: the architecture, and how text is split into words.
_FAMILIES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}
_ROWS_AT_ONCE = 4096  # the embeddings of a large vocabulary would take gigabytes in one piece
# Errors cost most in these: the embeddings, which also score the next token, attention's values,
# and what the first two layers write. The last two kinds add 2% to a four-bit file.
_SENSITIVE = re.compile(r"embed_tokens|v_proj|layers\.[01]\.mlp\.down_proj")


def convert(source: Path, target: Path, quantisation: str = "Q8_0") -> Iterator[float]:
    """Yields the fraction that is done."""
    config = json.loads((source / "config.json").read_bytes())
    architecture, splitter = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    _describe(writer, config)
    _add_tokenizer(writer, source, splitter)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    shards = sorted(source.glob("*.safetensors"))
    done, total = 0, sum(shard.stat().st_size for shard in shards)
    for name, bits in (tensor for shard in shards for tensor in _tensors(shard)):
        done += bits.nbytes
        if count := heads.get(name.split(".")[-2]):
            # Rotary embeddings pair neighbouring rows in llama.cpp, and half-heads in the source.
            bits = bits.reshape(count, 2, -1, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
        kind = Type[quantisation]
        if bits.ndim == 1:
            kind = Type.F32
        elif _SENSITIVE.search(name):
            kind = Type.Q8_0
        new_name = names.get_name(name, try_suffixes=(".weight",))
        assert new_name, name
        writer.add_tensor(new_name, _quantised(bits, kind), raw_dtype=kind)
        yield done / total

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def convert_to_four_bits(source: Path, target: Path) -> Iterator[float]:
    return convert(source, target, "Q4_0")


def _quantised(bits: NDArray[np.uint16], kind: Type) -> NDArray[np.generic]:
    pieces = []
    for start in range(0, len(bits), _ROWS_AT_ONCE):
        # A bfloat16 is the upper half of a float32.
        weights = (bits[start : start + _ROWS_AT_ONCE].astype(np.uint32) << 16).view(np.float32)
        pieces.append(gguf.quants.quantize(weights, kind))
    return np.concatenate(pieces)


def _describe(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, splitter: str) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    types = {
        token["content"]: gguf.TokenType.CONTROL
        if token["special"]
        else gguf.TokenType.USER_DEFINED
        for token in added
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    vocabulary = gguf.SpecialVocab(source, load_merges=True)  # with the chat template
    vocabulary.add_special_token["bos"] = False
    vocabulary.add_to_gguf(writer, quiet=True)


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """A safetensors file is the length of a JSON index, the index, and the data."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        index = json.loads(file.read(length))
        index.pop("__metadata__", None)
        for name, tensor in index.items():
            assert tensor["dtype"] == "BF16", name
            start, end = tensor["data_offsets"]
            file.seek(8 + length + start)
            yield name, np.frombuffer(file.read(end - start), "<u2").reshape(tensor["shape"])
