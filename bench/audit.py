"""The frozen audit with NumPy, pandas and scikit-learn: the peer of audit.bench.js.

It fits the four models in five folds and once on all rows, runs the conditional test, and bootstraps the metrics.
The six fits share the cores as processes. It has no tau sweep, probes, explanation or report.
"""

import fnmatch
import json
import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from scipy import linalg, sparse, special, stats

from audit_learners import distil, fit_ensemble, newton_logistic, validation_splits

TAU = 0.4
BOOTSTRAPS = 1000
MODELS = ["expert", "raw", "expert+raw", "expert+residual"]


def encode(table, train):
    """Standardised numbers with missing indicators, or one-hot codes with rare levels pooled."""
    if isinstance(table.dtypes.iloc[0], pd.CategoricalDtype):
        blocks = []
        for _, column in table.items():
            codes = column.cat.codes.to_numpy() + 1
            counts = np.bincount(codes[train], minlength=codes.max() + 1)
            order = np.argsort(-counts)
            kept = min(128, int((counts >= max(3, np.sqrt(len(train)) / 5)).sum()))
            levels = np.minimum(np.argsort(order), kept)[codes]
            ones = np.ones(len(codes), np.float32)
            blocks.append(sparse.csc_array((ones, (np.arange(len(codes), dtype=np.int32), levels.astype(np.int32))))[:, 1:])
        return sparse.hstack(blocks, format="csr")
    values = table.to_numpy(np.float32)
    missing = np.isnan(values)
    values = np.where(missing, np.nanmedian(values[train], axis=0), values)
    spread = values[train].std(axis=0)
    values = ((values - values[train].mean(axis=0))[:, spread > 0] / spread[spread > 0]).clip(-10, 10)
    _, distinct = np.unique(missing[train], axis=1, return_index=True)
    return np.hstack([values, missing[:, [j for j in distinct if missing[train, j].any()]]], dtype=np.float32)


def whitener(x):
    n, d = x.shape
    centre = np.asarray(x.mean(axis=0), np.float64).ravel()
    gram = x.T @ x
    s = (gram.toarray() if sparse.issparse(gram) else gram) / n - np.outer(centre, centre)
    trace, squares = np.trace(s), (s**2).sum()
    alpha = min(1 - 1e-9, (squares + trace**2) / ((n + 1) * (squares - trace**2 / d)))
    return centre, linalg.cholesky(s + trace / d * max(1e-6, min(alpha / (1 - alpha), d / n)) * np.eye(d), lower=True)


def removal(raw, expert, train, rng):
    """SCCR as scores and loadings, and the chance level of its spectrum."""
    r = raw[train]
    (centre, root), (expert_centre, expert_root) = whitener(r), whitener(expert[train])
    white = linalg.solve_triangular(expert_root, (expert[train] - expert_centre).T, lower=True).T.astype(np.float32)

    def cross(e):
        return linalg.solve_triangular(root, r.T @ e / len(train), lower=True, check_finite=False)

    u, spectrum, _ = np.linalg.svd(cross(white), full_matrices=False)
    tops = [np.linalg.norm(cross(rng.permutation(white)), 2) for _ in range(99 if len(train) < 20_000 else 19)]
    u = u[:, spectrum >= TAU]
    weights = linalg.solve_triangular(root.T, u).astype(np.float32)
    return (raw @ weights - centre @ weights).astype(np.float32), (root @ u).astype(np.float32), np.quantile(tops, 0.95)


def fit_split(expert_table, raw_table, y, patients, train, test):
    warnings.simplefilter("ignore")
    expert, raw = encode(expert_table, train), encode(raw_table, train)
    scores, loadings, _ = removal(raw, expert, train, np.random.default_rng(1))
    if sparse.issparse(raw):
        frequent = np.argsort(-raw[train].sum(axis=0))[:256]
        seen_by_trees = raw[:, frequent].toarray()
        residual = seen_by_trees - scores @ loadings[frequent].T
        both = sparse.hstack([sparse.csr_array(expert), raw], format="csr")
        # scikit-learn has no sparse-minus-low-rank design, and a dense one is several times slower.
        linear_residual = both
    else:
        seen_by_trees, residual = raw, raw - scores @ loadings.T
        both, linear_residual = np.hstack([expert, raw]), np.hstack([expert, residual])
    designs = [
        (expert, expert),
        (raw, seen_by_trees),
        (both, np.hstack([expert, seen_by_trees])),
        (linear_residual, np.hstack([expert, residual])),
    ]
    splits = validation_splits(y[train], patients[train])
    models = {
        name: fit_ensemble(linear[train], trees[train], y[train], splits) for name, (linear, trees) in zip(MODELS, designs)
    }
    if len(test) == 0:
        return None
    logits = {name: models[name](linear[test], trees[test]) for name, (linear, trees) in zip(MODELS, designs)}
    combined = models["expert+raw"](designs[2][0][train], designs[2][1][train])
    given = np.column_stack([np.ones(len(test)), logits["expert"], *distil(expert[train], combined, expert[test])])
    p = special.expit(logits["expert"] + given @ newton_logistic(given, y[test], logits["expert"], 0.25))
    root = np.sqrt(p * (1 - p))

    def beyond(columns):
        f = logits["expert+raw"]
        return f - columns @ np.linalg.lstsq(columns * root[:, None], f * root)[0]

    h = beyond(given)
    return logits, (y[test] - p) * h, ((root * h) ** 2).sum(), ((root * beyond(given[:, :3])) ** 2).sum()


