"""This family finds heartbeats in an electrocardiogram."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, find_peaks, sosfiltfilt

from runner.base.files import MAX_CONTENT_BYTES, read_bytes
from runner.base.problems import refuse
from runner.experiments.workflows.base import Array, Family, Source, quartiles
from runner.experiments.workflows.tables import AS_PUBLISHED

RATE = 360
SAMPLES = 300 * RATE
# These are annotation codes of the WFDB format.
BEATS = {*range(1, 14), 25, 30, 31, 34, 35, 38, 41}
SKIP, AUX = 59, 63


class Recording(NamedTuple):
    millivolts: Array
    rate: int
    beats: list[int]


def pipeline(
    data: Recording, high_pass: bool, low_pass: bool, slope: bool, smooth: bool, robust: bool, spaced: bool
) -> float:
    signal, rate = data.millivolts - np.median(data.millivolts), data.rate
    if high_pass:
        signal = sosfiltfilt(butter(2, 0.5, "highpass", fs=rate, output="sos"), signal)
    if low_pass:
        signal = sosfiltfilt(butter(2, 35, "lowpass", fs=rate, output="sos"), signal)
    envelope = np.diff(signal, prepend=signal[0]) ** 2 if slope else np.abs(signal)
    if smooth:
        envelope = uniform_filter1d(envelope, round(0.12 * rate), mode="nearest")
    if robust:
        middle = np.median(envelope)
        threshold = middle + 3 * 1.4826 * np.median(np.abs(envelope - middle))
    else:
        threshold = envelope.mean() + envelope.std()
    peaks, _ = find_peaks(envelope, height=threshold, distance=round((0.3 if spaced else 0.2) * rate))

    # Each peak moves to the signal's largest magnitude nearby. The first and last second do not count.
    reach = round(0.075 * rate)
    windows = ((max(0, peak - reach), peak + reach + 1) for peak in peaks)
    moved = {start + np.argmax(np.abs(signal[start:end])) for start, end in windows}
    found = sorted(time for time in moved if rate <= time < len(signal) - rate)
    true = [time for time in data.beats if rate <= time < len(signal) - rate]

    matches = i = j = 0
    while i < len(found) and j < len(true):
        if abs(found[i] - true[j]) <= round(0.1 * rate):
            matches, i, j = matches + 1, i + 1, j + 1
        elif found[i] < true[j]:
            i += 1
        else:
            j += 1
    return 2 * matches / (len(found) + len(true))


def _describe(data: Recording) -> dict[str, Any]:
    return {
        "samples": len(data.millivolts),
        "samples_per_second": data.rate,
        "millivolt_quantiles": quartiles(data.millivolts),
    }


def _first_channel(path: Path) -> Array:
    """WFDB format 212 packs two channels' 12-bit samples into three bytes."""
    data = read_bytes(path, MAX_CONTENT_BYTES)
    if len(data) < 3 * SAMPLES:
        raise refuse(path, "holds less than five minutes of signal", AS_PUBLISHED)
    frames = np.frombuffer(data, np.uint8, 3 * SAMPLES).reshape(-1, 3).astype(int)
    raw = frames[:, 0] | (frames[:, 1] & 15) << 8
    return np.asarray((np.where(raw < 2048, raw, raw - 4096) - 1024) / 200)


def _beats(path: Path) -> list[int]:
    """Each 16-bit word has a code in its top 6 bits, and in the rest the samples since the last one."""
    data = read_bytes(path, MAX_CONTENT_BYTES)
    words = iter(np.frombuffer(data, "<u2", len(data) // 2).tolist())
    time, beats = 0, []
    for word in words:
        code, value = divmod(word, 1024)
        if code == SKIP:
            time += next(words, 0) << 16 | next(words, 0)
        elif code == AUX:
            for _ in range((value + 1) // 2):
                next(words, 0)
        elif code < SKIP:
            time += value
            if code in BEATS:
                beats.append(time)
    if time < SAMPLES or not any(RATE <= beat < SAMPLES - RATE for beat in beats):
        raise refuse(path, "does not annotate five minutes of beats", AS_PUBLISHED)
    return beats


def _record(number: int, suites: tuple[int, ...]) -> Source[Recording]:
    return Source(
        f"mitdb_{number}",
        f"MIT-BIH Arrhythmia Database, record {number}",
        "Moody and Mark; PhysioNet",
        "ODC-By 1.0",
        lambda signal, annotations: Recording(_first_channel(signal), RATE, _beats(annotations)),
        suites,
        files=(f"mitdb/{number}.dat", f"mitdb/{number}.atr"),
    )


FAMILY = Family(
    "beat_detection",
    pipeline,
    options={
        "high_pass": "filter out what is below 0.5 Hz",
        "low_pass": "filter out what is above 35 Hz",
        "slope": "look for peaks in the squared slope, not the magnitude",
        "smooth": "average that envelope over 120 ms",
        "robust": "set the threshold from the median and its absolute deviation, not the mean",
        "spaced": "keep peaks 300 ms apart, not 200",
    },
    utility="F1 of the detections, matched one to one with annotated beats within 100 ms",
    describe=_describe,
    sources=[_record(100, (6,)), _record(101, (4, 6)), _record(102, (4, 6)), _record(103, (6,))],
)
