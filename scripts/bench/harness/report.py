"""Formats estimates as Markdown tables, aligned so that they also read well in a terminal."""

from cases import MIB

HEADINGS = ["Case", "Tycho", "Against", "Its median", "Time ratio", "Target", "Verdict"]
SUMMARY_HEADINGS = ["Case", "Tycho", "Ratio to plain C", "Best peer", "Ratio to it"]


def format_digits(value):
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def format_figure(value, unit):
    if unit == "bytes":
        return f"{value:.0f} B" if 1 < value <= 10_000 else f"{value / MIB:.1f} MiB"
    if unit == "GB/s":
        return f"{format_digits(1e-9 / value)} GB/s"
    scales = [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
    scale, name = next((pair for pair in scales if value >= pair[0]), scales[-1])
    return f"{format_digits(value / scale)} {name}"


def format_ratio(estimate):
    return format_digits(estimate.ratio) + ("" if estimate.spread is None else f" ± {estimate.spread:.0%}")


def format_target(text, is_met):
    return [f"≤ {text}", "met" if is_met else "missed"]


def find_fastest(case, estimates, is_candidate):
    """Returns the run with the minimum figure among the candidates, and its estimate; or two Nones."""
    pairs = [(run, estimate) for run, estimate in zip(case.runs, estimates) if is_candidate(run)]
    return min(pairs, key=lambda pair: pair[1].figure, default=(None, None))


def format_comparison(case, run, estimate, tycho_figure, is_best_peer):
    cells = [run.label + (" (best peer)" if is_best_peer else ""), format_figure(estimate.figure, case.unit),
             format_ratio(estimate)]
    if run.uses_baseline:
        return cells + format_target("1 + spread", estimate.ratio <= 1 + (estimate.spread or 0))
    if max_ratio := run.max_ratio or (is_best_peer and case.max_peer_ratio):
        return cells + format_target(f"{max_ratio:.3g}", estimate.ratio <= max_ratio)
    if run.max_extra_seconds:
        return cells + format_target(f"its + {format_figure(run.max_extra_seconds, case.unit)}",
                                     tycho_figure <= estimate.figure + run.max_extra_seconds)
    return cells + ["", ""]


def format_result_rows(case, estimates):
    tycho_figure, rows = estimates[0].figure, []
    if case.max_figure:
        target = format_target(format_figure(case.max_figure, case.unit), tycho_figure <= case.max_figure)
        rows.append(["", "", "", *target])
    best_peer, _ = find_fastest(case, estimates, lambda run: run.is_peer)
    rows += [format_comparison(case, run, estimate, tycho_figure, run is best_peer)
             for run, estimate in zip(case.runs[1:], estimates[1:])]
    first, *rest = rows or [[""] * 5]
    return [[case.title, format_figure(tycho_figure, case.unit), *first]] + [["", "", *row] for row in rest]


def format_failure_rows(case):
    return [[case.title, "", "", "", "", "", "failed"]]


def format_summary_row(case, estimates):
    _, plain_c = find_fastest(case, estimates, lambda run: run.contender == "c")
    peer, best = find_fastest(case, estimates, lambda run: run.is_peer)
    peer_cells = [f"{peer.label}, {format_figure(best.figure, case.unit)}", format_ratio(best)] if peer else ["", ""]
    return [case.title, format_figure(estimates[0].figure, case.unit), format_ratio(plain_c) if plain_c else "",
            *peer_cells]


def print_table(title, headings, rows):
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(headings, *rows)]
    print(f"\n### {title}\n")
    for row in [headings, ["-" * width for width in widths], *rows]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|", flush=True)