def bootstrap(logit, y, patients):
    """Percentile intervals of the metrics. Rows are sorted once, and a resample is a vector of weights."""
    order = np.argsort(-logit)
    z, y, patients = logit[order], y[order].astype(np.float64), patients[order]
    p = special.expit(z)
    called, error, curvature = p >= y.mean(), y - p, p * (1 - p)
    sums = np.array(
        [np.logaddexp(0, z) - y * z, error**2, called * y, called * (1 - y), error, error * z]
        + [curvature, curvature * z, curvature * z * z]
    )
    rng, count, draws = np.random.default_rng(1), patients.max() + 1, []
    for draw in range(BOOTSTRAPS + 1):
        w = (np.bincount(rng.integers(count, size=count), minlength=count) if draw else np.ones(count))[patients]
        w = w.astype(np.float64)
        events = w * y
        found, rows = events.cumsum(), w.cumsum()
        n, k = rows[-1], found[-1]
        loss, brier, hits, alarms, g0, g1, h00, h01, h11 = sums @ w
        auroc, auprc = (w - events) @ found / (k * (n - k)), events @ (found / np.maximum(rows, 1)) / k
        # One Newton step gives the calibration intercept and slope.
        slope = 1 + (h00 * g1 - h01 * g0) / (h00 * h11 - h01**2)
        calls = [hits / k, 1 - alarms / (n - k), 2 * hits / (hits + alarms + k), (hits + n - k - alarms) / n]
        draws.append([auroc, auprc, loss / n, brier / n, g0 / h00, slope, *calls])
    return np.array(draws)


def main(study):
    names = pd.read_csv(study["cohort"], nrows=0).columns
    expert, raw = ([name for glob in study[role].split(",") for name in fnmatch.filter(names, glob)] for role in MODELS[:2])
    types = {name: "category" for name in raw} if "categorical" in study else None
    table = pd.read_csv(study["cohort"], dtype=types, na_values="?")
    y = table[study["label"]].to_numpy()
    patients = pd.factorize(table[study.get("patient", study["id"])])[0]
    folds = pd.read_csv(study["folds"], index_col=study["id"])["fold"].loc[table[study["id"]]].to_numpy()
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    rows = np.arange(len(y))

    with parallel_config("loky", inner_max_num_threads=1), Parallel(study["workers"]) as parallel:
        jobs = [(np.setdiff1d(rows, test), test) for test in [rows[:0], *tests]]
        fits = parallel(delayed(fit_split)(table[expert], table[raw], y, patients, *job) for job in jobs)[1:]
        back = np.argsort(np.concatenate(tests))
        logits = [np.concatenate([fit[0][name] for fit in fits])[back].astype(np.float64) for name in MODELS]
        draws = parallel(delayed(bootstrap)(logit, y, patients) for logit in logits)

    products = np.bincount(patients, np.concatenate([fit[1] for fit in fits])[back])
    reuse = max(0, 1 - sum(fit[2] for fit in fits) / sum(fit[3] for fit in fits))
    guard = np.interp(reuse, [0, 0.45, 0.6], [1, 2.125, 3.25])
    statistic = stats.ttest_1samp(products, 0).statistic / np.sqrt(2 * guard)
    result = {
        "statistic": statistic,
        "auroc": {name: each[0, 0] for name, each in zip(MODELS, draws)},
        "intervals": [np.quantile(each[1:], [0.025, 0.975], axis=0).tolist() for each in draws],
        "gains": [np.quantile(draws[0][1:, 2] - each[1:, 2], [0.025, 0.975]).tolist() for each in draws[2:]],
    }
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
