"""Times Tycho against its peers, and prints a Markdown table for each suite and one of the headline cases."""

import argparse
import copy
import dataclasses
import os
import runpy
import sys
import tempfile
import time
from pathlib import Path

BENCH_DIRECTORY = Path(__file__).resolve().parent
sys.path.insert(0, str(BENCH_DIRECTORY / "harness"))

import report  # noqa: E402
from measure import measure_case  # noqa: E402
from processes import ContenderError, ProcessPool, find_device  # noqa: E402


def parse_options():
    suites = sorted(path.parent.name for path in BENCH_DIRECTORY.glob("*/suite.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(suites)}; all by default")
    parser.add_argument("--build", type=Path, default="build", help="the directory of the built programs")
    parser.add_argument("--baseline", type=Path, metavar="BUILD", help="compare with another build, not the peers")
    parser.add_argument("--host", choices=["executable", "module", "embedded"], default="executable")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases with TEXT in their title")
    parser.add_argument("--headlines", action="store_true", help="only the headline cases")
    parser.add_argument("--seconds", type=float, help="the time for the rounds of a case: 1.5, or 0.3 on a GPU")
    options = parser.parse_args()
    for name in set(options.suites) - set(suites):
        parser.error(f"unknown suite '{name}', expected one of {', '.join(suites)}")
    options.suites = options.suites or suites
    options.build = options.build.resolve()
    options.baseline = options.baseline and options.baseline.resolve()
    return options


def replace_peers_with_baseline(case):
    baseline = copy.copy(case.runs[0])
    baseline.label, baseline.uses_baseline = "baseline", True
    return dataclasses.replace(case, runs=[case.runs[0], baseline], is_headline=False)


def select_cases(suite_directory, device, options):
    cases = runpy.run_path(str(suite_directory / "suite.py"))["generate_cases"](device)
    cases = [case for case in cases if options.only in case.title and (case.is_headline or not options.headlines)]
    if not options.baseline:
        return cases
    return [replace_peers_with_baseline(case) for case in cases if not case.uses_private_modules]


def run_suite(name, device, options, summary_rows):
    """Prints the suite's table, appends its headline cases to `summary_rows`, and returns its verdicts."""
    cases, rows = select_cases(BENCH_DIRECTORY / name, device, options), []
    with ProcessPool(BENCH_DIRECTORY / name, options) as pool:
        for case in cases:  # The processes start concurrently, because initializing a GPU is slow.
            pool.get_processes(case)
        for case in cases:
            try:
                estimates = measure_case(case, pool, options.seconds)
            except ContenderError as error:
                print(f"{name}: {case.title}: {error}", file=sys.stderr)
                rows += report.format_failure_rows(case)
                pool.close()
                continue
            rows += report.format_result_rows(case, estimates)
            if case.is_headline:
                summary_rows.append(report.format_summary_row(case, estimates))
    report.print_table(name, report.HEADINGS, rows)
    return [row[-1] for row in rows]


def main():
    options, start_time, summary_rows = parse_options(), time.monotonic(), []
    with tempfile.TemporaryDirectory(prefix="tycho-bench-") as working_directory:
        # Every cache starts empty, so that "cold" and "warm" mean the same in each run.
        for cache in "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "TYCHO_CACHE":
            os.environ[cache] = f"{working_directory}/{cache.lower()}"
        os.chdir(working_directory)
        device = find_device(options.build)
        os.environ["BENCH_DEVICE"] = device.name
        options.seconds = options.seconds or (0.3 if device.is_gpu else 1.5)
        print(f"{device.name}, driver {device.driver}; Tycho's host: {options.host}.", flush=True)
        verdicts = [verdict for name in options.suites for verdict in run_suite(name, device, options, summary_rows)]
    report.print_table("headlines", report.SUMMARY_HEADINGS, summary_rows)
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in ("met", "missed", "failed"))
    print(f"\nTargets: {counts}, in {time.monotonic() - start_time:.0f} s.")
    return "failed" in verdicts


if __name__ == "__main__":
    sys.exit(main())
