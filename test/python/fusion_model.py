"""The fusion methods' losses in PyTorch, from their definitions. bench/fusion.py times the same code."""

import itertools
import math

import torch
import torch.nn.functional as F

SIDES = ["first", "second"]


def hsic(x, y):
    def centred_kernel(code):
        gram = code @ code.T
        norms = gram.diagonal()
        squares = (norms[:, None] + norms - 2 * gram).clamp(min=0)
        held = squares.detach()
        kernel = torch.exp(squares * (-0.5 / held[held > 0].median()))
        means = kernel.mean(0)
        return kernel - means - (means - means.mean())[:, None]

    return (centred_kernel(x) * centred_kernel(y)).sum() / (len(x) - 1) ** 2


def info_nce(x, y, temperature):
    similarities = F.normalize(x) @ F.normalize(y).T / temperature
    partners = torch.arange(len(x))
    return (F.cross_entropy(similarities, partners) + F.cross_entropy(similarities.T, partners)) / 2


def every_class(logits):
    return logits if logits.shape[1] > 1 else F.pad(logits, (1, 0))


def hellinger(left, right):
    # The floor under the root is part of the definition: it keeps the gradient finite where the two agree.
    return ((left.softmax(1).sqrt() - right.softmax(1).sqrt()).square().sum(1) / 2 + 1e-8).sqrt()


