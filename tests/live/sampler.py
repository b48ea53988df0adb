#!/usr/bin/env python3
"""Tries the kernel's sampler without privilege, and the fallback where perf events are refused.

check.py runs it. Where the system itself refuses them, only the fallback is tried.
"""

import argparse
import ctypes
import json
import os
import struct
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from check import HERE, ROOT, Word, build, expect, next_line, running

# Root without its capabilities is an ordinary user to perf events, and can still read the build's folder.
ORDINARY = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def refuse_perf_events() -> None:
    refuse_system_call(298)


def refuse_system_call(number: int) -> None:
    """Makes it fail with EPERM in this process and its children, as Docker does."""
    load_number, if_equal, answer = 0x20, 0x15, 0x06
    refuse, allow = 0x50001, 0x7FFF0000
    steps = [(load_number, 0, 0, 0), (if_equal, 0, 1, number), (answer, 0, 0, refuse),
             (answer, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, set_filter = 38, 22
    prctl = ctypes.CDLL(None).prctl
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    if prctl(no_new_privileges, 1, 0, 0, 0) or prctl(set_filter, 2, program):
        raise OSError("cannot install the filter")


def line_marked(site: str) -> int:
    lines = (HERE / "Sampled.cs").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// site: {site}"))


class SamplerChecks:
    def __init__(self, pvanalyze: Path, target: Path, scratch: Path) -> None:
        self.pvanalyze, self.target, self.trace = pvanalyze, target, scratch / "sampled.nettrace"

    def collect(self, *words: Word,
                before: Callable[[], None] | None = None) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([*ORDINARY, self.pvanalyze, "collect", "-o", self.trace, *words], check=False,
                              text=True, stdin=subprocess.DEVNULL, capture_output=True, preexec_fn=before)

    def output(self, *words: Word) -> str:
        return subprocess.check_output([self.pvanalyze, *words, self.trace, "--strict"], text=True,
                                       stderr=subprocess.DEVNULL)

    def profile(self, *words: Word) -> Any:
        return json.loads(self.output("cpustacks", "--format", "json", *words))

    def share(self, *frames: str, within: str = "") -> float:
        """Of the stacks through `within`, those that have these frames in this order."""
        stacks = [line.rsplit(" ", 1) for line in self.output("cpustacks", "--format", "folded").splitlines()]
        weights = [(stack.split(";"), int(weight)) for stack, weight in stacks if within in stack]

        def has_frames(stack: list[str]) -> bool:
            rest = iter(stack)
            return all(any(frame in name for name in rest) for frame in frames)

        return sum(weight for stack, weight in weights if has_frames(stack)) / sum(one[1] for one in weights)

    def attached(self) -> None:
        """The program is still compiling its loop while the recording begins."""
        with running(*ORDINARY, self.target, "sampled", "frames", "60") as target:
            next_line(target)
            self.collect("-p", str(target.pid), "--duration", "0.5s", "--sampler=kernel").check_returncode()
        hottest = self.profile("--group-by", "line")["items"][0]
        expect(".Leaf(" in hottest["name"] and hottest["line"] == line_marked("hot"),
               "attached, the kernel's sampler finds the hot line of a method without a safe point")
        whole = self.share(".Main(", ".Run(", ".Frames(", ".Loop(", ".Middle(", ".Leaf(", within=".Leaf(")
        expect(whole > 0.95 and self.share(".Loop(", ".Loop(") < 0.01, f"{whole:.0%} of its stacks are whole")

    def inlined(self) -> None:
        self.collect("--", self.target, "sampled", "inlined", "1").check_returncode()
        hottest = self.profile("--group-by", "line", "--focus", "Inlined")["items"][0]
        expect(".Stir(" in hottest["name"] and hottest["line"] == line_marked("inlined"),
               "in a program that was started, an inlined method has its own frame and line")

    def merged_statements(self) -> None:
        self.collect("--", self.target, "sampled", "merged", "1").check_returncode()
        rows = self.profile("--group-by", "line", "--app", "--top", "0")["items"]
        for method in "AfterLoopHead", "AfterIndexer", "UsedOnce":
            hottest = next(row for row in rows if f".{method}(" in row["name"])
            # Once optimised, a call under another name may also be the indexer's, on the line before.
            rivals = (None, line_marked(method) - 1) if method == "AfterIndexer" else (None,)
            expect(hottest["line"] == line_marked(method) and hottest["otherLine"] in rivals,
                   f"{method} has its hot line, which the JIT has merged with a neighbour")
        expect(self.share(".MoveNext(", within=".AfterLoopHead(") < 0.3, "that time is not the enumerator's")

    def short_threads(self) -> None:
        self.collect("--", self.target, "sampled", "threads", "2").check_returncode()
        share = self.share(".PieceOnNewThread(", within=".PieceOn")
        expect(0.35 < share < 0.65, f"threads that are shorter than an interval get {share:.0%} of 50%")

    def outside_managed_code(self) -> None:
        counted = int(self.collect("--", self.target, "sampled", "outside", "2").stdout.split()[-1])
        result = self.profile()
        total = result["totalCpuTimeMs"]
        # The runtime has used up to 100 ms before it can be asked to record.
        expect(result["sampler"] == "kernel" and -100 < total - counted < 0.05 * total + 50,
               f"by default the kernel samples: {total:.0f} ms of CPU, and the program counted {counted}")
        expect(self.share("[GC]", within=".Collect(") > 0.6, "the GC is under the method that caused it")
        expect(self.share(".Main(", "libcrypto", within=".Hash(") > 0.5, "OpenSSL is under its caller")
        expect(self.share("[kernel, estimated]") > 0.05, "system time is marked as an estimate")
        expect(self.share(".Main(", "[JIT]") > 0, "the JIT is under the method that needed it")

    def fallback(self) -> None:
        work: list[Word] = ["--", self.target, "work", "0.5"]
        said = self.collect(*work, before=refuse_perf_events).stderr
        expect(said.count("--cap-add PERFMON") == 1 and self.profile()["sampler"] == "runtime"
               and self.share("Live.Target.Work") > 0.3,
               "under a filter the runtime samples, and a line says why")
        refused = self.collect("--sampler", "kernel", *work, before=refuse_perf_events)
        expect(refused.returncode == 2 and "--cap-add PERFMON" in refused.stderr,
               "--sampler kernel then fails")

    def run(self) -> None:
        self.fallback()
        tried = self.collect("--sampler", "kernel", "--", self.target, "work", "0")
        if "the kernel cannot sample" in tried.stderr:
            print("skipped: this system allows no perf events")
            return
        for _ in range(5):
            self.attached()
        self.inlined()
        self.merged_statements()
        self.short_threads()
        self.outside_managed_code()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pvanalyze", type=Path, default=ROOT / "build/pvanalyze")
    parser.add_argument("--target", type=Path, help="a build of Target.csproj; else one is made")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = scratch
        target = options.target or build(HERE, ROOT / "build-live/10") / "Target"
        SamplerChecks(options.pvanalyze.resolve(), target, Path(scratch)).run()


if __name__ == "__main__":
    main()
