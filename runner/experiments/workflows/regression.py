"""This family predicts a number for each row by ridge regression."""

from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import numpy as np
from scipy.stats import iqr
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, RobustScaler, StandardScaler

from runner.experiments.workflows.base import Array, Family, Source, quartiles
from runner.experiments.workflows.tables import (
    UCI,
    Split,
    describe_split,
    read_numbers,
    split,
    statsmodels_split,
)


def pipeline(
    data: Split, log: bool, scale: bool, quadratic: bool, penalise: bool, no_squares: bool, robust: bool
) -> float:
    steps = []
    if scale:
        steps.append(RobustScaler() if robust else StandardScaler())
    if quadratic:
        steps.append(PolynomialFeatures(2, interaction_only=no_squares, include_bias=False))
    model = make_pipeline(*steps, Ridge(alpha=10.0 if penalise else 1.0, solver="svd"))
    model.fit(data.train.x, np.log1p(data.train.y) if log else data.train.y)
    predicted = model.predict(data.test.x)
    if log:
        predicted = np.expm1(predicted)
    return float(1 / (1 + np.mean(np.abs(predicted - data.test.y)) / iqr(data.train.y)))


def _target_last(table: Array) -> Split:
    return split(table[:, :-1], table[:, -1])


def _concrete(path: Path) -> Split:
    """Rounds the values as in WhatWorkedBench's copy, since the spreadsheet has more digits."""
    steps = [Decimal("0.1")] * 8 + [Decimal("0.01")]

    def round_to(value: float, step: Decimal) -> Decimal:
        return Decimal(f"{value:.12g}").quantize(step, ROUND_HALF_UP)

    rounded = [list(map(round_to, row, steps)) for row in read_numbers(path, 1030, 9)]
    return _target_last(np.array(rounded, float))


FAMILY = Family(
    "regression",
    pipeline,
    options={
        "log": "learn log(1 + target), and undo that in the predictions",
        "scale": "standardise the features",
        "quadratic": "add the squares and products of the features",
        "penalise": "use a ridge penalty of 10, not 1",
        "no_squares": "C adds only the products",
        "robust": "B scales by median and interquartile range",
    },
    inactive={"E": ["C=0"], "F": ["B=0"]},
    utility="1 / (1 + held-out mean absolute error / interquartile range of the training targets)",
    describe=lambda data: describe_split(data) | {"training_target_quantiles": quartiles(data.train.y)},
    sources=[
        Source(
            "airfoil",
            "Airfoil self-noise",
            f"Brooks, Pope and Marcolini; {UCI}",
            "CC BY 4.0",
            lambda path: _target_last(read_numbers(path, 1503, 6)),
            files=("uci/airfoil_self_noise.dat",),
        ),
        Source(
            "concrete",
            "Concrete compressive strength",
            f"I-Cheng Yeh; {UCI}",
            "CC BY 4.0",
            _concrete,
            suites=(4, 6),
            files=("uci/concrete.csv",),
        ),
        Source(
            "yacht",
            "Yacht hydrodynamics",
            f"Gerritsma, Onnink and Versluis; {UCI}",
            "CC BY 4.0",
            lambda path: _target_last(read_numbers(path, 308, 7)),
            files=("uci/yacht_hydrodynamics.data",),
        ),
        Source(
            "grunfeld",
            "Investment by eleven US firms",
            "Grunfeld; Kleiber and Zeileis",
            "public domain",
            lambda: statsmodels_split("grunfeld", "invest", "firm"),
            suites=(4, 6),
        ),
        Source(
            "randhie",
            "Visits to a doctor",
            "RAND Health Insurance Experiment",
            "public domain",
            lambda: statsmodels_split("randhie", "mdvis"),
        ),
    ],
)
