"""Interleaves the rounds of a case's contenders, checks their results, and estimates the ratios of their times."""

import contextlib
import math
import random
import statistics
import time
from dataclasses import dataclass

import numpy as np

from processes import ContenderError

MIN_ROUND_COUNT, MIN_TRIAL_COUNT = 7, 5
TARGET_SPREAD = 0.025
# Student's t for a two-sided 95% interval, by degrees of freedom.
T_QUANTILES = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78, 5: 2.57, 6: 2.45, 7: 2.36, 9: 2.26, 14: 2.14, 29: 2.05}


@dataclass
class Estimate:
    """A run's median figure, Tycho's figure as a multiple of it, and that ratio's relative 95% half-width."""

    figure: float
    ratio: float
    spread: float | None


def check_result(case, run, data, round_count):
    expected = np.ravel((run.get_expected or case.get_expected)(round_count))
    if len(data) != expected.nbytes:
        raise ContenderError(f"{run.label} returned {len(data)} bytes, expected {expected.nbytes}")
    actual = np.frombuffer(data, expected.dtype)
    matches = np.isclose(actual, expected, case.tolerance, 0) if case.tolerance else actual == expected
    if not matches.all():
        index = matches.argmin()
        raise ContenderError(f"{run.label} has {actual[index]} at index {index}, expected {expected[index]}")


def time_new_process(case, run, pool):
    with contextlib.closing(pool.start_process(run)) as process:
        process.send_request(run.request)
        process.send_request("round")
        seconds = time.perf_counter() - process.start_time
        check_result(case, run, process.read_result(), 1)
        return seconds


def run_trial(case, pool, seconds):
    """Returns a list for each run, with its figure for one operation in each round after the warm-up."""
    processes = pool.get_processes(case)
    samples = {run: [] for run in case.runs}
    generator = random.Random(1)

    def run_round():
        # The order is shuffled, because a contender's time depends on what ran just before it.
        for run in generator.sample(case.runs, len(case.runs)):
            figure = time_new_process(case, run, pool) if run.is_new_process else processes[run].send_request("round")
            samples[run].append(figure / (run.operation_count or case.operation_count))

    for run, process in processes.items():
        process.send_request(run.request)
    for _ in range(case.warm_up_count):
        run_round()
    round_count, deadline = 0, time.monotonic() + (0 if case.round_count else seconds)
    while round_count < (case.round_count or MIN_ROUND_COUNT) or time.monotonic() < deadline:
        run_round()
        round_count += 1
    for run, process in processes.items():
        check_result(case, run, process.read_result(), case.warm_up_count + round_count)
    return [samples[run][case.warm_up_count :] for run in case.runs]


def estimate_median(ratios):
    """Returns the median of `ratios`, and the spread that their order statistics give."""
    ratios, count = sorted(ratios), len(ratios)
    median = statistics.median(ratios)
    rank = max(math.floor((count - 1.96 * math.sqrt(count)) / 2), 0)
    return median, (ratios[count - 1 - rank] - ratios[rank]) / (2 * median) if count > 1 else None


def estimate_geometric_mean(ratios):
    """Returns the geometric mean of `ratios`, and the spread that Student's t gives."""
    logarithms = [math.log(ratio) for ratio in ratios]
    quantile = T_QUANTILES[max(degrees for degrees in T_QUANTILES if degrees < len(ratios))]
    spread = quantile * statistics.stdev(logarithms) / math.sqrt(len(ratios))
    return math.exp(statistics.fmean(logarithms)), spread


def estimate_run(trials, run_index):
    """Each ratio pairs Tycho's figure with the run's figure from the same round."""
    ratios = [[max(ours, 1e-12) / max(theirs, 1e-12) for ours, theirs in zip(trial[0], trial[run_index])]
              for trial in trials]
    figure = statistics.median(figure for trial in trials for figure in trial[run_index])
    if len(trials) == 1:
        return Estimate(figure, *estimate_median(ratios[0]))
    return Estimate(figure, *estimate_geometric_mean([statistics.median(trial) for trial in ratios]))


def measure_case(case, pool, seconds):
    """Returns an Estimate for each run."""
    trials = []
    while True:
        trials.append(run_trial(case, pool, seconds / min(case.max_trial_count, MIN_TRIAL_COUNT)))
        estimates = [estimate_run(trials, index) for index in range(len(case.runs))]
        is_precise = len(trials) >= MIN_TRIAL_COUNT and all(each.spread <= TARGET_SPREAD for each in estimates)
        if is_precise or len(trials) == case.max_trial_count:
            return estimates
        pool.close()
