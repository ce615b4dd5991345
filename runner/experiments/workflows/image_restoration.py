"""This family filters added noise out of a photograph."""

from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, median_filter
from scipy.signal import wiener

from runner.experiments.workflows.base import SEED, Array, Family, Source, quartiles


class Photograph(NamedTuple):
    noisy: Array
    clean: Array


def pipeline(
    data: Photograph, median: bool, blur: bool, adapt: bool, sharpen: bool, wide_blur: bool, wide_median: bool
) -> float:
    image = data.noisy
    if median:
        image = median_filter(image, size=5 if wide_median else 3, mode="reflect")
    if blur:
        image = gaussian_filter(image, sigma=1.6 if wide_blur else 0.8, mode="reflect")
    if adapt:
        image = wiener(image, (5, 5))
    if sharpen:
        image = image + 0.5 * (image - gaussian_filter(image, sigma=1, mode="reflect"))
    error = np.sqrt(np.mean((np.clip(image, 0, 1) - data.clean) ** 2))
    return float(1 / (1 + error / 0.1))


def _describe(data: Photograph) -> dict[str, Any]:
    return {
        "shape": data.noisy.shape,
        "input_intensity_quantiles": quartiles(data.noisy),
        "input_mean_absolute_neighbor_difference": round(float(np.abs(np.diff(data.noisy)).mean()), 4),
        "corruption": "Gaussian noise with a standard deviation of 0.1 on each pixel, clipped to [0, 1]",
    }


def _photograph(
    file: str, title: str, credit: str, licence: str, suites: tuple[int, ...] = (4,)
) -> Source[Photograph]:
    def load() -> Photograph:
        with (files("skimage") / "data" / file).open("rb") as stream:
            grey = Image.open(stream).convert("L")
        grey.thumbnail((256, 256), Image.Resampling.LANCZOS)
        clean = np.asarray(grey, float) / 255
        noise = np.random.default_rng(SEED).normal(0, 0.1, clean.shape)
        return Photograph(np.clip(clean + noise, 0, 1), clean)

    return Source(file.partition(".")[0], title, credit, licence, load, suites)


FAMILY = Family(
    "image_restoration",
    pipeline,
    options={
        "median": "take the median of each 3 by 3 window",
        "blur": "blur with a Gaussian of sigma 0.8",
        "adapt": "apply a 5 by 5 Wiener filter, which estimates the noise itself",
        "sharpen": "add half of the difference from a blur of sigma 1",
        "wide_blur": "B uses sigma 1.6",
        "wide_median": "A uses a 5 by 5 window",
    },
    inactive={"E": ["B=0"], "F": ["A=0"]},
    utility="1 / (1 + root mean squared error against the clean photograph / 0.1)",
    describe=_describe,
    sources=[
        _photograph("astronaut.png", "The astronaut Eileen Collins", "NASA", "public domain", (4, 6)),
        _photograph("coffee.png", "A cup of coffee", "Rachel Michetti", "CC0"),
        _photograph("hubble_deep_field.jpg", "The Hubble eXtreme Deep Field", "NASA", "public domain"),
        _photograph("rocket.jpg", "A Falcon 9 on its launch pad", "SpaceX", "public domain"),
        _photograph("camera.png", "A man with a camera", "Lav Varshney", "CC0", (4, 6)),
        _photograph("brick.png", "A brick wall", "CC0Textures", "CC0"),
    ],
)
