#!/usr/bin/env python3
"""Measures the CPU profile against the kernel's own figures, and prints the table of docs/cpu.md.

Each workload is recorded in three ways, on the machine as it is and beside four busy loops. It needs Linux
and the .NET SDK. With --check it fails if a recording by `collect` misses the limits that the docs promise.
"""
import argparse
import contextlib
import dataclasses
import json
import os
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

WORKLOADS = pathlib.Path(__file__).resolve().parents[2] / "testdata" / "workloads"
ENVIRONMENTS: dict[str, dict[str, str]] = {"Loaded": {"DOTNET_gcServer": "1"}, "Indexer": {}}
SAMPLER = "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x4019:4"
PROVIDERS = {"counter": SAMPLER + ",System.Runtime:0:4:EventCounterIntervalSec=1", "estimate": SAMPLER}
BASES = ["kernel", *PROVIDERS]
MOST_TOTAL_ERROR = 5
MOST_MISPLACED = 8


@dataclasses.dataclass
class Error:
    """Both in percent: of the process's CPU time, and of the time in the workload's methods."""
    total: float
    misplaced: float


def build(workload: str, folder: pathlib.Path) -> pathlib.Path:
    out = folder / workload
    subprocess.run(["dotnet", "build", WORKLOADS, "--configuration", "Release", f"-p:Workload={workload}",
                    "-warnaserror", "--disable-build-servers", "--verbosity", "quiet",
                    "--artifacts-path", out / "artifacts", "--output", out], check=True, stdout=sys.stderr)
    return out / f"{workload}.dll"


@contextlib.contextmanager
def busy_loops(count: int) -> Iterator[None]:
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def json_from(command: list[str], environment: dict[str, str]) -> Any:
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return json.loads(result.stdout)


def record(binary: str, basis: str, program: pathlib.Path, seconds: int, trace: pathlib.Path) -> Any:
    """Returns what the workload printed: the truth."""
    command = ["dotnet", str(program), str(seconds)]
    with tempfile.TemporaryDirectory() as sockets:
        environment = ENVIRONMENTS[program.stem] | {"TMPDIR": sockets}
        if basis == "kernel":
            command = [binary, "collect", "--profile", "cpu", "--sampler", "runtime", "--output", str(trace),
                       "--", *command]
        else:
            environment |= {"DOTNET_EnableEventPipe": "1", "DOTNET_EventPipeOutputStreaming": "1",
                            "DOTNET_EventPipeOutputPath": str(trace),
                            "DOTNET_EventPipeConfig": PROVIDERS[basis]}
        return json_from(command, environment)


def error_of(profile: Any, truth: Any) -> Error:
    true_ms = {name: method["cpuMs"] for name, method in truth["methods"].items()}
    found_ms = {name: sum(row["inclusiveMs"] for row in profile["items"] if f"!Work.{name}(" in row["name"])
                for name in true_ms}
    true_sum, found_sum = sum(true_ms.values()), sum(found_ms.values())
    misplaced = sum(abs(true_ms[name] / true_sum - found_ms[name] / found_sum) for name in true_ms) / 2
    return Error(100 * (profile["totalCpuTimeMs"] / truth["processCpuMs"] - 1), 100 * misplaced)


def measure(binary: str, basis: str, program: pathlib.Path, seconds: int, loops: int) -> Error:
    trace = program.parent / f"{basis}-{loops}.nettrace"
    with busy_loops(loops):
        truth = record(binary, basis, program, seconds, trace)
    trace.with_suffix(".json").write_text(json.dumps(truth))
    profile = json_from([binary, "cpustacks", str(trace), "--top", "0", "--format", "json"], {})
    if profile["cpuBasis"] != basis:
        sys.exit(f"{trace} should rest on '{basis}', and rests on '{profile['cpuBasis']}'")
    return error_of(profile, truth)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the pvanalyze to measure")
    parser.add_argument("--seconds", type=int, default=5, help="of each run")
    parser.add_argument("--basis", choices=BASES, action="append", help="only this kind of recording")
    parser.add_argument("--keep", type=pathlib.Path, help="a folder for the programs, traces and true values")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    misses = 0
    with tempfile.TemporaryDirectory() as scratch:
        programs = [build(name, (options.keep or pathlib.Path(scratch)).resolve()) for name in ENVIRONMENTS]
        print("| `cpuBasis` | Workload | Quiet: total | misplaced | Overloaded: total | misplaced |")
        print("|---|---|--:|--:|--:|--:|")
        for basis in options.basis or BASES:
            for program in programs:
                errors = [measure(options.binary, basis, program, options.seconds, loops) for loops in (0, 4)]
                cells = " | ".join(f"{error.total:+.1f}% | {error.misplaced:.1f}%" for error in errors)
                print(f"| `{basis}` | {program.stem} | {cells} |", flush=True)
                if basis == "kernel":
                    misses += sum(abs(e.total) > MOST_TOTAL_ERROR or e.misplaced > MOST_MISPLACED
                                  for e in errors)
    if options.check and misses > 0:
        sys.exit(f"{misses} runs were over {MOST_TOTAL_ERROR}% off, or misplaced over {MOST_MISPLACED}%")
    return 0


if __name__ == "__main__":
    sys.exit(main())
