"""This family classifies rows by logistic regression."""

from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectPercentile, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from runner.experiments.workflows.base import Family, Source
from runner.experiments.workflows.tables import UCI, Split, describe_split, split, statsmodels_split


def pipeline(
    data: Split, log: bool, scale: bool, balance: bool, penalise: bool, select: bool, pca: bool
) -> float:
    steps = []
    if log:
        steps.append(FunctionTransformer(lambda x: np.sign(x) * np.log1p(np.abs(x))))
    if scale:
        steps.append(StandardScaler())
    if select:
        steps.append(SelectPercentile(f_classif, percentile=50))
    if pca:
        steps.append(PCA(0.95, svd_solver="full"))
    weights = "balanced" if balance else None
    steps.append(LogisticRegression(C=0.05 if penalise else 1.0, class_weight=weights, max_iter=3000))
    model = make_pipeline(*steps).fit(data.train.x, data.train.y)
    return float(balanced_accuracy_score(data.test.y, model.predict(data.test.x)))


def _describe(data: Split) -> dict[str, Any]:
    counts = np.unique(data.train.y, return_counts=True)[1].tolist()
    return describe_split(data) | {"training_class_counts": dict(enumerate(counts))}


def _breast() -> Split:
    x, is_benign = load_breast_cancer(return_X_y=True)
    return split(x, 1 - is_benign)


FAMILY = Family(
    "classification",
    pipeline,
    options={
        "log": "take the signed logarithm of each feature",
        "scale": "standardise the features",
        "balance": "give each class the same total weight",
        "penalise": "use an inverse penalty of 0.05, not 1",
        "select": "keep the half of the features with the highest ANOVA F",
        "pca": "keep the principal components that hold 95% of the variance",
    },
    utility="balanced accuracy on the held-out rows",
    describe=_describe,
    sources=[
        Source(
            "breast_diagnostic",
            "Breast Cancer Wisconsin (Diagnostic)",
            f"Wolberg, Street and Mangasarian; {UCI}",
            "CC BY 4.0",
            _breast,
        ),
        Source(
            "digits",
            "Optical recognition of handwritten digits",
            f"Alpaydin and Kaynak; {UCI}",
            "CC BY 4.0",
            lambda: split(*load_digits(return_X_y=True)),
            suites=(4, 6),
        ),
        Source(
            "anes96",
            "Votes in the 1996 US presidential election",
            "American National Election Studies",
            "public domain",
            lambda: statsmodels_split("anes96", "vote", "logpopul"),
        ),
        Source(
            "modechoice",
            "Choice of travel mode in Australia",
            "Greene and Hensher",
            "public domain",
            lambda: statsmodels_split("modechoice", "choice", "individual"),
        ),
    ],
)
