DEFAULT = "default"
PREFERRED = "Qwen/Qwen3-1.7B"
FALLBACK = "HuggingFaceTB/SmolLM2-360M-Instruct"
