"""Puts llama-server and ollama in .tools/bin, and a tiny model in .tools/models.

The programs come from PATH if they are there, else from conda-forge. The tests that need a missing
one are skipped.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1] / ".tools"
PACKAGES = {"llama-server": "llama.cpp=9222", "ollama": "ollama=0.24.0"}
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def fetch_programs() -> None:
    (TOOLS / "bin").mkdir(parents=True, exist_ok=True)
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    for program, package in PACKAGES.items():
        link, prefix = TOOLS / "bin" / program, TOOLS / "conda" / program
        if link.exists():
            continue
        found = shutil.which(program)
        if not found and installer:
            print(f"Fetching {program} into .tools")
            source = ["--override-channels", "--channel", "conda-forge", f"{package}=cpu*"]
            subprocess.run([installer, "create", "--yes", "--quiet", "--prefix", prefix, *source])
            found = shutil.which(program, path=prefix / "bin")
        if found:
            link.unlink(missing_ok=True)
            link.symlink_to(found)
        else:
            print(
                f"The tests on a real {program} will be skipped. To run them, put it on PATH, or "
                "install micromamba (https://mamba.readthedocs.io), which fetches it.",
                file=sys.stderr,
            )


def write_model(target: Path) -> None:
    """Converts the weights that its makers publish."""
    import gguf
    from huggingface_hub import snapshot_download

    print(f"Writing {target.name} into .tools, from {MODEL}")
    folder = Path(
        snapshot_download(
            MODEL, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"]
        )
    )
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    target.parent.mkdir(exist_ok=True)
    unfinished = target.with_suffix(".part")
    out = gguf.GGUFWriter(unfinished, "llama")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    if target.stem == "embedder":  # Ollama takes a model with this for nothing else.
        out.add_pooling_type(gguf.PoolingType.MEAN)

    vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(vocabulary)
    out.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in vocabulary]
    )
    out.add_token_merges(tokenizer["model"]["merges"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with gguf.utility.SafetensorsLocal(folder / "model.safetensors") as tensors:
        for name, stored in tensors.items():
            weights = gguf.dequantize(stored.mmap_bytes(), gguf.GGMLQuantizationType.BF16)
            weights = weights.reshape(stored.shape)
            # The two libraries pair a head's rotary dimensions differently.
            if count := heads.get(name.split(".")[-2]):
                halves = weights.reshape(count, 2, -1, weights.shape[1])
                weights = halves.swapaxes(1, 2).reshape(weights.shape)
            kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
            out.add_tensor(
                names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind
            )
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    unfinished.rename(target)


if __name__ == "__main__":
    fetch_programs()
    if any((TOOLS / "bin" / program).exists() for program in PACKAGES):
        for model in (TOOLS / "models/chat.gguf", TOOLS / "models/embedder.gguf"):
            if not model.exists():
                write_model(model)
