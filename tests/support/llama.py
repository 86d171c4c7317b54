"""A real llama.cpp server with SmolLM2, which is published in another format than it reads."""

import json
import os
import shutil
from pathlib import Path

from huggingface_hub import snapshot_download
from platformdirs import user_cache_path

from litscreen.demo.service import LOOPBACK, Service, free_port, is_healthy
from tests.support.requirements import require

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def llama_server(log, key):
    """Not started yet."""
    program = shutil.which("llama-server")
    require(program, "llama-server, from llama.cpp")
    url = f"http://{LOOPBACK}:{(port := free_port())}"
    options = ["--host", LOOPBACK, "--port", str(port), "--api-key", key, "-c", "8192", "-np", "2"]
    command = [program, "-m", str(converted_model()), *options]
    server = Service("llama.cpp", command, os.environ, log, lambda: is_healthy(url))
    server.url = url
    return server


def converted_model():
    path = user_cache_path("litscreen-tests", ensure_exists=True) / "smollm2.gguf"
    if not path.exists():
        folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"]))
        write_gguf(folder, path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return path


def write_gguf(folder, path):
    import gguf
    from safetensors.torch import load_file

    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary, special = tokenizer["model"]["vocab"], {t["id"] for t in tokenizer["added_tokens"]}
    kinds = (gguf.TokenType.NORMAL, gguf.TokenType.CONTROL)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([kinds[number in special] for number in range(len(vocabulary))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where transformers rotates two halves.
            values = (
                values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        stored = values.astype("float16") if values.ndim == 2 else values
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
