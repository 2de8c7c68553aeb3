"""A step of ACC-CRL in eager PyTorch with its fused AdamW. The model is the one that the cross-checks compare with."""

import json
import sys
from pathlib import Path

import torch
from peer import serve

sys.path.append(str(Path(__file__).parent.parent / "test" / "python"))
from fusion_model import SIDES, Model  # noqa: E402


class Steppers:
    """Reads a name as the JSON of a design and a batch size."""

    def __getitem__(self, name):
        return lambda: stepper(**json.loads(name))


def stepper(design, rows):
    inputs = {side: torch.randn(rows, *design["shapes"][side]) for side in SIDES}
    model = Model(design, {}, {**inputs, "label": torch.randint(design["classes"], (rows,))})
    model.acc_crl()
    optimizer = torch.optim.AdamW(model.weights.values(), lr=1e-5, weight_decay=0.1, fused=True)

    def step():
        optimizer.zero_grad()
        loss = model.acc_crl()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


serve(Steppers())
