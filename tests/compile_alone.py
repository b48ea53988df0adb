#!/usr/bin/env python3
"""Shows that every source file compiles by itself, with clang.

The usual builds join files into large units, in which one file can lean on another's includes unnoticed.
Most of the time would go to a few libraries' headers, so those are precompiled. A file is given only the
ones that it includes anyway, so they hide nothing. It needs the libraries that cmake/quickstart.sh installs.
"""

import functools
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-alone"
LARGE_HEADERS = {"catch2/catch.hpp", "fmt/format.h", "nlohmann/json.hpp", "tsl/robin_map.h", "string"}


@functools.cache
def large_headers_of(file: Path) -> frozenset[str]:
    """Those that the file includes itself, or through the project's own headers."""
    text = file.read_text()
    found = set(re.findall(r"^#include <(.+)>", text, re.MULTILINE)) & LARGE_HEADERS
    for name in re.findall(r'^#include "(.+)"', text, re.MULTILINE):
        for folder in (file.parent, ROOT / "include", ROOT / "tests"):
            if (folder / name).is_file():
                found |= large_headers_of(folder / name)
    return frozenset(found)


def precompiled_path(headers: frozenset[str]) -> Path:
    return BUILD / ("-".join(["with", *sorted(Path(name).stem for name in headers)]) + ".pch")


def main() -> None:
    subprocess.run(["cmake", "--preset", "release", "-B", BUILD, "-DCMAKE_UNITY_BUILD=OFF"],
                   cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    entries = [entry for entry in commands if entry["file"].endswith(".cpp")]
    built = {Path(entry["file"]) for entry in entries if "catch2_main" not in entry["file"]}
    files = sorted({*built, *ROOT.glob("tests/fuzz/*.cpp")})
    # A precompiled header serves only the flags that it was made with, so all files get those of all targets.
    flags = {flag for entry in entries
             for flag in re.findall(r"(?<= )(?:-[DI]|-isystem )\S+", entry["command"])}
    clang = f"clang++ -std=c++20 -w {' '.join(sorted(flags))}"

    def precompile(headers: frozenset[str]) -> None:
        source = precompiled_path(headers).with_suffix(".h")
        source.write_text("".join(f"#include <{name}>\n" for name in sorted(headers)))
        subprocess.run(f"{clang} -fpch-instantiate-templates -x c++-header '{source}' "
                       f"-o '{precompiled_path(headers)}'", shell=True, check=True)

    def compiles(file: Path) -> bool:
        command = f"{clang} -fsyntax-only -include-pch '{precompiled_path(large_headers_of(file))}' '{file}'"
        return subprocess.run(command, shell=True, check=False).returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(precompile, {large_headers_of(file) for file in files}))
        failures = list(pool.map(compiles, files)).count(False)
    print(f"{len(files) - failures} of {len(files)} files compile alone.")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
