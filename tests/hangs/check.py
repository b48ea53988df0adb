#!/usr/bin/env python3
"""Records each hang and leak of Harbor.cs, and expects `summary` to name it first, at its line.

It needs Linux and the .NET 10 SDK. It works in a TMPDIR of its own, and so touches only the processes that it
starts.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FINDINGS = {"startup": "blockedStartup", "deadlock": "deadlock", "stuck": "stuckThreads",
            "finalizer": "finalizerBlocked", "threads": "threadLeak", "timers": "timerLeak",
            "native": "nativeMemoryGrowth", "assemblies": "assemblyLeak", "regex": "dynamicCode",
            "healthy": None}


def fault_lines(scenario: str) -> list[int]:
    lines = (HERE / "Harbor.cs").read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if f"fault:{scenario}" in line]


def record(pvanalyze: Path, harbor: Path, scenario: str, trace: Path) -> None:
    collect: list[str | Path] = [pvanalyze, "collect", "-o", trace]
    if scenario == "startup":
        subprocess.run([*collect, "--", harbor, scenario], check=True, capture_output=True, timeout=120)
        return
    if scenario == "timers":  # Only the runtime's counters tell their number.
        collect += ["--profile", "counters"]
    with subprocess.Popen([harbor, scenario], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as target:
        assert target.stdout
        target.stdout.readline()
        # The deadlock is to form during the recording, and the leaks to last throughout.
        if scenario != "deadlock":
            print(file=target.stdin, flush=True)
        with subprocess.Popen([*collect, "-p", str(target.pid), "--duration", "8s"],
                              text=True, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as recorder:
            if scenario == "deadlock":
                time.sleep(3)
                print(file=target.stdin, flush=True)
            messages = recorder.communicate()[1]
        target.kill()
    if recorder.returncode != 0:
        raise SystemExit(f"{scenario}: collect ended with {recorder.returncode}: {messages}")


def check(pvanalyze: Path, scenario: str, trace: Path) -> bool:
    summary = subprocess.check_output([pvanalyze, "summary", trace, "--format", "json"],
                                      stderr=subprocess.DEVNULL)
    findings: list[dict[str, Any]] = json.loads(summary)["findings"]
    first = findings[0] if findings else {"code": None, "line": None}
    lines = fault_lines(scenario)
    passed = first["code"] == FINDINGS[scenario] and (not lines or first["line"] in lines)
    print(f"{'ok    ' if passed else 'FAILED'} {scenario}: {first['code']}, line {first['line']}", flush=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(FINDINGS))
    parser.add_argument("--pvanalyze", type=Path, default=ROOT / "build/pvanalyze")
    parser.add_argument("--work", type=Path, default=ROOT / "build-live/hangs", help="where it is built")
    parser.add_argument("--keep", type=Path, help="a folder to copy the traces to")
    options = parser.parse_args()
    pvanalyze, work = options.pvanalyze.resolve(), options.work.resolve()
    subprocess.run(["dotnet", "build", HERE, "--configuration", "Release", "--disable-build-servers",
                    "--verbosity", "quiet", "--artifacts-path", work, "--output", work / "out"],
                   check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = scratch
        traces = {scenario: Path(scratch) / f"{scenario}.nettrace" for scenario in options.scenarios}
        with ThreadPoolExecutor(5) as pool:
            list(pool.map(lambda name: record(pvanalyze, work / "out/Harbor", name, traces[name]), traces))
        for trace in traces.values() if options.keep else []:
            shutil.copy(trace, options.keep)
        results = [check(pvanalyze, scenario, trace) for scenario, trace in traces.items()]
    raise SystemExit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
