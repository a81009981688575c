"""Turns SmolLM2's published weights into the 8-bit GGUF file that llama.cpp runs."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from numpy.typing import NDArray

from agent.events import Json


def convert(source: Path, target: Path) -> Iterator[float]:
    """Yields the fraction that is done."""
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, config)
    _add_tokenizer(writer, source)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights, fraction in _tensors(source / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):
            # Rotary embeddings pair neighbouring rows in llama.cpp, and half-heads in the source.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        # Four bits would be a third faster, but change one in seven of the model's next words.
        kind = Type.F32 if weights.ndim == 1 else Type.Q8_0
        new_name = names.get_name(name, try_suffixes=(".weight",))
        assert new_name, name
        writer.add_tensor(new_name, gguf.quants.quantize(weights, kind), raw_dtype=kind)
        yield fraction

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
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


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    vocabulary = gguf.SpecialVocab(source, load_merges=True)  # with the chat template
    vocabulary.add_special_token["bos"] = False
    vocabulary.add_to_gguf(writer, quiet=True)


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32], float]]:
    """A safetensors file is the length of a JSON index, the index, and the data."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        index = json.loads(file.read(length))
        index.pop("__metadata__", None)
        for position, (name, tensor) in enumerate(index.items(), 1):
            assert tensor["dtype"] == "BF16", name
            start, end = tensor["data_offsets"]
            file.seek(8 + length + start)
            bits = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32)
            bits <<= 16  # a bfloat16 is the upper half of a float32
            yield name, bits.view(np.float32).reshape(tensor["shape"]), position / len(index)
