"""Writes a SmolLM2 model as 8-bit GGUF, one tensor at a time and without torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np

_EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0
_BARE_TEXT = (
    "{% for message in messages %}{{ message['content'] }}"
    "{% if not loop.last %}{{ '\\n\\n' }}{% endif %}{% endfor %}"
)
"""The template of a base model, which knows no roles."""


def convert(weights: Path, target: Path, report: Callable[[float], object]) -> None:
    """The model's JSON files lie beside its `weights`. `report` is told the share done, and may raise."""
    config, tokenizer, settings = (
        json.loads((weights.parent / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    try:
        describe_network(writer, config)
        describe_tokenizer(writer, tokenizer, settings.get("chat_template", _BARE_TEXT))
        write_tensors(writer, config, weights, report)
        writer.close()
        unfinished.replace(target)
    finally:
        writer.close()
        unfinished.unlink(missing_ok=True)


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def describe_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], template: str) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    control = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)


def write_tensors(
    writer: gguf.GGUFWriter, config: dict[str, Any], weights: Path, report: Callable[[float], object]
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with weights.open("rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        index.pop("__metadata__", None)
        start = file.tell()
        for name, entry in index.items():
            kind = _EIGHT_BIT if entry["shape"][1:] else gguf.GGMLQuantizationType.F32
            size = int(np.prod(gguf.quant_shape_to_byte_shape(entry["shape"], kind)))
            renamed = str(names.get_name(name, try_suffixes=(".weight",)))
            writer.add_tensor_info(renamed, entry["shape"], np.dtype("<f4"), size, kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, entry) in enumerate(index.items()):
            report(done / len(index))
            begin, end = entry["data_offsets"]
            file.seek(start + begin)
            # numpy has no bfloat16, which is the upper half of a float32.
            halves = np.frombuffer(file.read(end - begin), "<u2")
            tensor = (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])
            if heads := rotary.get(name.split(".")[-2]):  # llama.cpp wants a head's two halves interleaved.
                tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            writer.write_tensor_data(gguf.quantize(tensor, _EIGHT_BIT) if tensor.ndim > 1 else tensor)