class Model:
    """`weights` maps names to tensors, and gains random ones for any that are absent. Encoders are MLPs."""

    def __init__(self, design, weights, inputs):
        self.design, self.settings, self.weights, self.inputs = design, design["settings"], weights, inputs
        self.labels = inputs["label"].long()
        self.width = design["encoders"]["first"]["width"]

    def dense(self, name, x, width):
        if f"{name}.weight" not in self.weights:
            self.weights[f"{name}.weight"] = (torch.randn(x.shape[1], width) / x.shape[1] ** 0.5).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(width, requires_grad=True)
        weight = self.weights[f"{name}.weight"]
        return torch.addmm(self.weights[f"{name}.bias"], x, weight if weight.dim() == 2 else weight.view(-1, width))

    def mlp(self, name, x, hidden, width):
        for depth, size in enumerate(hidden):
            x = self.dense(f"{name}.hidden{depth}", x, size).relu()
        return self.dense(f"{name}.output", x, width)

    def encode(self, side, width, prefix=""):
        return self.mlp(prefix + side, self.inputs[side], self.design["encoders"][side]["hidden"], width)

    def codes(self, prefix=""):
        return [self.encode(side, self.width, prefix) for side in SIDES]

    def classify(self, name, *codes):
        x = torch.cat(codes, 1) if len(codes) > 1 else codes[0]
        return self.mlp(name, x, self.design["head"], len(self.design["baseLogits"]))

    def task(self, *logits):
        return sum(F.cross_entropy(every_class(each), self.labels) for each in logits)

    def own_logits(self, codes):
        return [self.classify(f"{side}Head", code) for side, code in zip(SIDES, codes)]

    def decompose(self, normalise):
        both = [self.encode(side, self.width + math.ceil(self.width / 2)) for side in SIDES]
        x, u = zip(*(code.split(self.width, 1) for code in both))
        x = [F.normalize(each) * self.width**0.5 for each in x] if normalise else x
        return x, u, [self.classify(f"{side}Head", x[m], u[m]) for m, side in enumerate(SIDES)]

    def doubt(self, x1, x2, u1, u2, held):
        evidence = torch.cat([u1, u2, (x1 - x2).abs()], 1)
        return self.mlp("uncertainty", evidence.detach() if held else evidence, [32], 1)

    def acc_crl(self):
        s = self.settings
        x, u, r = self.decompose(s["normaliseContent"])
        error = 0
        for m, side in enumerate(SIDES):
            evidence = torch.cat([x[m], *u], 1)
            mapped = self.mlp(f"{side}Map", evidence if s["alignment"] else evidence.detach(), [32], r[0].shape[1])
            target = r[1 - m] if s["alignment"] and not s["holdResponses"] else r[1 - m].detach()
            error = error + (mapped - target).square().mean(1, keepdim=True) / 2
        risk = self.doubt(*x, *u, s["holdGate"])
        used = [torch.sigmoid(error / s["structuralTemperature"])] if s["structuralUncertainty"] else []
        used += [risk.sigmoid()] if s["modelUncertainty"] else []
        gate = 1 - sum(used) / len(used) if used else torch.ones_like(risk)
        gate = gate.detach() if s["holdGate"] else gate
        fused = gate * (x[0] + x[1]) / 2 + (1 - gate) * x[0]
        if s["observation"] and used:
            observed = self.dense("observation.merge", torch.cat(self.codes("observation."), 1), self.width)
            fused = gate * fused + (1 - gate) * observed
        logits = self.classify("head", fused)
        loss = self.task(logits, *r) + s["alignmentWeight"] * error.mean()
        loss = loss + s["contrastiveWeight"] * info_nce(*x, s["contrastiveTemperature"])
        loss = loss + s["hsicWeight"] * (hsic(x[0], u[0]) + hsic(x[1], u[1]))
        if s["holdGate"]:
            right = every_class(logits).detach().softmax(1).gather(1, self.labels[:, None])
            loss = loss + F.binary_cross_entropy_with_logits(risk, 1 - right)
        return loss

    def anchored(self):
        x, u, r = self.decompose(True)
        partner = self.inputs["partner"].long()
        scores = torch.cat([self.doubt(*x, *u, True), self.doubt(x[0], x[1][partner], u[0], u[1][partner], True)])
        rows = len(partner)
        gate = 1 - scores[:rows].detach().sigmoid()
        alone = torch.where(self.inputs["secondAlone"][:, None] > 0, x[1], x[0])
        fused = torch.where(self.inputs["paired"][:, None] > 0, x[0] + gate * (x[1] - x[0]) / 2, alone)
        mismatched = (torch.arange(2 * rows) >= rows).to(scores.dtype)
        contrast = self.settings["contrastiveWeight"] * info_nce(*x, self.settings["contrastiveTemperature"])
        pairing = F.binary_cross_entropy_with_logits(scores[:, 0], mismatched)
        return self.task(self.classify("head", fused), *r) + contrast + pairing

    def concat(self):
        return self.task(self.classify("head", *self.codes()))

    def late(self):
        return self.task(*self.own_logits(self.codes()))

    def groups(self):
        environment = self.inputs["environment"]
        return [environment == code for code in environment.unique()]

    def risks(self, scale=1):
        logits = every_class(self.classify("head", *self.codes())) * scale
        return torch.stack([F.cross_entropy(logits[rows], self.labels[rows]) for rows in self.groups()])

    def annealed(self, risk, penalty):
        weight = self.inputs["penaltyWeight"]
        ridge = self.inputs["ridge"] * sum(each.square().sum() for each in self.weights.values())
        return (risk + ridge + weight * penalty) / max(weight, 1)

    def irm(self):
        scale = torch.tensor(1.0, requires_grad=True)
        risks = self.risks(scale)
        slopes = torch.stack([torch.autograd.grad(risk, scale, create_graph=True)[0] for risk in risks])
        return self.annealed(risks.mean(), slopes.square().mean())

    def vrex(self):
        risks = self.risks()
        return self.annealed(risks.mean(), risks.var(correction=0))

    def groupdro(self):
        risks, present = self.risks(), self.inputs["environment"].unique().long()
        shares = self.inputs["logShares"].exp()
        shares[present] *= torch.exp(self.settings["stepSize"] * risks.detach())
        return (shares / shares.sum())[present] @ risks

    def coral(self):
        code = torch.cat(self.codes(), 1)
        pairs = itertools.combinations([code[rows] for rows in self.groups() if rows.sum() > 1], 2)
        gaps = [F.mse_loss(a.mean(0), b.mean(0)) + F.mse_loss(a.T.cov(), b.T.cov()) for a, b in pairs]
        return self.risks().mean() + self.settings["penaltyWeight"] * torch.stack(gaps).mean()

    def multiood(self):
        codes = self.codes()
        own = self.own_logits(codes)
        loss = self.task(self.classify("head", *codes), *own)
        if self.design["classes"] > 2:
            wrong = F.one_hot(self.labels, self.design["classes"]) == 0
            distance = hellinger(*(logits[wrong].view(len(wrong), -1) for logits in own))
            loss = loss - self.settings["disagreementWeight"] * distance.mean()
        blend, partner = self.inputs["blend"][:, None], self.inputs["partner"].long()
        odd = [every_class(z) for z in self.own_logits([(1 - blend) * x + blend * x[partner] for x in codes])]
        entropies = sum(torch.distributions.Categorical(logits=logits).entropy() for logits in odd)
        return loss - self.settings["outlierWeight"] * (hellinger(*odd) + entropies / 2).mean()
