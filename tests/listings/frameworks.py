#!/usr/bin/env python3
"""Compares `il` with System.Reflection.Metadata on every assembly of the installed shared frameworks.

The oracle is a C# program that prints a line of JSON for each method. It needs the .NET 10 SDK.
"""

import argparse
import json
import math
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Json = dict[str, Any]


def framework_assemblies() -> Iterator[Path]:
    for line in subprocess.check_output(["dotnet", "--list-runtimes"], text=True).splitlines():
        _, version, folder = line.split(" ", 2)
        yield from sorted((Path(folder.strip("[]")) / version).glob("*.dll"))


def same_operand(instruction: Json, truth: Any) -> bool:
    """The oracle gives a branch's targets as numbers, and a token or a real number as its bits."""
    opcode, operand = instruction["opcode"], instruction["operand"]
    if instruction["token"] is not None:
        return bool(instruction["token"] == truth != operand)  # It must have a name, too.
    if opcode in ("ldc.r4", "ldc.r8"):
        layout, bits = ">f" if opcode == "ldc.r4" else ">d", bytes.fromhex(truth[2:])
        both_nan = math.isnan(float(operand)) and math.isnan(struct.unpack(layout, bits)[0])
        return both_nan or struct.pack(layout, float(operand)) == bits
    if opcode == "switch":
        return bool(operand == "(" + ", ".join(f"IL_{target:04x}" for target in truth) + ")")
    if operand is None or truth is None:
        return operand is truth
    return bool(operand == (f"IL_{truth:04x}" if operand.startswith("IL_") else str(truth)))


def differences(method: Json, truth: Json) -> Iterator[str]:
    instructions = method["instructions"]
    ours = {"codeSize": method["codeSize"], "maxStack": method["maxStack"], "locals": len(method["locals"]),
            "offsets": [one["offset"] for one in instructions],
            "opcodes": [one["opcode"] for one in instructions],
            "eh": [[one["kind"].capitalize(), one["tryOffset"], one["tryLength"], one["handlerOffset"],
                    one["handlerLength"]] for one in method["clauses"]]}
    has_body = truth["codeSize"] is not None
    yield from (key for key, value in ours.items() if (value != truth[key] if has_body else value))
    if f"!{truth['type']}.{truth['name']}(" not in method["name"]:
        yield "name"
    if not all(map(same_operand, instructions, truth["operands"])):
        yield "operands"


def compare(pvanalyze: Path, oracle: Path, assembly: Path) -> tuple[int, list[str]]:
    """The number of methods, and what differs."""
    truths = [json.loads(line) for line in subprocess.check_output([oracle, assembly]).splitlines()]
    listed = json.loads(subprocess.check_output(
        [pvanalyze, "il", assembly, "--method", "*", "--format", "json", "--compact"],
        stderr=subprocess.DEVNULL))
    methods = sorted(listed["methods"], key=lambda method: str(method["token"]))
    if [method["token"] for method in methods] != [truth["token"] for truth in truths]:
        return len(truths), ["the list of methods"]
    found = [f"{method['name']}: {what}" for method, truth in zip(methods, truths)
             for what in differences(method, truth)]
    return len(truths), found + [warning["message"] for warning in listed["warnings"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pvanalyze", type=Path, default=ROOT / "build/pvanalyze")
    parser.add_argument("--oracle", type=Path, default=ROOT / "../shared/samples/il/il-oracle.cs")
    parser.add_argument("assemblies", type=Path, nargs="*", help="others than those of the frameworks")
    options = parser.parse_args()
    assemblies = options.assemblies or list(framework_assemblies())
    methods = faults = 0
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["dotnet", "build", options.oracle, "--configuration", "Release", "--output", folder,
                        "--disable-build-servers"], check=True, stdout=subprocess.DEVNULL)
        for assembly in assemblies:
            count, found = compare(options.pvanalyze, Path(folder) / options.oracle.stem, assembly)
            methods, faults = methods + count, faults + len(found)
            for difference in found[:5]:
                print(f"{assembly.name}: {difference}", flush=True)
    print(f"{len(assemblies)} assemblies, {methods} methods, {faults} differences")
    raise SystemExit(1 if faults or not methods else 0)


if __name__ == "__main__":
    main()
