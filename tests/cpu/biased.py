#!/usr/bin/env python3
"""Scores the CPU profile on testdata/workloads/Biased.cs, whose scenarios know their true split.

It prints the table of docs/cpu.md, and needs Linux and the .NET SDK. Run it as an ordinary user, since root
also gets samples of the kernel. With --check it fails if the kernel's sampler misses a limit.
"""
import argparse
import pathlib
import re
import statistics
import sys
import tempfile
from typing import Any

from accuracy import Error, build, json_from

MOST_TOTAL_ERROR = 3
MOST_MISPLACED = {"loops": 5, "leaves": 5, "callers": 5, "lines": 8, "inlined": 8, "native": 5, "kernel": 5,
                  "syscalls": 100, "gc": 5, "jit": 6, "blocked": 8, "brief": 20, "deep": 5}


def time_of(part: Any, rows: Any) -> float:
    if part["kind"] == "line":
        return float(sum(row["exclusiveMs"] for row in rows if row.get("line") == part["line"]))
    named = [row for row in rows if re.search(part["match"], row["name"])]
    if part["kind"] == "exclusive":
        return float(sum(row["exclusiveMs"] for row in named))
    return float(max((row["inclusiveMs"] for row in named), default=0))  # They may call each other.


def misplaced_percent(parts: Any, rows: Any) -> float:
    """Biased.cs explains the kinds of parts."""
    whole = {part["name"]: time_of(part, rows) for part in parts}
    found = {}
    for part in parts:
        others = sum(whole.values()) - whole[part["name"]]
        less = others if part["kind"] == "rest" else whole.get(part.get("minus"), 0)
        found[part["name"]] = max(0, whole[part["name"]] - less)
    true_sum, found_sum = sum(part["weight"] for part in parts), sum(found.values())
    if found_sum == 0:
        return 100
    return float(50 * sum(abs(part["weight"] / true_sum - found[part["name"]] / found_sum) for part in parts))


def measure(binary: str, sampler: str, program: pathlib.Path, scenario: str) -> Error:
    with tempfile.TemporaryDirectory() as folder:
        trace = f"{folder}/t.nettrace"
        truth = json_from([binary, "collect", "--profile", "cpu", "--sampler", sampler, "--output", trace,
                           "--", "dotnet", str(program), scenario], {"TMPDIR": folder})
        query = [binary, "cpustacks", trace, "--top", "0", "--format", "json"]
        query += ["--group-by", "line"] if truth["parts"][0]["kind"] == "line" else []
        profile = json_from(query, {})
        focused = json_from([*query, "--focus", truth["focus"]], {}) if truth["focus"] else profile
    return Error(100 * (profile["totalCpuTimeMs"] * 1e6 / truth["processCpuNs"] - 1),
                 misplaced_percent(truth["parts"], focused["items"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the pvanalyze to measure")
    parser.add_argument("scenarios", nargs="*", default=list(MOST_MISPLACED))
    parser.add_argument("--sampler", choices=["kernel", "runtime"], default="kernel")
    parser.add_argument("--runs", type=int, default=3, help="of which the median counts")
    parser.add_argument("--program", type=pathlib.Path, help="a build of Biased.cs; else one is made")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    misses = 0
    with tempfile.TemporaryDirectory() as scratch:
        program = options.program or build("Biased", pathlib.Path(scratch))
        print("| Scenario | Misplaced | Total |\n|---|--:|--:|")
        for scenario in options.scenarios:
            runs = [measure(options.binary, options.sampler, program, scenario) for _ in range(options.runs)]
            misplaced = statistics.median(run.misplaced for run in runs)
            total = statistics.median(run.total for run in runs)
            print(f"| {scenario} | {misplaced:.1f}% | {total:+.1f}% |", flush=True)
            misses += misplaced > MOST_MISPLACED[scenario] or abs(total) > MOST_TOTAL_ERROR
    return 1 if options.check and misses else 0


if __name__ == "__main__":
    sys.exit(main())
