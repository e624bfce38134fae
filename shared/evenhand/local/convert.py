"""Turn a SmolLM model's safetensors into a GGUF file, with numpy alone."""

import json
import struct
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import TokenType
from numpy.typing import NDArray

from evenhand.errors import SetupError

_FLOAT_TYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_QUANTISED = gguf.GGMLQuantizationType.Q8_0
_PRE_TOKENIZERS = {("llama", 49152): "smollm", ("smollm3", 128256): "smaug-bpe"}
"""By architecture and size of vocabulary, which tell SmolLM2 and SmolLM3 from their relatives."""


def check_convertible(config: dict[str, Any], name: str) -> None:
    """Refuse, before gigabytes are fetched, a model that would convert into nonsense."""
    if (config.get("model_type"), config.get("vocab_size")) not in _PRE_TOKENIZERS:
        raise SetupError(
            f"{name} has no GGUF file, and only SmolLM models are converted here. "
            "Name a GGUF file instead: local:PATH.gguf or local:OWNER/REPO/FILE.gguf."
        )


def convert(source: Path, target: Path, advance: Callable[[int], None]) -> None:
    """Write `target` at Q8_0 from the folder `source`; `advance` is told of each byte read."""
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, config["model_type"])
    _add_shape(writer, config)
    _add_tokenizer(writer, source, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    shards = sorted(source.glob("*.safetensors"))
    for name, weights, size in chain.from_iterable(map(_tensors, shards)):
        renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if renamed is None:
            raise SetupError(f"The model has a tensor that llama.cpp does not know: {name}.")
        if weights.ndim == 1:
            writer.add_tensor(renamed, weights)
        else:
            packed = gguf.quantize(_for_rotary(name, weights, config), _QUANTISED)
            writer.add_tensor(renamed, packed, raw_dtype=_QUANTISED)
        advance(size)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32], int]]:
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            file.seek(8 + header_size + start)
            raw = np.frombuffer(file.read(end - start), dtype=_FLOAT_TYPES[entry["dtype"]])
            if entry["dtype"] == "BF16":  # the upper half of a float32
                raw = np.left_shift(raw, 16, dtype=np.uint32).view(np.float32)
            yield name, raw.astype(np.float32, copy=False).reshape(entry["shape"]), end - start


def _for_rotary(
    name: str, weights: NDArray[np.float32], config: dict[str, Any]
) -> NDArray[np.float32]:
    """llama.cpp rotates adjacent rows of a head, where the hub's layout pairs its two halves."""
    if "q_proj" in name:
        heads = config["num_attention_heads"]
    elif "k_proj" in name:
        heads = config["num_key_value_heads"]
    else:
        return weights
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    chat = json.loads((source / "tokenizer_config.json").read_text(encoding="utf-8"))
    added = tokenizer["added_tokens"]
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    kinds = {
        token["content"]: TokenType.CONTROL if token["special"] else TokenType.USER_DEFINED
        for token in added
    }
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"], config["vocab_size"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(
        [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(value=False)
    if "chat_template" in chat:
        writer.add_chat_template(chat["chat_template"])
