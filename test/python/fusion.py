"""Each case's loss and gradients in float64, by fusion_model.py."""

import json
import sys

import torch

sys.dont_write_bytecode = True
from fusion_model import SIDES, Model, hsic, info_nce  # noqa: E402

torch.set_default_dtype(torch.float64)


def run(case):
    weights = {name: torch.tensor(values, dtype=torch.float64, requires_grad=True) for name, values in case["weights"].items()}
    inputs = {name: torch.tensor(values, dtype=torch.float64) for name, values in case["inputs"].items()}
    rows = len(inputs["label"])
    inputs.update({side: inputs[side].view(rows, -1) for side in SIDES})
    if case["method"] == "hsic":
        loss = hsic(*(weights[side].view(rows, -1) for side in SIDES))
    elif case["method"] == "infoNce":
        loss = info_nce(*(weights[side].view(rows, -1) for side in SIDES), case["temperature"])
    else:
        loss = getattr(Model(case["design"], weights, inputs), case["method"].replace("-", "_"))()
    gradients = torch.autograd.grad(loss, list(weights.values()), materialize_grads=True)
    return {"loss": loss.item(), "gradients": dict(zip(weights, (each.tolist() for each in gradients)))}


json.dump([run(case) for case in json.load(sys.stdin)], sys.stdout)
