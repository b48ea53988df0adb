#!/usr/bin/env python3
"""Tries ps, collect and monitor on real runtimes, .NET 8 and 10. It needs Linux and the .NET 10 SDK.

It works in a TMPDIR of its own, and so touches only the processes that it starts.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
Word = str | Path


def build(project: Path, folder: Path, *options: str) -> Path:
    subprocess.run(["dotnet", "build", project, "--configuration", "Release", "--disable-build-servers",
                    "--verbosity", "quiet", "--artifacts-path", folder, "--output", folder / "out", *options],
                   check=True, stdout=subprocess.DEVNULL)
    return folder / "out"


def expect(condition: bool, claim: str) -> None:
    print(f"{'ok    ' if condition else 'FAILED'} {claim}", flush=True)
    if not condition:
        raise SystemExit(1)


@contextmanager
def running(*words: Word, **variables: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(words, env=os.environ | variables, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def next_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    return process.stdout.readline()


def press_enter(process: "subprocess.Popen[str]") -> None:
    print(file=process.stdin, flush=True)


class Checks:
    def __init__(self, pvanalyze: Path, target: Path, peer: Path, scratch: Path) -> None:
        self.pvanalyze, self.target, self.peer, self.scratch = pvanalyze, target, peer, scratch
        self.trace = scratch / "t.nettrace"

    def answer(self, *words: Word) -> Any:
        return json.loads(subprocess.check_output([self.pvanalyze, *words, "--format", "json"],
                                                  stderr=subprocess.DEVNULL))

    def collect(self, *words: Word) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.pvanalyze, "collect", "-o", self.trace, *words], check=False, text=True,
                              capture_output=True, timeout=120)

    def hottest(self) -> str:
        return str(self.answer("cpustacks", self.trace, "--strict")["items"][0]["name"])

    def attach(self, version: str) -> None:
        with running(self.target, "work", "60") as target:
            next_line(target)
            listed = self.answer("ps")["processes"]
            expect([(one["processId"], one["name"], one["runtimeVersion"].split(".")[0]) for one in listed]
                   == [(target.pid, "Target", version)], "ps lists the process, and no other")
            self.collect("--name", "target", "--duration", "1s").check_returncode()
            expect("Live.Target" in self.hottest(), "an attached recording is whole, and names its methods")
            expect(self.answer("cpustacks", self.trace)["cpuBasis"] == "kernel", "its readings cover it")
            snapshot = self.scratch / "heap.nettrace"
            self.collect("--name", "target", "--profile", "heap", "-o", snapshot).check_returncode()
            expect([one["whole"] for one in self.answer("heap", snapshot)["snapshots"]] == [True],
                   "a heap snapshot is written once, and is whole")
            expect(target.poll() is None, "the process lives on")
        events = subprocess.check_output([self.peer, "list", self.trace, self.scratch / "cache.etlx"])
        expect(events.count(b"\n") == self.answer("info", self.trace)["eventCount"],
               "TraceEvent reads every event")

    def launch(self) -> None:
        counted = json.loads(self.collect("--", self.target, "work", "2").stdout.splitlines()[-1])
        result = self.answer("cpustacks", self.trace, "--strict")
        total = result["totalCpuTimeMs"]
        # The runtime has used up to 100 ms before it can be asked to record.
        expect(result["cpuBasis"] == "kernel" and -100 < total - counted["cpuMs"] < 0.05 * total + 50,
               f"a launched program has {total:.0f} ms of CPU, and counted {counted['cpuMs']} itself")
        ended = self.collect("--exit-code", "--profile", "gc", "--", self.target, "parent")
        expect(ended.returncode == 7 and ended.stdout.count("ready") == 2, "its child runs, its code is kept")
        with running(self.pvanalyze, "collect", "-o", self.trace, "--", self.target, "work", "60") as collect:
            next_line(collect)
            time.sleep(0.5)
            collect.send_signal(signal.SIGINT)
            expect(collect.wait() == 0 and "Live.Target" in self.hottest(), "Ctrl+C leaves a whole trace")

    def monitor(self, server_gc: str) -> None:
        with running(self.target, "gcs", DOTNET_gcServer=server_gc) as target:
            next_line(target)
            with running(self.pvanalyze, "monitor", "-p", str(target.pid), "--format", "jsonl", "--save",
                         self.trace, "--duration", "60s") as monitor:
                next_line(monitor)
                press_enter(target)
                counted = json.loads(next_line(target))
                numbers = list(range(counted["first"], counted["last"] + 1))
                seen: list[int] = []
                while len(seen) < len(numbers):
                    line = json.loads(next_line(monitor))
                    seen += [line["gcNumber"]] if line["type"] == "gc" else []
                press_enter(target)
                assert monitor.stdout
                rest = monitor.stdout.read()
        saved = [gc["gcNumber"] for gc in self.answer("gcstats", self.trace, "--timeline", "--strict")]
        expect(sorted(seen) == saved == numbers and '"gc"' not in rest,
               f"monitor shows and saves the {len(numbers)} GCs that were counted, with gcServer={server_gc}")

    def dotnet_run(self, folder: Path) -> None:
        ended = self.collect("--", "dotnet", "run", "--project", HERE, "--no-build", "--configuration",
                             "Release", "--artifacts-path", folder, f"-p:OutputPath={folder}/out/",
                             "--", "work", "0.5")
        expect("Recording Target" in ended.stderr and "Live.Target" in self.hottest(),
               "under dotnet run the program is recorded, not the SDK")

    def container(self) -> None:
        inner = self.scratch / "inner"
        inner.mkdir(exist_ok=True)
        with running("unshare", "--map-root-user", "--mount", "--pid", "--mount-proc", "--kill-child", "sh",
                     "-c", 'mount -t tmpfs none "$TMPDIR" && exec "$0" work 60', self.target,
                     TMPDIR=str(inner)) as container:
            next_line(container)
            listed = json.loads(subprocess.check_output([self.pvanalyze, "ps", "--format", "json"],
                                                        env=os.environ | {"TMPDIR": str(inner)}))
            self.collect("-p", str(listed["processes"][0]["processId"]), "--duration", "1s")
        basis = self.answer("cpustacks", self.trace)["cpuBasis"]
        expect("Live.Target" in self.hottest() and basis == "kernel",
               "a process in other mount and PID namespaces is listed and recorded from outside")

    def alone(self, static: Path) -> None:
        """The root holds the binary, the self-contained app and the libraries that the app needs."""
        root = self.scratch / "root"
        shutil.copytree(self.target.parent, root / "app")
        shutil.copy(static, root / "pvanalyze")
        needs = subprocess.check_output(["ldd", self.target, self.target.parent / "libcoreclr.so"], text=True)
        for library in {word for word in needs.split() if word.startswith(("/lib", "/usr/lib"))}:
            (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / library[1:])
        for folder in ("proc", "tmp", "dev"):
            (root / folder).mkdir()
        script = ('mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && unset TMPDIR && '
                  'chroot "$0" /pvanalyze collect -o /tmp/t.nettrace -- /app/Target work 1 && '
                  'chroot "$0" /pvanalyze summary /tmp/t.nettrace --strict')
        summary = subprocess.check_output(["unshare", "--map-root-user", "--mount", "--pid", "--fork", "sh",
                                           "-c", script, root], text=True)
        expect("Live.Target" in summary, "the static binary, alone with an app, records and summarises it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pvanalyze", type=Path, default=ROOT / "build/pvanalyze")
    parser.add_argument("--static", type=Path, help="a static build, to be tried alone in a mount namespace")
    parser.add_argument("--work", type=Path, default=ROOT / "build-live", help="where the programs are built")
    options = parser.parse_args()
    work = options.work.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = scratch
        peer = build(ROOT / "tests/traceevent", work / "peer") / "Peer"
        has_namespaces = subprocess.run(["unshare", "--map-root-user", "--mount", "--pid", "--fork",
                                         "--mount-proc", "true"], check=False).returncode == 0
        runtimes: dict[str, list[str]] = {"8": ["--self-contained", "-p:DotNet=8"], "10": []}
        for version, settings in runtimes.items():
            print(f".NET {version}", flush=True)
            target = build(HERE, work / version, *settings) / "Target"
            checks = Checks(options.pvanalyze.resolve(), target, peer, Path(scratch))
            checks.attach(version)
            checks.launch()
            checks.monitor(server_gc="0")
            checks.monitor(server_gc="1")
            subprocess.run([HERE / "readings.py", "--pvanalyze", options.pvanalyze, "--target", target],
                           check=True)
            subprocess.run([HERE / "sampler.py", "--pvanalyze", options.pvanalyze, "--target", target],
                           check=True)
            if version == "10":
                checks.dotnet_run(work / version)
            if has_namespaces:
                checks.container()
            else:
                print("skipped: this system allows no namespaces")
            if version == "8" and options.static:
                checks.alone(options.static)
        subprocess.run([HERE / "flight_recorder.py", "--pvanalyze", options.pvanalyze, "--work", work],
                       check=True)
        subprocess.run([HERE / "listings.py", "--pvanalyze", options.pvanalyze, "--work", work], check=True)


if __name__ == "__main__":
    main()
