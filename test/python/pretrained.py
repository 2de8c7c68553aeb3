"""timm's embeddings of the same pixels, and one of its networks as an ONNX file."""

import json
import sys
from pathlib import Path

import timm
import torch

request = json.load(sys.stdin)
answers = []
for case in request["cases"]:
    folder = Path(case["folder"])
    config = json.loads((folder / "config.json").read_text())
    model = timm.create_model(config["architecture"], checkpoint_path=folder / "model.safetensors").eval()
    model.reset_classifier(0)
    mean, std = (torch.tensor(config["pretrained_cfg"][key]).view(3, 1, 1) for key in ("mean", "std"))
    images = [(torch.tensor(image["pixels"]).view(1, -1, image["size"], image["size"]) - mean) / std for image in case["images"]]
    with torch.inference_mode():
        answers.append([model(image)[0].tolist() for image in images])
    if "onnx" in case:
        torch.onnx.export(model, (images[0],), case["onnx"], opset_version=17, dynamo=False)
json.dump(answers, sys.stdout)
