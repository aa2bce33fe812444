"""Makes the models that the lab's llama.cpp serves. `install` runs this, in an environment that has `gguf`.

make_model.py weightless VOCABULARY.gguf OUT.gguf
make_model.py real FOLDER OUT.gguf
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

SENTENCE = ["History", "Ġaccepted", "<|im_end|>"]  # as the vocabulary spells it
WIDTH = 32
REAL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"  # its 360M sibling cannot do the task


def describe(writer, *, layers, width, inner, heads, window, theta):
    writer.add_block_count(layers)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(inner)
    writer.add_head_count(heads)
    writer.add_context_length(window)
    writer.add_rope_freq_base(theta)
    writer.add_layer_norm_rms_eps(1e-5)


def add_tokenizer(writer, family, tokens, kinds, merges):
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(merges)
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_add_bos_token(False)


def weightless(writer, vocabulary):
    """A real tokenizer, and one layer that does nothing. Each token's embedding picks the next of SENTENCE."""
    fields = gguf.GGUFReader(vocabulary).fields
    tokens, kinds, merges = (
        fields[f"tokenizer.ggml.{name}"].contents() for name in ("tokens", "token_type", "merges")
    )
    describe(writer, layers=1, width=WIDTH, inner=WIDTH, heads=1, window=1 << 18, theta=1e6)
    add_tokenizer(writer, "qwen2", tokens, kinds, merges)
    steps = np.eye(WIDTH, dtype=np.float32)
    embeddings, output = np.tile(steps[0], (len(tokens), 1)), np.zeros((len(tokens), WIDTH), np.float32)
    for step, token in enumerate(map(tokens.index, SENTENCE)):
        output[token], embeddings[token] = 100 * steps[step], steps[step + 1]
    writer.add_tensor("token_embd.weight", embeddings)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", 0 * steps)


def real(writer, folder):
    from huggingface_hub import snapshot_download

    snapshot_download(
        REAL, local_dir=folder, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]
    )
    config, tokenizer = (
        json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "tokenizer")
    )
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    describe(
        writer,
        layers=layers,
        width=config["hidden_size"],
        inner=config["intermediate_size"],
        heads=heads,
        window=config["max_position_embeddings"],
        theta=config["rope_theta"],
    )
    numbers, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    kinds = [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    add_tokenizer(writer, "smollm", tokens, kinds, tokenizer["model"]["merges"])
    names, small = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers), gguf.GGMLQuantizationType.Q8_0
    for given, weights in tensors(folder / "model.safetensors"):
        name = names.get_name(given, try_suffixes=[".weight"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            rows = paired(weights, heads) if ".attn_q." in name or ".attn_k." in name else weights
            writer.add_tensor(name, gguf.quantize(rows, small), raw_dtype=small)


def tensors(file):
    """NumPy has no bfloat16, which is the upper half of a float32."""
    data = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            halves = data[start:][slice(*entry["data_offsets"])].view(np.uint16)
            yield name, (np.array(halves, np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def paired(weights, heads):
    """Transformers rotates the two halves of a head together, and llama.cpp neighbouring rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


if __name__ == "__main__":
    kind, source, out = sys.argv[1:]
    writer = gguf.GGUFWriter(f"{out}.part", "llama")
    {"weightless": weightless, "real": real}[kind](writer, Path(source))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    Path(f"{out}.part").replace(out)
