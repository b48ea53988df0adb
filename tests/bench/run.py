#!/usr/bin/env python3
"""Measures pvanalyze beside a floor and its peers, and prints Markdown tables. It needs Linux and .NET.

Each repetition runs every command once, so that a slow spell of the machine falls on all of them alike.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from collectors import compare_collectors
from recordings import RECIPES, ROOT, dotnet_trace, recorded, trace_event_peer

BUILD = ROOT / "build"
PVANALYZE = BUILD / "pvanalyze"
COMMANDS = ["gcstats", "datas", "jitstats", "alloc", "exceptions", "events --list",
            "info", "cpustacks", "calltree", "timeline", "summary"]
PATIENCE_SECONDS = 60

Command = list[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def seconds_of(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def first_run(command: Command) -> Cost:
    """A child of this script would count the script's own memory, so a small program starts it."""
    limited: Command = ["timeout", "--foreground", "--signal", "KILL", str(PATIENCE_SECONDS), *command]
    result = subprocess.run(["/usr/bin/time", "--format", "\n%e %M", *limited], check=False, text=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds, peak_kib = map(float, result.stderr.split()[-2:])
    if seconds < PATIENCE_SECONDS:
        result.check_returncode()
    return Cost(seconds, peak_kib / 1024)


def measure(commands: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """The first run gives the memory and warms the cache. A command that took long in it is not repeated."""
    os.sync()  # Writing a new trace to disk would take a core, which only the floor can spare.
    costs = {name: first_run(command) for name, command in commands.items()}
    quick = [name for name in commands if costs[name].seconds < 30]
    times = [{name: seconds_of(commands[name]) for name in quick} for _ in range(rounds)]
    for name in quick:
        costs[name] = Cost(statistics.median(one[name] for one in times), costs[name].peak_mib)
    return costs


def print_table(title: str, costs: dict[str, Cost]) -> None:
    """The ratios are to the first row."""
    baseline = next(iter(costs.values())).seconds
    print(f"\n### {title}\n\n| Command | Median ms | Ratio | Peak MiB |\n|---|--:|--:|--:|")
    for name, cost in costs.items():
        ratio = cost.seconds / baseline
        if cost.seconds >= PATIENCE_SECONDS:
            name += ", stopped unfinished"
        print(f"| {name} | {1000 * cost.seconds:,.1f} | {ratio:,.2f} | {cost.peak_mib:,.0f} |", flush=True)


def port(line: str, trace: Path) -> Command:
    return [PVANALYZE, *line.split(), trace]


def against_floor(name: str, trace: Path, rounds: int) -> None:
    info = json.loads(subprocess.check_output(port("info --format json", trace), stderr=subprocess.DEVNULL))
    middle = round(info["durationMs"] / 2)
    lines = [*COMMANDS, "requests", "threadpool", "summary --threads 1",
             f"events --list --from {middle} --to {middle + 100}"]
    floor: Command = [BUILD / "pvanalyze_floor", trace]
    costs = measure({"floor": floor} | {line: port(line, trace) for line in lines}, rounds)
    print_table(f"{name}: {trace.stat().st_size / 1e6:,.0f} MB, {info['eventCount']:,} events", costs)
    if name in ("web", "flood"):
        line = "events --limit 0 --format jsonl"
        seconds = statistics.median(seconds_of(port(line, trace)) for _ in range(3))
        print(f"\n`{line}`: {info['eventCount'] / seconds / 1e6:.2f} M events a second")


def against_earlier_build(earlier: Path, trace: Path, rounds: int) -> None:
    commands: dict[str, Command] = {}
    for line in COMMANDS:
        commands |= {f"earlier {line}": [earlier, *line.split(), trace], line: port(line, trace)}
    costs = measure(commands, rounds)
    print("\n### against the earlier build\n\n| Command | Earlier ms | Now ms | Ratio |\n|---|--:|--:|--:|")
    for line in COMMANDS:
        before, now = 1000 * costs[f"earlier {line}"].seconds, 1000 * costs[line].seconds
        print(f"| {line} | {before:,.1f} | {now:,.1f} | {now / before:.2f} |", flush=True)


def streamed(trace: Path, rounds: int) -> None:
    packed = trace.with_suffix(".nettrace.gz")
    if not packed.exists():
        subprocess.run(["gzip", "--keep", trace], check=True)
    unpacked: dict[str, Command] = {"gzip -dc": ["gzip", "-dc", packed], "gcstats": port("gcstats", packed)}
    print_table("gzip", measure(unpacked, rounds))
    piped: dict[str, Command] = {"wc -c": ["sh", "-c", 'cat "$0" | wc -c', trace],
                                 "gcstats -": ["sh", "-c", 'cat "$0" | "$1" gcstats -', trace, PVANALYZE]}
    print_table("pipe", measure(piped, rounds))


def against_peers(name: str, trace: Path, work: Path, original: Path | None, rounds: int) -> None:
    tool, peer = dotnet_trace(work), trace_event_peer(work)
    commands: dict[str, Command] = {
        "cpustacks": port("cpustacks", trace),
        "gcstats": port("gcstats", trace),
        "cpustacks --format speedscope": port("stacks --format speedscope --stack-source threadtime", trace),
        "TraceEvent, counting events": [peer, "count", trace],
        "TraceEvent, GC statistics": [peer, "gcstats", trace],
        "dotnet-trace report topN": [tool, "report", trace, "topN"],
        "dotnet-trace convert": [tool, "convert", trace, "--format", "speedscope"],
    }
    if original:
        commands |= {f"the original, {command}, cached": [original, command, trace]
                     for command in ("gcstats", "cpustacks")}
    print_table(f"peers on {name}: {trace.stat().st_size / 1e6:,.2f} MB", measure(commands, rounds))


def scaling(work: Path, rounds: int) -> None:
    for kind, count, name in (("threads", 100_000, "summary"), ("stacks", 1_000_000, "summary"),
                              ("locks", 1_000_000, "contention"), ("region", 4_000_000, "summary"),
                              ("requests", 1_000_000, "requests")):
        commands: dict[str, Command] = {}
        for size in (count // 4, count):
            trace = work / f"{kind}-{size}.nettrace"
            subprocess.run([BUILD / "pvanalyze_traces", kind, trace, str(size)], check=True)
            commands[f"{name}, {size:,} ({trace.stat().st_size / 1e6:.1f} MB)"] = port(name, trace)
        print_table(f"scaling: {kind}", measure(commands, rounds))


def large_heap(work: Path) -> None:
    """Each object has two references."""
    objects = 10_000_000
    trace = work / "heap.nettrace"
    subprocess.run([BUILD / "pvanalyze_traces", "heap", trace, str(objects)], check=True)
    costs = measure({"floor": [BUILD / "pvanalyze_floor", trace], "heap": port("heap", trace)}, 1)
    print_table(f"heap: {objects:,} objects, {trace.stat().st_size / 1e6:,.0f} MB", costs)
    print(f"\n{costs['heap'].peak_mib * 2**20 / objects:.0f} bytes an object")


def large_etl(work: Path, rounds: int) -> None:
    trace = work / "busy.etl"
    if not trace.exists():
        subprocess.run([BUILD / "pvanalyze_traces", "etl", work / "unfinished.etl", "1000"], check=True)
        (work / "unfinished.etl").rename(trace)
    floor: Command = [BUILD / "pvanalyze_etl_floor", trace]
    costs = measure({"floor": floor} | {line: port(line, trace) for line in ("gcstats", "cpustacks")}, rounds)
    print_table(f"ETL: {trace.stat().st_size / 1e6:,.0f} MB", costs)


def main() -> None:
    all_parts = [*(name for name in RECIPES if name != "small"), "peers", "collectors", "scaling", "heap",
                 "etl", "streams"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=all_parts, help="run this part; repeatable")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench", help="where the traces are kept")
    parser.add_argument("--rounds", type=int, default=7, help="the peers get a third as many")
    parser.add_argument("--original", type=Path, help="the C# pvanalyze, to be run with the peers")
    parser.add_argument("--earlier", type=Path, help="another build of pvanalyze, to be run on each trace")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(exist_ok=True)
    subprocess.run([ROOT / "cmake/apt-install.sh", "time"], check=True)
    subprocess.run([ROOT / "cmake/quickstart.sh", "test"], check=True, stdout=subprocess.DEVNULL)
    for part in options.only or all_parts:
        if part == "peers":
            for name in ("small", "short"):
                against_peers(name, recorded(name, work), work, options.original, max(1, options.rounds // 3))
        elif part == "collectors":
            compare_collectors(PVANALYZE, work, max(1, options.rounds // 2))
        elif part == "heap":
            large_heap(work)
        elif part == "etl":
            large_etl(work, max(1, options.rounds // 2))
        elif part == "streams":
            streamed(recorded("web", work), options.rounds)
        elif part == "scaling":
            scaling(work, options.rounds)
        else:
            against_floor(part, recorded(part, work), options.rounds)
            if options.earlier:
                against_earlier_build(options.earlier, recorded(part, work), options.rounds)


if __name__ == "__main__":
    main()
