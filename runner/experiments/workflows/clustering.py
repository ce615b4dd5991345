"""This family clusters rows by k-means, and is judged against classes that it never sees."""

from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import StandardScaler

from runner.experiments.workflows.base import Family, Source
from runner.experiments.workflows.tables import UCI, Rows, describe_features, distinct, read_numbers


def pipeline(
    data: Rows, log: bool, scale: bool, pca: bool, restarts: bool, whiten: bool, random_starts: bool
) -> float:
    x = data.x
    if log:
        x = np.sign(x) * np.log1p(np.abs(x))
    if scale:
        x = StandardScaler().fit_transform(x)
    if pca:
        x = PCA(0.95, svd_solver="full", whiten=whiten).fit_transform(x)
    starts = "random" if random_starts else "k-means++"
    model = KMeans(len(set(data.y)), init=starts, n_init=10 if restarts else 1, random_state=17)
    return float(normalized_mutual_info_score(data.y, model.fit_predict(x)))


def _glass(path: Path) -> Rows:
    table = read_numbers(path, 214, 11)
    return distinct(table[:, 1:-1], table[:, -1].astype(int))


FAMILY = Family(
    "clustering",
    pipeline,
    options={
        "log": "take the signed logarithm of each feature",
        "scale": "standardise the features",
        "pca": "keep the principal components that hold 95% of the variance",
        "restarts": "keep the tightest of 10 runs of k-means, not 1",
        "whiten": "C scales each component to unit variance",
        "random_starts": "start from random rows, not with k-means++",
    },
    inactive={"E": ["C=0"]},
    utility="normalised mutual information between the clusters and the true classes",
    describe=lambda data: describe_features(data.x) | {"clusters": len(set(data.y))},
    sources=[
        Source(
            "wine",
            "Wine",
            f"Aeberhard and Forina; {UCI}",
            "CC BY 4.0",
            lambda: distinct(*load_wine(return_X_y=True)),
            suites=(4, 6),
        ),
        Source(
            "glass", "Glass identification", f"German; {UCI}", "CC BY 4.0", _glass, files=("uci/glass.data",)
        ),
        Source(
            "iris",
            "Iris",
            f"Fisher; {UCI}",
            "CC BY 4.0",
            lambda: distinct(*load_iris(return_X_y=True)),
            suites=(4, 6),
        ),
        Source(
            "digits_clusters",
            "Optical recognition of handwritten digits",
            f"Alpaydin and Kaynak; {UCI}",
            "CC BY 4.0",
            lambda: distinct(*load_digits(return_X_y=True)),
        ),
    ],
)
