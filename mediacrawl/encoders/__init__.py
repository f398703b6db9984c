"""The models that turn words and pictures into vectors. They run on ONNX Runtime, and are imported on first use."""

ENGLISH = "intfloat/e5-small-v2"
# It finds across languages, but is much worse than the other within English.
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PICTURES = "google/siglip-base-patch16-224"
BUILT_IN = (ENGLISH, MULTILINGUAL, PICTURES)
# Each module that they need, with its package.
NEEDS = {
    name: name.replace("_", "-") for name in ("onnxruntime", "onnx", "tokenizers", "safetensors", "huggingface_hub")
}
# The NumPy type of a stored vector.
STORED_AS = "<f2"
