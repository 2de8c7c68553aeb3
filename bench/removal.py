"""The peers of removal.bench.js."""

import json

import numpy as np
import torch
from cca_zoo.linear import RidgeCCA
from peer import serve
from scipy.linalg import solve_triangular

# concept-erasure decorates one helper, which LEACE does not call, with a compiler that PyTorch has since dropped.
torch.jit.script = lambda function: function
from concept_erasure import LeaceEraser


def ridged_factor(view):
    rows, width = view.shape
    covariance = view.T @ view / rows
    trace, norm = np.trace(covariance), np.vdot(covariance, covariance)
    weight = min(1 - 1e-12, (norm + trace**2) / ((rows + 1) * (norm - trace**2 / width)))
    ridge = trace / width * max(1e-6, min(weight / (1 - weight), width / rows))
    return np.linalg.cholesky(covariance + ridge * np.eye(width))


def sccr(raw, expert):
    """The same operator from the full covariances, without checks of the input."""
    raw, expert = raw - raw.mean(axis=0), expert - expert.mean(axis=0)
    raw_factor, expert_factor = ridged_factor(raw), ridged_factor(expert)
    half = solve_triangular(raw_factor, raw.T @ expert / len(raw), lower=True)
    left, spectrum, _ = np.linalg.svd(solve_triangular(expert_factor, half.T, lower=True).T, full_matrices=False)
    shared = left[:, spectrum >= 0.4]
    return solve_triangular(raw_factor.T, shared), raw_factor @ shared


def ridge_cca(raw, expert):
    return RidgeCCA(n_components=expert.shape[1], shrinkage=0.01).fit([raw, expert])


def leace(raw, expert):
    views = torch.from_numpy(raw), torch.from_numpy(expert)
    return LeaceEraser.fit(*views, shrinkage=False, constrain_cov_trace=False, svd_tol=1e-8)


class Fits:
    def __getitem__(self, request):
        name, rows, raw, expert, shared = json.loads(request)
        random = np.random.default_rng(1)
        factors = random.normal(size=(rows, shared))
        views = [factors[:, np.arange(cols) % shared] + random.normal(size=(rows, cols)) for cols in (raw, expert)]
        fit = {"numpy": sccr, "cca-zoo": ridge_cca, "concept-erasure": leace}[name]
        return lambda: lambda: fit(*views)


serve(Fits())
