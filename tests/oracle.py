"""What transformers' own SigLIP makes of some photos and texts. Run as a script."""

import json
import sys

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

name, revision, photos, texts, output = json.loads(sys.argv[1])
for file in ("tokenizer.json", "tokenizer_config.json"):
    hf_hub_download(name, file, revision=revision)
model = AutoModel.from_pretrained(name, revision=revision).eval()
tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
processor = AutoImageProcessor.from_pretrained(name, revision=revision, backend="pil")
ids = tokenizer(texts, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
pixels = processor([Image.open(photo).convert("RGB") for photo in photos], return_tensors="pt")
with torch.no_grad():
    np.savez(
        output,
        ids=ids["input_ids"].numpy(),
        texts=model.text_model(ids["input_ids"]).pooler_output.numpy(),
        photos=model.vision_model(pixels["pixel_values"]).pooler_output.numpy(),
    )
