"""The encoders in plain PyTorch, in float64: the loss, its gradients, and the weights after some steps of AdamW."""

import json
import sys

import torch
from torch.nn import functional as F

ACTIVATIONS = {"relu": F.relu, "gelu": F.gelu, "silu": F.silu, "tanh": torch.tanh}


def dense(w, name, x):
    return x @ w[f"{name}.weight"] + w.get(f"{name}.bias", 0)


def layer_norm(w, name, x):
    return F.layer_norm(x, x.shape[-1:], w[f"{name}.gain"], w[f"{name}.bias"])


def mlp(w, x, config):
    for depth in range(len(config["hidden"])):
        x = ACTIVATIONS[config["activation"]](dense(w, f"hidden{depth}", x))
    return dense(w, "output", x)


def cnn(w, x, config):
    for depth in range(len(config["channels"])):
        x = F.conv2d(x, w[f"convolution{depth}.weight"], w[f"convolution{depth}.bias"], stride=2, padding=1)
        if config["groups"]:
            x = F.group_norm(x, config["groups"], w[f"norm{depth}.gain"], w[f"norm{depth}.bias"])
        x = ACTIVATIONS[config["activation"]](x)
    return dense(w, "output", x.flatten(1) if config["pooling"] == "flatten" else x.mean((2, 3)))


def transformer(w, x, config):
    """Every token is built and projected in full, with none of twoview's short cuts."""
    columns = x[:, :, None] * w["tokens.weight"] + w["tokens.bias"]
    tokens = torch.cat([w["tokens.class"].expand(len(x), 1, -1), columns], 1)
    for depth in range(config["blocks"]):
        block = f"block{depth}"
        normal = layer_norm(w, f"{block}.norm", tokens)
        attended = normal[:, 1:] if depth == config["blocks"] - 1 else normal
        heads = [
            dense(w, f"{block}.attention.{name}", source).unflatten(2, (config["heads"], -1)).transpose(1, 2)
            for name, source in [("query", normal), ("key", attended), ("value", attended)]
        ]
        mixed = F.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        tokens = tokens + dense(w, f"{block}.attention.output", mixed)
        expanded = dense(w, f"{block}.feedForward.expand", layer_norm(w, f"{block}.feedForward.norm", tokens))
        tokens = tokens + dense(w, f"{block}.feedForward.project", ACTIVATIONS[config["activation"]](expanded))
    return dense(w, "output", layer_norm(w, "norm", tokens[:, 0]))


def run(case):
    config, options = case["config"], case["options"]
    w = {
        name: torch.tensor(case["weights"][name], dtype=torch.float64).reshape(shape).requires_grad_()
        for name, shape in case["shapes"].items()
    }
    x = torch.tensor(case["x"], dtype=torch.float64).reshape(-1, *config["input"])
    class_weights = torch.tensor(case["classWeights"], dtype=torch.float64)
    encoder = {"mlp": mlp, "cnn": cnn, "transformer": transformer}[config["kind"]]
    spared = [name for name in w if name.endswith(("bias", "gain", "class"))]
    groups = [{"params": [w[name] for name in w if name not in spared]}, {"params": [w[name] for name in spared], "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, lr=options["learningRate"], weight_decay=options["weightDecay"])

    losses = []
    for step in range(options["epochs"]):
        optimizer.zero_grad()
        loss = F.cross_entropy(encoder(w, x, config), torch.tensor(case["y"]), class_weights)
        loss.backward()
        losses.append(loss.item())
        if step == 0:
            gradients = {name: value.grad.flatten().tolist() for name, value in w.items()}
        torch.nn.utils.clip_grad_norm_(w.values(), options["clipNorm"])
        optimizer.step()
    return {"losses": losses, "gradients": gradients, "weights": {name: value.flatten().tolist() for name, value in w.items()}}


json.dump([run(case) for case in json.load(sys.stdin)], sys.stdout)
