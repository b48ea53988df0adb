#!/usr/bin/env python3
"""Tries triggers, --keep and heap snapshots on a real runtime. check.py runs it.

With --soak SECONDS it instead records a busy service for that long, and checks that the collector's memory
and disk stay flat.
"""

import argparse
import json
import os
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from check import ROOT, Word, build, expect, next_line, running


def status_mb(pid: int, label: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{label}:")[1].split()[0]) * 1024 / 1e6


def tell(night: "subprocess.Popen[str]", *orders: str) -> None:
    for order in orders:
        print(order, file=night.stdin, flush=True)
        assert next_line(night) == "done\n"


def await_text(collector: "subprocess.Popen[str]", text: str) -> None:
    assert collector.stderr
    said = ""
    while text not in said:
        line = collector.stderr.readline()
        if not line:
            expect(False, f"collect says '{text}', but ended with: {said}")
        said += line


class FlightChecks:
    def __init__(self, pvanalyze: Path, night: Path, scratch: Path) -> None:
        self.pvanalyze, self.night, self.scratch = pvanalyze, night, scratch
        self.trace = scratch / "night.nettrace"

    def answer(self, *words: Word) -> Any:
        return json.loads(subprocess.check_output([self.pvanalyze, *words, "--strict", "--format", "json"]))

    @contextmanager
    def service(self, *orders: str) -> Iterator["subprocess.Popen[str]"]:
        with running(self.night) as night:
            next_line(night)
            tell(night, *orders)
            yield night

    @contextmanager
    def collecting(self, pid: int, *options: str) -> Iterator["subprocess.Popen[str]"]:
        with subprocess.Popen([self.pvanalyze, "collect", "-p", str(pid), "-o", self.trace, *options],
                              text=True, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as collector:
            try:
                await_text(collector, "Recording")
                yield collector
            finally:
                collector.kill()

    def collect(self, *options: Word) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.pvanalyze, "collect", "-o", self.trace, *options], check=False, text=True,
                              capture_output=True, timeout=180)

    def marks_in(self, trace: Path) -> list[str]:
        return [event["payload"]["text"] for event in self.answer("events", trace, "--type", "Mark")
                if event["provider"] == "Night-Shift"]

    def each_trigger(self, peer: Path) -> None:
        """Each row has a condition, what makes it hold, and an event that the saved trace must then have."""
        rows = [("exception=disk full", "throw disk full", "Exception/Start"),
                ("gen2", "collect", "GC/Start"),
                ("request>500ms", "hang", "Request/Start"),
                ("counter:night.queue>100", "queue 500", "GaugeValuePublished"),
                ("memory>600MB", "native 600", "ProcessUsage"),
                ("event=Night-Shift/Alarm", "alarm", "Alarm"),
                ("SIGUSR1", "", "Mark")]
        triggers = [word for condition, order, _ in rows if order for word in ("--trigger", condition)]
        with self.service("serve") as night, self.collecting(
                night.pid, "--profile", "default", "--keep", "2s", "--after", "200ms",
                "--count", str(len(rows)), "--duration", "120s", *triggers) as collector:
            tell(night, "mark long ago")
            time.sleep(2.5)
            for number, (condition, order, _) in enumerate(rows, 1):
                tell(night, f"mark before {condition}")
                if order:
                    tell(night, order, f"mark before {condition}")  # A level takes seconds to fire.
                else:
                    collector.send_signal(signal.SIGUSR1)
                await_text(collector, f"night.{number}.nettrace (")
            expect(collector.wait() == 0 and night.poll() is None, "the process outlives the triggers")
        for number, (condition, _, event) in enumerate(rows, 1):
            trace = self.scratch / f"night.{number}.nettrace"
            trigger, marks = self.answer("summary", trace)["trigger"], self.marks_in(trace)
            expect(trigger["condition"] == condition and 1990 < trigger["timeMs"] < 4000
                   and bool(self.answer("events", trace, "--type", event))
                   and f"before {condition}" in marks and "long ago" not in marks,
                   f"{condition} saves its event and the seconds before it, and nothing earlier")
        self.read_with_peer(peer, self.scratch / "night.2.nettrace")

    def read_with_peer(self, peer: Path, trace: Path) -> None:
        events = subprocess.check_output([peer, "list", trace, self.scratch / "cache.etlx"])
        expect(events.count(b"\n") == self.answer("info", trace)["eventCount"], "TraceEvent reads all of it")

    def costly_triggers(self) -> None:
        """These get a recording each, since one cause would fire several. The CPU may be shared."""
        orders = {"gc.heap>50MB": "objects 3000000", "gc.pause>10ms": "collect", "cpu>15%": "spin 3"}
        for condition, order in orders.items():
            prepared = ["objects 3000000"] if order == "collect" else []
            with self.service(*prepared) as night, self.collecting(
                    night.pid, "--trigger", condition, "--after", "0s", "--duration", "30s") as collector:
                time.sleep(2 if condition.startswith("cpu") else 0)
                tell(night, order)
                collector.wait()
            trigger = self.answer("summary", self.trace)["trigger"]
            expect(trigger is not None and trigger["condition"] == condition, f"{condition} fires")
        expect(any("Runaway" in change["name"] for change in trigger["changes"]),
               "summary names what differed before it")

    def killed(self, peer: Path) -> None:
        with self.service() as night, self.collecting(night.pid, "--keep", "1s") as collector:
            time.sleep(1.5)
            tell(night, "spin 1")
            night.kill()
            expect(collector.wait() == 0, "the death of the process saves the last part")
        stacks = self.answer("cpustacks", self.trace, "--inclusive")
        names = " ".join(item["name"] for item in stacks["items"])
        expect("Runaway" in names and "Service.Main" in names,
               "it names methods from before and during the recording")
        self.read_with_peer(peer, self.trace)

    def snapshot(self) -> None:
        with self.service("objects 1000000", "collect") as night:
            self.collect("-p", str(night.pid), "--profile", "heap").check_returncode()
            counts = {row["name"]: row["count"] for row in self.answer("heap", self.trace)["types"]}
            expect(counts["Night.Link"] == 1_000_000, "a snapshot has every object")
            self.trace.unlink()
            limit = int((status_mb(night.pid, "VmData") + 40) * 1e6)
            resource.prlimit(night.pid, resource.RLIMIT_DATA, (limit, limit))
            refusal = self.collect("-p", str(night.pid), "--profile", "heap")
            tell(night, "collect")
            expect(refusal.returncode == 2 and "--force" in refusal.stderr and not self.trace.exists(),
                   "near its memory limit the snapshot is refused, and the process goes on")

    def dotnet_test(self, tests: Path) -> None:
        ended = self.collect("--", "dotnet", "test", tests)
        hottest = self.answer("cpustacks", self.trace, "--top", "0")["items"]
        expect("Recording testhost" in ended.stderr and any("AddsUp" in item["name"] for item in hottest),
               "dotnet test gives a whole trace of its test")

    def soak(self, seconds: int) -> None:
        """It keeps a size and not a time, whose memory would follow the rate of requests."""
        with self.service("load") as night, self.collecting(
                night.pid, "--keep", "20MB", "--trigger", "request>1m", "--trigger", "gc.pause>1m"
        ) as collector:
            readings = []
            for tenth in range(1, 11):
                time.sleep(seconds / 10)
                on_disk = sum(file.stat().st_size for file in self.scratch.rglob("*") if file.is_file())
                readings.append((status_mb(collector.pid, "VmRSS"), on_disk))
                print(f"{10 * tenth}%: {readings[-1][0]:.0f} MB resident, {on_disk} B on disk", flush=True)
            collector.terminate()
            collector.wait()
        early, late = max(mb for mb, _ in readings[:4]), max(mb for mb, _ in readings[4:])
        expect(late < 1.2 * early and readings[-1][1] == readings[0][1], "memory and disk stay flat")
        expect(self.answer("requests", self.trace)["totalRequests"] > 0, "its last part is a whole trace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pvanalyze", type=Path, default=ROOT / "build/pvanalyze")
    parser.add_argument("--work", type=Path, default=ROOT / "build-live", help="where the programs are built")
    parser.add_argument("--soak", type=int, metavar="SECONDS")
    options = parser.parse_args()
    work = options.work.resolve()
    night = build(ROOT / "tests/night", work / "night") / "Night"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = scratch
        checks = FlightChecks(options.pvanalyze.resolve(), night, Path(scratch))
        if options.soak:
            checks.soak(options.soak)
            return
        peer = build(ROOT / "tests/traceevent", work / "peer") / "Peer"
        checks.each_trigger(peer)
        checks.costly_triggers()
        checks.killed(peer)
        checks.snapshot()
        checks.dotnet_test(build(ROOT / "tests/xunit", work / "xunit") / "Sums.dll")


if __name__ == "__main__":
    main()
