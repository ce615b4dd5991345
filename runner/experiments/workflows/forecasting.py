"""This family forecasts a series one step ahead, by ridge regression on its past."""

from typing import Any

import numpy as np
from scipy.stats import iqr
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler

from runner.experiments.workflows.base import Array, Family, Source, quartiles
from runner.experiments.workflows.tables import statsmodels_frame


def pipeline(
    series: Array, trend: bool, lags: bool, log: bool, penalise: bool, robust: bool, difference: bool
) -> float:
    cut = len(series) * 3 // 4
    level = np.log1p(series) if log else series
    target = np.diff(level, prepend=level[0]) if difference else level
    times = np.arange(12, len(series))
    columns = [target[times - lag] for lag in range(1, 13 if lags else 2)]
    if trend:
        columns.append(times / cut)
    x, is_past = np.column_stack(columns), times < cut
    scaler = RobustScaler() if robust else StandardScaler()
    model = make_pipeline(scaler, Ridge(alpha=10.0 if penalise else 1.0, solver="svd"))
    predicted = model.fit(x[is_past], target[times[is_past]]).predict(x[~is_past])
    if difference:
        predicted += level[cut - 1 : -1]
    if log:
        predicted = np.expm1(predicted)
    return float(1 / (1 + np.mean(np.abs(predicted - series[cut:])) / iqr(series[:cut])))


def _describe(series: Array) -> dict[str, Any]:
    past = series[: len(series) * 3 // 4]
    return {
        "training_steps": len(past),
        "evaluation_steps": len(series) - len(past),
        "training_quantiles": quartiles(past),
        "training_autocorrelation": {
            lag: round(float(np.corrcoef(past[lag:], past[:-lag])[0, 1]), 4) for lag in (1, 12)
        },
    }


def _series(
    name: str, title: str, credit: str, dataset: str, columns: Any, suites: tuple[int, ...] = (4,)
) -> Source[Array]:
    """Several columns are read row by row, as months are in a table of years."""

    def load() -> Array:
        return np.ravel(statsmodels_frame(dataset).loc[:, columns].ffill().to_numpy(float))

    return Source(name, title, credit, "public domain", load, suites)


FAMILY = Family(
    "forecasting",
    pipeline,
    options={
        "trend": "add time as a feature",
        "lags": "use the last 12 values, not the last 1",
        "log": "model log(1 + value), and undo that in the forecasts",
        "penalise": "use a ridge penalty of 10, not 1",
        "robust": "scale by median and interquartile range, not mean and standard deviation",
        "difference": "model the change from the previous value",
    },
    utility="1 / (1 + mean absolute error in the last quarter / interquartile range before it)",
    describe=_describe,
    sources=[
        _series("co2", "Weekly carbon dioxide at Mauna Loa", "Keeling and Whorf", "co2", "co2", (4, 6)),
        _series("elnino", "Monthly Pacific surface temperature", "NOAA", "elnino", slice("JAN", "DEC")),
        _series("nile", "Yearly flow of the Nile at Aswan", "Cobb", "nile", "volume"),
        _series("sunspots", "Yearly sunspot numbers", "NOAA", "sunspots", "SUNACTIVITY"),
        _series(
            "elec_equip",
            "Monthly turnover of electrical equipment in the euro area",
            "Eurostat",
            "elec_equip",
            slice(None),
            (4, 6),
        ),
        _series(
            "us_unemployment", "Quarterly US unemployment", "Bureau of Labor Statistics", "macrodata", "unemp"
        ),
    ],
)
