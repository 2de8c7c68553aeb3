"""Reference decompositions, ridge weights and SCCR residuals from NumPy and scikit-learn."""

import json
import sys

import numpy as np
from sklearn.covariance import oas


def ridged(view):
    rows, width = view.shape
    covariance = view.T @ view / rows
    weight = float(oas(view)[1])
    odds = weight / (1 - weight) if weight < 1 else np.inf
    ridge = np.trace(covariance) / width * max(1e-6, min(odds, width / rows))
    return weight, covariance + ridge * np.eye(width)


def analyse(raw, expert, tau):
    raw, expert = (np.array(view) - np.mean(view, axis=0) for view in (raw, expert))
    weight, covariance = ridged(raw)
    raw_factor, expert_factor = np.linalg.cholesky(covariance), np.linalg.cholesky(ridged(expert)[1])
    white_raw, white_expert = np.linalg.solve(raw_factor, raw.T), np.linalg.solve(expert_factor, expert.T)
    left, spectrum, _ = np.linalg.svd(white_raw @ white_expert.T / len(raw), full_matrices=False)
    shared = left[:, spectrum >= tau]
    values, vectors = np.linalg.eigh(covariance)
    return {
        "weight": weight,
        "covariance": covariance.ravel().tolist(),
        "factor": raw_factor.ravel().tolist(),
        "values": values[::-1].tolist(),
        "vectors": vectors[:, ::-1].ravel().tolist(),
        "spectrum": spectrum[: len(raw) - 1].tolist(),
        "residual": (raw - (raw_factor @ shared @ shared.T @ white_raw).T).ravel().tolist(),
    }


json.dump([analyse(**problem) for problem in json.load(sys.stdin)], sys.stdout)
