#!/usr/bin/env python3
"""Tries asm and --watch on .NET 8 and 10. check.py runs it, after it has built its own program for both."""

import argparse
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from check import ROOT, build, expect

PROJECT = ROOT / "tests/listings"
PATIENCE_S = 90


def installation_of(self_contained: Path, installed: Path, root: Path) -> Path:
    """Makes a DOTNET_ROOT whose only runtime is that of a self-contained program."""
    options = json.loads((self_contained / "Target.runtimeconfig.json").read_text())["runtimeOptions"]
    framework = root / "shared/Microsoft.NETCore.App" / options["includedFrameworks"][0]["version"]
    shutil.copytree(self_contained, framework)
    (framework / "Target.deps.json").rename(framework / "Microsoft.NETCore.App.deps.json")
    shutil.copy(installed / "dotnet", root)
    (root / "host").symlink_to(installed / "host")
    return root


class Runtime:
    """Runs asm with one installation of .NET, in a folder of its own."""

    def __init__(self, pvanalyze: Path, root: Path, folder: Path, cleanup: ExitStack) -> None:
        self.pvanalyze, self.root, self.folder, self.cleanup = pvanalyze, root, folder, cleanup
        self.variables = os.environ | {"DOTNET_ROOT": str(root)}
        self.output = folder / "output"
        folder.mkdir()

    def answer(self, *words: str | Path) -> Any:
        return json.loads(subprocess.check_output([self.pvanalyze, "asm", *words, "--format", "json"],
                                                  cwd=self.folder, env=self.variables))

    def start(self, *words: str | Path) -> "subprocess.Popen[bytes]":
        with self.output.open("w") as output:
            process = subprocess.Popen([self.pvanalyze, "asm", *words], cwd=self.folder, env=self.variables,
                                       stdout=output, stderr=output)
        self.cleanup.callback(process.terminate)
        return process

    def wait_for(self, text: str) -> str:
        deadline = time.monotonic() + PATIENCE_S
        while text not in self.output.read_text():
            if time.monotonic() > deadline:
                expect(False, f"'{text}' comes, after: {self.output.read_text()}")
            time.sleep(0.05)
        return self.output.read_text()

    def without_main(self, assembly: Path, version: str) -> None:
        result = self.answer(assembly, "--method", "Tuned", "--tier", "both", "--strict")
        expect(result["runtimeVersion"].startswith(f"{version}."), f"asm compiles on .NET {version}")
        tiers: dict[str, list[str]] = {}
        for listing in result["listings"]:
            tiers.setdefault(listing["displayName"], []).append(listing["tier"])
        expect(tiers["Work.Mix(int, int)"] == tiers["Parcel.IWeighed.get_Weight()"] == ["Tier0", "FullOpts"],
               "a plain and a virtual method have tier 0 and optimised code")
        made = ("Work.Larger(int, int)", "Work.Weigh(__Canon)", "Work.Later (async)")
        expect(all(tiers.get(name) == ["Tier0", "FullOpts"] for name in made),
               "so have generic methods, for a value and for any class, and a state machine")
        mix = next(one for one in result["differences"] if ":Mix(" in one["name"])
        expect(mix["optimizedBytes"] < mix["tier0Bytes"], "the optimised code is shorter")
        expect(not list(self.folder.glob("*-ran")), "neither Main nor a static constructor has run")
        own = self.answer(assembly, "--method", "Weigh", "--type-arguments", "Tuned.Parcel")
        expect(len(own["listings"]) == 1, "a type argument can be the assembly's own")

    def running(self, assembly: Path) -> None:
        process = self.start("--method", "Work.Mix", "--", self.root / "dotnet", assembly)
        self.wait_for("(Tier1)")
        process.send_signal(signal.SIGINT)
        ended_well = process.wait() == 0
        titles = [line for line in self.output.read_text().splitlines() if line.startswith("===")]
        expect(ended_well and "Tier0" in titles[0] and "Tier1" in titles[-1]
               and "NOT WHOLE" not in self.output.read_text() and (self.folder / "main-ran").exists(),
               "a running program's tiers come as it reaches them, and Ctrl+C loses none")

    def sampled(self, assembly: Path) -> None:
        trace = self.folder / "hot.nettrace"
        subprocess.run([self.pvanalyze, "collect", "-o", trace, "--", self.root / "dotnet", assembly, "hot"],
                       check=True, capture_output=True)
        stacks = subprocess.check_output([self.pvanalyze, "cpustacks", trace, "--format", "json"])
        if json.loads(stacks)["sampler"] != "kernel":
            print("skipped: this system does not let the kernel sample")
            return
        listing = self.answer(trace, "--method", "Work.Churn")["listings"][0]
        source = (PROJECT / "Tuned.cs").read_text().splitlines()
        hot = sum(one["samples"] for one in listing["instructions"]
                  if one["line"] and source[one["line"] - 1].endswith("// hot"))
        expect(hot > 0.7 * listing["samples"] and "// hot" in listing["text"],
               f"{hot} of {listing['samples']} samples are on the hot line, whose text is shown")
        expect(any("Work.Mix" in (one["target"] or "") for one in listing["instructions"]),
               "a call names its target")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pvanalyze", type=Path, default=ROOT / "build/pvanalyze")
    parser.add_argument("--work", type=Path, default=ROOT / "build-live", help="where the programs are built")
    options = parser.parse_args()
    work = options.work.resolve()
    assembly = build(PROJECT, work / "listings") / "Tuned.dll"
    installed = Path(shutil.which("dotnet") or "dotnet").resolve().parent
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as cleanup:
        os.environ["TMPDIR"] = scratch
        roots = {"8": installation_of(work / "8/out", installed, Path(scratch) / "dotnet"), "10": installed}
        watchers = []
        for version, root in roots.items():
            runtime = Runtime(options.pvanalyze.resolve(), root, Path(scratch) / version, cleanup)
            runtime.without_main(assembly, version)
            runtime.running(assembly)
            runtime.sampled(assembly)
            watchers.append((runtime, runtime.start(assembly, "--method", "Mix", "--watch")))
            runtime.wait_for("Watching")
        build(PROJECT, work / "listings", "--no-restore", "-p:DefineConstants=REBUILT")
        for runtime, process in watchers:
            marked = [line for line in runtime.wait_for(": changed").splitlines() if line[:1] in ("+", "-")]
            process.send_signal(signal.SIGINT)
            expect(process.wait() == 0 and len(marked) == 2, f"a rebuild shows its change: {marked}")


if __name__ == "__main__":
    main()
