"""Which steps help nearest neighbours to read handwritten digits from only 200 examples?"""

from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

FAMILY = "classification"
INACTIVE = {"whiten": "pca=off"}

DIGITS = load_digits()


def workflow(blur: bool, pca: bool, whiten: bool, weigh: bool) -> float:
    """Accuracy on the 1,597 digits that follow the 200 training ones."""
    images = gaussian_filter(DIGITS.images, sigma=(0, 0.7, 0.7)) if blur else DIGITS.images
    x, y = images.reshape(len(images), -1), DIGITS.target
    if pca:
        x = PCA(20, whiten=whiten, svd_solver="full").fit(x[:200]).transform(x)
    model = KNeighborsClassifier(7, weights="distance" if weigh else "uniform")
    return float(model.fit(x[:200], y[:200]).score(x[200:], y[200:]))
