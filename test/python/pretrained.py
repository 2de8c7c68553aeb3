"""timm's embeddings of the same pixels, the gradients of their sum of squares, and one of its networks as an ONNX file."""

import json
import sys
from pathlib import Path

import timm
import torch


def folded_gradient(model, name, norm_name):
    """For a convolution with its batch norm folded in, as [size², input channels, channels]."""
    norm = model.get_submodule(norm_name)
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    weight = (model.get_submodule(name).weight.grad / scale.view(-1, 1, 1, 1)).permute(2, 3, 1, 0)
    return {"weight": weight.flatten()[:20_000].tolist(), "bias": norm.bias.grad.tolist()}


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
        embeddings = [model(image)[0].tolist() for image in images]
    if "onnx" in case:
        torch.onnx.export(model, (images[0],), case["onnx"], opset_version=17, dynamo=False)
    model.double()(images[-1].double()).square().sum().div(2).backward()
    answers.append({"embeddings": embeddings, "gradients": {name: folded_gradient(model, name, norm) for name, norm in case["layers"]}})
json.dump(answers, sys.stdout)
