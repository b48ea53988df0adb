"""Measures what recording costs: the collector's own CPU and memory, and the target's loss of throughput."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from recordings import ROOT, build_dotnet, dotnet_trace

SECONDS = 6
SLEEPERS = 12  # with the runtime's own, about 20 threads
WARM_UP_SECONDS = 30


@dataclass(frozen=True)
class Run:
    steps: float
    core_percent: float = 0
    peak_mib: float = 0


def one_run(target: Path, collector: list[str | Path]) -> Run:
    """The collector attaches as the work begins, and ends with the target."""
    with tempfile.TemporaryDirectory() as folder:
        private = os.environ | {"TMPDIR": folder}
        with subprocess.Popen([target, "work", str(SECONDS), str(SLEEPERS)], env=private, text=True,
                              stdout=subprocess.PIPE) as process:
            assert process.stdout
            process.stdout.readline()
            if not collector:
                return Run(json.loads(process.stdout.readline())["steps"])
            timed = subprocess.run(["/usr/bin/time", "--format", "\n%U %S %e %M", *collector, "-p",
                                    str(process.pid), "-o", f"{folder}/t.nettrace"], env=private, check=True,
                                   text=True, stdin=subprocess.DEVNULL, capture_output=True)
            user, system, elapsed, peak_kib = map(float, timed.stderr.split()[-4:])
            steps = json.loads(process.stdout.readline())["steps"]
            return Run(steps, 100 * (user + system) / elapsed, peak_kib / 1024)


def requests_a_second(service: subprocess.Popen[str]) -> float:
    def count() -> int:
        assert service.stdin and service.stdout
        print(file=service.stdin, flush=True)
        return int(service.stdout.readline())

    first, start = count(), time.monotonic()
    time.sleep(SECONDS)
    return (count() - first) / (time.monotonic() - start)


def rate_while_recorded(service: subprocess.Popen[str], collector: list[str | Path], folder: str) -> float:
    if not collector:
        return requests_a_second(service)
    with subprocess.Popen([*collector, "-p", str(service.pid), "-o", f"{folder}/t.nettrace",
                           "--duration", f"00:00:{SECONDS + 3:02}"],
                          env=os.environ | {"TMPDIR": folder}, stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as recording:
        time.sleep(2)  # The start of a recording has a cost of its own.
        rate = requests_a_second(service)
    if recording.returncode != 0:
        raise SystemExit(f"{collector[0]} ended with {recording.returncode}")
    return rate


def saturated_service(collectors: dict[str, list[str | Path]], work: Path, rounds: int) -> None:
    """The service is its own client, and keeps the cores busy. So the collector's use of them counts too."""
    program = build_dotnet(ROOT / "testdata/workloads", work / "Web", "-p:Workload=Web") / "Web.dll"
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen(["dotnet", program, "3600", "32", "counts"], text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": folder}) as service:
            try:
                time.sleep(WARM_UP_SECONDS)
                runs = [{name: rate_while_recorded(service, words, folder)
                         for name, words in collectors.items()} for _ in range(rounds)]
            finally:
                service.kill()
    print("\n| Collector | Requests a second | Throughput lost |\n|---|--:|--:|")
    for name in collectors:
        lost = statistics.median(100 - 100 * one[name] / one["no recording"] for one in runs)
        print(f"| {name} | {statistics.median(one[name] for one in runs):,.0f} | {lost:.1f}% |", flush=True)


def monitor_memory(pvanalyze: Path, target: Path) -> None:
    print("\n| monitor for | GCs | Peak MiB |\n|---|--:|--:|")
    for seconds in (3, 24):
        with tempfile.TemporaryDirectory() as folder:
            private = os.environ | {"TMPDIR": folder}
            with subprocess.Popen([target, "churn", str(seconds)], env=private,
                                  stdout=subprocess.DEVNULL) as process:
                timed = subprocess.run(["/usr/bin/time", "--format", "\n%M", pvanalyze, "monitor", "--format",
                                        "jsonl", "-p", str(process.pid)], env=private, check=True, text=True,
                                       stdin=subprocess.DEVNULL, capture_output=True)
        count = json.loads(timed.stdout.splitlines()[-1])["totalGCs"]
        print(f"| {seconds} s | {count:,} | {float(timed.stderr.split()[-1]) / 1024:.1f} |", flush=True)


def compare_collectors(pvanalyze: Path, work: Path, rounds: int) -> None:
    target = build_dotnet(ROOT / "tests/live", work / "Target") / "Target"
    collectors: dict[str, list[str | Path]] = {
        "no recording": [],
        "pvanalyze collect": [pvanalyze, "collect"],
        "pvanalyze collect --profile cpu": [pvanalyze, "collect", "--profile", "cpu"],
        "pvanalyze collect --sampler runtime": [pvanalyze, "collect", "--sampler", "runtime"],
        "dotnet-trace collect": [dotnet_trace(work), "collect"],
        "pvanalyze collect --profile gc": [pvanalyze, "collect", "--profile", "gc"],
    }
    runs = [{name: one_run(target, words) for name, words in collectors.items()} for _ in range(rounds)]
    print(f"\n### recording for {SECONDS} s\n\n| Collector | Throughput lost | Share of a core | Peak MiB |")
    print("|---|--:|--:|--:|")
    for name in list(collectors)[1:]:
        core = statistics.median(one[name].core_percent for one in runs)
        peak = statistics.median(one[name].peak_mib for one in runs)
        lost = statistics.median(100 - 100 * one[name].steps / one["no recording"].steps for one in runs)
        print(f"| {name} | {lost:.1f}% | {core:.1f}% | {peak:.1f} |", flush=True)
    saturated_service(collectors, work, rounds)
    monitor_memory(pvanalyze, target)
