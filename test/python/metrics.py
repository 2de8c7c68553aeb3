"""Reference metrics from scikit-learn, on a sample and on each of its resamples."""

import json
import sys

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression


def against_rest(outcome, risk, called):
    score = logit(risk)
    line = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(score[:, None], outcome)
    return {
        "auroc": metrics.roc_auc_score(outcome, risk),
        "auprc": metrics.average_precision_score(outcome, risk),
        "calibrationIntercept": brentq(lambda shift: np.sum(expit(score + shift) - outcome), -20, 20),
        "calibrationSlope": line.coef_[0, 0],
        "sensitivity": metrics.recall_score(outcome, called),
        "specificity": metrics.recall_score(~outcome, ~called),
        "f1": metrics.f1_score(outcome, called),
    }


def measure(labels, probabilities, threshold):
    binary = probabilities.shape[1] == 2
    calls = (probabilities[:, 1] >= threshold).astype(int) if binary else probabilities.argmax(axis=1)
    classes = [1] if binary else range(probabilities.shape[1])
    parts = [against_rest(labels == k, probabilities[:, k], calls == k) for k in classes]
    return {name: np.mean([part[name] for part in parts]) for name in parts[0]} | {
        "intercepts": [part["calibrationIntercept"] for part in parts],
        "logLoss": metrics.log_loss(labels, probabilities),
        "brier": metrics.brier_score_loss(labels, probabilities),
        "accuracy": metrics.accuracy_score(labels, calls),
        "balancedAccuracy": metrics.balanced_accuracy_score(labels, calls),
    }


def intervals(labels, probabilities, patients, threshold, weights):
    labels, probabilities = np.array(labels), np.array(probabilities)
    samples = [np.repeat(np.arange(len(labels)), np.array(drawn)[patients]) for drawn in weights]
    whole, *draws = [measure(labels[rows], probabilities[rows], threshold) for rows in samples]
    worst = np.argmax(np.abs(whole["intercepts"]))
    for each in [whole, *draws]:
        each["calibrationIntercept"] = each.pop("intercepts")[worst]
    return {name: [whole[name], *np.quantile([draw[name] for draw in draws], [0.025, 0.975])] for name in whole}


json.dump([intervals(**problem) for problem in json.load(sys.stdin)], sys.stdout)
