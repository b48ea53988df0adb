#!/usr/bin/env python3
"""Tries what collect stores beside the runtime's events, and that it leaves the process's counters alone.

check.py runs it.
"""

import argparse
import json
import os
import platform
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from check import HERE, ROOT, Word, build, expect, next_line, press_enter, running
from sampler import refuse_system_call


def line_marked(site: str) -> int:
    lines = (HERE / "Gauges.cs").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// site: {site}"))


class ReadingChecks:
    def __init__(self, pvanalyze: Path, target: Path, scratch: Path) -> None:
        self.pvanalyze, self.target, self.scratch = pvanalyze, target, scratch

    def answer(self, *words: Word) -> Any:
        return json.loads(subprocess.check_output([self.pvanalyze, *words, "--strict", "--format", "json"],
                                                  stderr=subprocess.DEVNULL))

    def collect(self, pid: int, name: str, *options: str, before: Callable[[], None] | None = None) -> Path:
        trace = self.scratch / name
        subprocess.run([self.pvanalyze, "collect", "-p", str(pid), "-o", trace, *options], check=True,
                       stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=before)
        return trace

    def series(self, trace: Path, name: str) -> Any:
        return self.answer("counters", trace, "--name", name, "--timeline")["series"][0]

    def check_wait(self, trace: Path, claim: str) -> None:
        waits = self.answer("cpustacks", trace, "--stack-source", "waiting", "--app")["items"]
        main = next(row for row in waits if "Gauges.Run" in row["name"])
        expect(main["line"] == line_marked("wait") and main["exclusive"] > 900,
               f"{claim}, of {main['exclusive']:.0f} ms and on its line")

    def unreadable_stacks(self, target: "subprocess.Popen[str]") -> None:
        process_vm_readv = 310
        trace = self.collect(target.pid, "sessions.nettrace", "--duration", "1.5s",
                             before=lambda: refuse_system_call(process_vm_readv))
        self.check_wait(trace, "where stacks cannot be read, short sessions find the wait")

    def default_recording(self, target: "subprocess.Popen[str]") -> None:
        trace = self.collect(target.pid, "default.nettrace", "--duration", "1.2s")
        status = Path(f"/proc/{target.pid}/status").read_text().split()
        resident = 1024 * int(status[status.index("VmRSS:") + 1])
        press_enter(target)
        expect(next_line(target) == "Interval=2000\n", "a recording leaves a listener's interval as it was")
        expect(0.7 < self.series(trace, "process.memory.resident")["last"] / resident < 1.3,
               "it has the working set from the operating system")
        throws = self.answer("cpustacks", trace, "--stack-source", "exceptions")["items"][0]
        expect(throws["file"].endswith("Gauges.cs") and throws["line"] == line_marked("throw"),
               "it has the line of a throw")
        self.check_wait(trace, "it has a wait that began before it")
        # The first recording also holds the compiling of the runtime's tracing code, with all its inlining.
        size = self.collect(target.pid, "again.nettrace", "--duration", "500ms").stat().st_size
        expect(size < 1_000_000, f"the next one takes {size} bytes")

    def gcs_alone(self, target: "subprocess.Popen[str]") -> None:
        trace = self.collect(target.pid, "gc.nettrace", "--profile", "gc", "--duration", "100ms")
        expect(trace.stat().st_size < 100_000 and self.answer("info", trace)["runtimeVersion"] is not None,
               "a recording of GCs knows its runtime, and does not list the methods")

    def two_recordings(self, target: "subprocess.Popen[str]") -> None:
        meter = "System.Diagnostics.Metrics:0x2:4:Metrics=Live.Gauges"
        options = ("--profile", "counters", "--providers", meter)
        long = self.scratch / "long.nettrace"
        with running(self.pvanalyze, "collect", "-p", str(target.pid), "-o", long, "--duration", "6s",
                     *options) as first:
            short = self.collect(target.pid, "short.nettrace", "--duration", "2.5s", *options)
            first.wait()
        counts = [len(self.series(trace, "Live.Gauges")["intervals"]) for trace in (long, short)]
        expect(counts[0] >= 5 and counts[1] >= 2, f"two recordings of counters at once are whole: {counts}")

    def run(self) -> None:
        with running(self.target, "gauges") as target:
            next_line(target)
            time.sleep(1)
            self.default_recording(target)
            if platform.machine() == "x86_64":
                self.unreadable_stacks(target)
            self.gcs_alone(target)
            self.two_recordings(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pvanalyze", type=Path, default=ROOT / "build/pvanalyze")
    parser.add_argument("--target", type=Path, help="a build of Target.csproj; else one is made")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = scratch
        target = options.target or build(HERE, ROOT / "build-live/10") / "Target"
        ReadingChecks(options.pvanalyze.resolve(), target, Path(scratch)).run()


if __name__ == "__main__":
    main()
