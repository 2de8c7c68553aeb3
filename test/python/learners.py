"""scikit-learn's fits for learners.test.ts."""

import json
import sys

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

given = json.load(sys.stdin)
x, y = np.array(given["train"]).T, np.array(given["labels"])


def linear(strength, l1_ratio):
    model = LogisticRegression(C=1 / strength, l1_ratio=l1_ratio, solver="saga", tol=1e-8, max_iter=5000).fit(x, y)
    return [*model.coef_[0], model.intercept_[0]]


trees = HistGradientBoostingClassifier(
    learning_rate=0.08, max_depth=5, l2_regularization=5, max_iter=1000, early_stopping=True, random_state=0
).fit(x, y)
json.dump(
    {
        "ridge": linear(given["ridge"], 0),
        "lasso": linear(given["lasso"], 1),
        "trees": trees.decision_function(np.array(given["test"]).T).tolist(),
    },
    sys.stdout,
)
