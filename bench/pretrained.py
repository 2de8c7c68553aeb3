"""PyTorch's side of pretrained.bench.js. Time does not depend on the weights, so they are random here."""

import timm
import torch
from peer import serve


def frozen(layout):
    model = timm.create_model("resnet18", num_classes=0).eval().to(memory_format=layout)
    images = torch.rand(8, 3, 224, 224).to(memory_format=layout)
    return torch.inference_mode()(lambda: model(images))


serve({"default": lambda: frozen(torch.contiguous_format), "channels-last": lambda: frozen(torch.channels_last)})
