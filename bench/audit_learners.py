"""The audit's learners and their tuning, from scikit-learn, for audit.py."""

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer


def validation_splits(y, patients):
    """Three folds by patient, or one seventh held out where events are plenty."""
    parts = 3 if np.bincount(y).min() < 3000 else 7
    # StratifiedGroupKFold loops over patients in Python; dealing them out in order of outcome does the same job.
    order = np.lexsort((np.random.default_rng(1).random(patients.max() + 1), np.bincount(patients, y)))
    part = (np.argsort(order) % parts)[patients]
    return [(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in range(3 if parts == 3 else 1)]


def loss(logits, y):
    return (np.logaddexp(0, logits) - y * logits).sum()


def newton_logistic(x, y, offset, precision):
    w = np.zeros(x.shape[1])
    for _ in range(8):
        p = expit(offset + x @ w)
        w += np.linalg.solve((x.T * (p * (1 - p))) @ x + precision * np.eye(len(w)), x.T @ (y - p) - precision * w)
    return w


def fit_linear(x, y, splits, lasso):
    """Weakens the penalty until the validation loss has risen twice. liblinear is the faster lasso solver."""
    if lasso:
        strength, ratio = np.abs(x.T @ (y - y.mean())).max(), 0.6
        settings = {"l1_ratio": 1, "solver": "liblinear", "tol": 1e-2, "intercept_scaling": 10, "random_state": 0}
    else:
        strength, ratio = ((x * x).sum() / len(y) + 1) / 0.003, 1 / 3
        settings = {"warm_start": True, "tol": 1e-4}
    parts = [(x[train], y[train], x[held], LogisticRegression(**settings)) for train, held in splits]
    held_labels = np.concatenate([y[held] for _, held in splits])
    best = (np.inf, 0, strength, None)
    for step in range(14):
        if step > best[1] + 2:
            break
        scores = np.concatenate(
            [model.set_params(C=1 / strength).fit(a, b).decision_function(held) for a, b, held, model in parts]
        )
        if loss(scores, held_labels) < best[0] + (0.5 if step < 7 else 0):
            best = (loss(scores, held_labels), step, strength, scores)
        strength *= ratio
    return parts[0][3].set_params(C=1 / best[2]).fit(x, y), best[3]


def fit_trees(x, y, splits):
    width = x.shape[1]
    share = min(1.0, max(8, min(width / 3, 4 * np.sqrt(width))) / width)
    candidates = []
    for depth, rate in [(2, 0.15), (5, 0.08)]:
        models = [
            HistGradientBoostingClassifier(
                learning_rate=rate,
                max_depth=depth,
                max_iter=1000,
                l2_regularization=5,
                max_features=share,
                max_bins=32 if len(y) < 5000 else 64,
                early_stopping=True,
                n_iter_no_change=20,
                tol=1e-5,
                random_state=0,
            ).fit(x[train], y[train], X_val=x[held], y_val=y[held])
            for train, held in splits
        ]
        candidates.append((models, np.concatenate([m.decision_function(x[held]) for m, (_, held) in zip(models, splits)])))
    held_labels = np.concatenate([y[held] for _, held in splits])
    return min(candidates, key=lambda candidate: loss(candidate[1], held_labels))


def fit_ensemble(linear_x, tree_x, y, splits):
    """Ridge, lasso and trees, blended on their validation logits. Returns the function that gives the logit."""
    (ridge, a), (lasso, b) = (fit_linear(linear_x, y, splits, lasso) for lasso in (False, True))
    trees, c = fit_trees(tree_x, y, splits)
    centre = np.log(y.mean() / (1 - y.mean()))
    scores = np.column_stack([a, b, c]) - centre
    held_labels = np.concatenate([y[held] for _, held in splits])
    kept = np.ones(3, bool)
    while True:
        weights = np.zeros(3)
        weights[kept] = 1 / 3 + newton_logistic(scores[:, kept], held_labels, centre + scores[:, kept].sum(axis=1) / 3, 20)
        if weights.min() >= 0:
            break
        kept[weights.argmin()] = False

    def logit(linear_rows, tree_rows):
        boosted = np.mean([model.decision_function(tree_rows) for model in trees], axis=0)
        members = np.column_stack([ridge.decision_function(linear_rows), lasso.decision_function(linear_rows), boosted])
        return centre + (members - centre) @ weights

    return logit


def distil(train, logits, test):
    """Functions of the expert view that imitate a logit: linear, trees, smooth, and trees on what is left."""

    def trees(targets):
        depth, rounds = 4 if len(targets) < 10_000 else 6, int(100 + 3 * np.sqrt(len(targets)))
        settings = {"early_stopping": True, "validation_fraction": 1 / 7, "n_iter_no_change": 12, "random_state": 0}
        model = HistGradientBoostingRegressor(learning_rate=0.15, max_depth=depth, max_iter=rounds, **settings)
        return model.fit(train, targets).predict(test)

    linear = RidgeCV([0.01, 1, 100]).fit(train, logits)
    curved = logits - linear.predict(train)
    centres = min(400, int(3 * np.sqrt(len(train))))
    bases = [PolynomialFeatures(2), SplineTransformer(7), Nystroem(n_components=centres, random_state=0)]
    wide = np.hstack([basis.fit_transform(train) for basis in bases])
    gram = (wide.T @ wide).astype(np.float64)
    weights = np.linalg.solve(gram + np.eye(len(gram)), wide.T @ curved)
    smooth = np.hstack([basis.transform(test) for basis in bases]) @ weights
    return linear.predict(test), trees(curved), smooth, trees(curved - wide @ weights)
