"""LEACE from concept-erasure, AJIVE from mvlearn, and JIVE's alternating steps on the rows themselves."""

import json
import sys

import numpy as np
import torch
from mvlearn.decomposition import AJIVE

# concept-erasure decorates one helper, which LEACE does not call, with a compiler that PyTorch has since dropped.
torch.jit.script = lambda function: function
from concept_erasure import LeaceEraser


def leace(raw, expert, new):
    # Centred first: in a wide view, the package takes the round-off of large means for one more direction.
    mean = raw.mean(axis=0)
    x, z = torch.tensor(raw - mean), torch.tensor(expert)
    # Its defaults shrink the covariance and drop weak correlations; exact LEACE does neither.
    eraser = LeaceEraser.fit(x, z, shrinkage=False, constrain_cov_trace=False, svd_tol=1e-8)
    return eraser(torch.tensor(new - mean)).ravel().tolist()


def ajive(raw, expert, ranks):
    fit = AJIVE(init_signal_ranks=list(ranks), n_wedin_samples=200, n_randdir_samples=200, random_state=0)
    fit.fit([raw, expert])
    return {
        "joint": int(fit.joint_rank_),
        "individual": [int(rank) for rank in fit.individual_ranks_],
        "residual": fit.individual_mats_[0].ravel().tolist(),
        "bounds": [float(fit.rand_cutoff_), float(fit.wedin_cutoff_)],
    }


def truncated(matrix, rank):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left[:, :rank], (left[:, :rank] * values[:rank]) @ right[:rank]


def jive(raw, expert, ranks):
    views = [view - view.mean(axis=0) for view in (raw, expert)]
    parts = [np.zeros_like(view) for view in views]
    for _ in range(500):
        scores, _ = truncated(np.hstack(views) - np.hstack(parts), ranks[0])
        parts = [truncated(view - scores @ (scores.T @ view), rank)[1] for view, rank in zip(views, ranks[1:])]
    return parts[0].ravel().tolist()


METHODS = {"leace": leace, "ajive": ajive, "jive": jive}
json.dump([METHODS[name](*map(np.array, arguments)) for name, *arguments in json.load(sys.stdin)], sys.stdout)
