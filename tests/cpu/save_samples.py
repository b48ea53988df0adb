#!/usr/bin/env python3
"""Saves raw samples of a program's first thread, with the code that they need, for the tests of the unwinder.

    tests/cpu/save_samples.py OUTPUT.json.gz DELAY_SECONDS PROGRAM ARGS...

It needs Linux on x64, and perf events. It shares no code with pvanalyze, and takes a .NET program's methods
from the runtime's perf map. The program gets an empty environment, since copies of its stack are saved.
"""

import ctypes
import gzip
import json
import mmap
import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

SAMPLES = 60
RING_BYTES = 128 * mmap.PAGESIZE


def open_event(thread: int) -> int:
    """As src/base/posix/sample_rings.cpp does, but with 1 KiB of stack."""
    # thread, time, timer, interval, chain, registers, stack
    fields = 0x2 | 0x4 | 0x200 | 0x100 | 0x20 | 0x1000 | 0x2000
    flags = 1 << 5 | 1 << 6 | 1 << 21  # no kernel, no hypervisor, no kernel frames
    attributes = struct.pack("IIQQQQQ32xQI36x", 1, 128, 0, 1_000_000, fields, 0, flags, 0xFF01FF, 1024)
    event = int(ctypes.CDLL(None, use_errno=True).syscall(298, attributes, thread, -1, -1, 0))
    if event < 0:
        sys.exit(f"perf_event_open: {os.strerror(ctypes.get_errno())}")
    return event


def take_samples(thread: int) -> list[str]:
    records: list[str] = []
    with mmap.mmap(open_event(thread), mmap.PAGESIZE + RING_BYTES) as ring:
        position = 0
        while len(records) < SAMPLES:
            if position == struct.unpack_from("Q", ring, 1024)[0]:
                time.sleep(0.01)
                continue
            start = mmap.PAGESIZE + position
            size = struct.unpack_from("H", ring, start + 6)[0]
            records.append(ring[start:start + size].hex())
            position += size
    return records


def mappings_of(process: int) -> list[dict[str, Any]]:
    rows = [line.split(maxsplit=5) + [""] for line in Path(f"/proc/{process}/maps").read_text().splitlines()]
    return [{"start": int(row[0].split("-")[0], 16), "end": int(row[0].split("-")[1], 16),
             "offset": int(row[2], 16), "inode": int(row[4]), "path": "/" + Path(row[5]).name}
            for row in rows if "x" in row[1]]


def own_methods(process: int, perf_map: Path, assembly: str) -> list[dict[str, Any]]:
    methods = []
    with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
        for line in perf_map.read_text().splitlines() if perf_map.exists() else []:
            start, size, name = line.split(maxsplit=2)
            if f"[{assembly}]" in name and not name.startswith("stub"):
                code = os.pread(memory.fileno(), int(size, 16), int(start, 16))
                methods.append({"start": int(start, 16), "name": name, "code": code.hex()})
    return methods


def main() -> None:
    output, delay, *program = sys.argv[1:]
    assembly = next((Path(word).stem for word in program if word.endswith(".dll")), "")
    with tempfile.TemporaryDirectory() as folder:
        variables = {"TMPDIR": folder, "DOTNET_PerfMapEnabled": "3", "DOTNET_PerfMapJitDumpPath": folder}
        if not assembly:
            variables.clear()
        with subprocess.Popen(program, env=variables) as process:
            try:
                time.sleep(float(delay))
                perf_map = Path(folder) / f"perf-{process.pid}.map"
                saved = {"process": process.pid, "records": take_samples(process.pid),
                         "mappings": mappings_of(process.pid),
                         "methods": own_methods(process.pid, perf_map, assembly)}
            finally:
                process.kill()
    Path(output).write_bytes(gzip.compress(json.dumps(saved).encode(), mtime=0))


if __name__ == "__main__":
    main()
