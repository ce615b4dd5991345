"""The methods page in plain Python and scipy, sharing nothing with the SQL that it checks.

An entry is a list of runs, and a run a list of scores in the order of `weights`.
"""

from itertools import combinations
from math import sqrt
from statistics import fmean, variance

from scipy import stats


def task_means(runs):
    return [fmean(scores) for scores in zip(*runs, strict=True)]


def standard_error(values, weights):
    """s / sqrt(T) where the weights are equal."""
    mean, tasks = fmean(values, weights), len(values)
    squares = sum((w * (v - mean)) ** 2 for v, w in zip(values, weights, strict=True))
    return sqrt(squares * tasks / (tasks - 1))


def interval(runs, weights):
    tasks, means = len(weights), task_means(runs)
    if tasks == 1:
        return None, None
    m, v, episodes = fmean(means, weights), standard_error(means, weights) ** 2, tasks * len(runs)
    n = tasks if m in (0, 1) else episodes if v < 1e-20 else min(m * (1 - m) / v, episodes)
    t = stats.t.ppf(0.975, tasks - 1)
    half = t * sqrt(m * (1 - m) / n + t * t / (4 * n * n))
    return tuple((m + t * t / (2 * n) + side) / (1 + t * t / n) for side in (-half, half))


def metrics(runs, weights, k):
    by_task, n = list(zip(*runs, strict=True)), len(runs)
    run_means = [fmean(run, weights) for run in runs]

    def drawing_k(pick):
        return fmean([fmean(map(pick, combinations(s, k))) for s in by_task], weights) if k <= n else None

    noise = sum(w * w * variance(s) / n for s, w in zip(by_task, weights, strict=True)) if n > 1 else None
    return {
        "runs": n,
        "solid": fmean(map(min, by_task), weights),
        "worst": min(run_means),
        "average": fmean(run_means),
        "best": max(run_means),
        "ceiling": fmean(map(max, by_task), weights),
        "pass_at_k": drawing_k(max),
        "pass_hat_k": drawing_k(min),
        "rerun_noise": None if noise is None else 1.96 * sqrt(noise),
        **dict(zip(("ci_low", "ci_high"), interval(runs, weights), strict=True)),
    }


def paired(first, second, weights):
    """The difference, and its p-value."""
    a, b, tasks = task_means(first), task_means(second), len(weights)
    gaps = [x - y for x, y in zip(a, b, strict=True)]
    gap = fmean(gaps, weights)
    if tasks == 1 or abs(gap) < 1e-12:
        return gap, 1
    if max(gaps) - min(gaps) < 1e-12:
        return gap, stats.binomtest(tasks, tasks).pvalue
    if len(set(weights)) == 1:
        return gap, stats.ttest_rel(a, b).pvalue
    return gap, 2 * stats.t.sf(abs(gap) / standard_error(gaps, weights), tasks - 1)


def ranks(entries, weights):
    """Each entry's lowest and highest rank, by Holm's step-down procedure."""
    tests = [(*paired(entries[a], entries[b], weights), a, b) for a, b in combinations(entries, 2)]
    found = {name: [1, len(entries)] for name in entries}
    for rejected, (gap, p, a, b) in enumerate(sorted(tests, key=lambda test: test[1])):
        if p > 0.05 / (len(tests) - rejected):
            break
        winner, loser = (a, b) if gap > 0 else (b, a)
        found[winner][1] -= 1
        found[loser][0] += 1
    return found
