#!/usr/bin/env python3
"""Plants each fault of Store.cs, and looks for its line as a new user would.

That is with a plain `collect`, `summary`, and then only commands that pvanalyze printed. It needs Linux, the
.NET 10 SDK, and Debian's postgresql and redis-server. The servers listen on loopback, and keep their data in
a folder of this check. It works in a TMPDIR of its own, and so touches only the processes that it starts.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DATABASE_PORT, REDIS_PORT, CONTROL_PORT, DOWNSTREAM_PORT = 47432, 47379, 47312, 47313
FAULTS = ["spike", "n-plus-one", "regex", "slow-sql", "hot-loop", "semaphore", "pool", "lost-await",
          "http-client", "downstream", "deadlock"]
# No event comes from the line that makes these objects, so their method will do.
METHODS = {"http-client": "Handlers.Ship", "regex": "Handlers.Search"}
Word = str | Path


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def server(port: int, *words: Word, user: str | None = None) -> Iterator[int]:
    if listens(port):
        raise SystemExit(f"port {port} is taken")
    with subprocess.Popen(words, user=user, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not listens(port):
                if process.poll() is not None:
                    raise SystemExit(f"{words[0]} ended with {process.returncode}")
                time.sleep(0.2)
            yield process.pid
        finally:
            # A deadlocked service does not end when asked, and PostgreSQL ends its children only so.
            process.send_signal(signal.SIGKILL if words[0] == "dotnet" else signal.SIGINT)


@contextmanager
def database() -> Iterator[None]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory(dir="/tmp") as data:
        if user:
            shutil.chown(data, user)
        subprocess.run([programs / "initdb", "--no-sync", "--auth=trust", "--username=store", data],
                       user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)
        with server(DATABASE_PORT, programs / "postgres", "-D", data, "-F", "-h", "127.0.0.1", "-k", "",
                    "-p", str(DATABASE_PORT), user=user):
            yield


class Check:
    def __init__(self, binary: Path, program: Path) -> None:
        self.binary = binary
        self.program = program
        self.printed = ""

    def run(self, words: list[str]) -> str:
        output = subprocess.run([self.binary, *words], check=True, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT).stdout
        self.printed += output
        return output

    def drive(self, scenario: str, seconds: int = 6) -> Any:
        subprocess.run(["dotnet", self.program, "drive", scenario, "truth.json", str(seconds)], check=True)
        return json.loads(Path("truth.json").read_text())

    def record(self, words: list[str], trace: str, scenario: str) -> Any:
        """Runs a `collect` line for as long as the load lasts. Returns what the service counted."""
        with subprocess.Popen([self.binary, *words, "-o", trace], text=True, stdin=subprocess.PIPE,
                              stderr=subprocess.PIPE) as collector:
            assert collector.stderr
            collector.stderr.readline()
            try:
                return self.drive(scenario)
            finally:
                collector.send_signal(signal.SIGINT)
                collector.stderr.read()

    @contextmanager
    def service(self) -> Iterator[list[str]]:
        """A new, warm service. Yields the plain command that records it."""
        with server(CONTROL_PORT, "dotnet", self.program, "serve") as pid:
            self.drive("healthy", 3)
            yield ["collect", "-p", str(pid)]

    def fault(self, scenario: str) -> bool:
        with self.service() as collect:
            for step in 1, 2:
                trace = f"{scenario}-{step}.nettrace"
                truth = self.record(collect, trace, scenario)
                places = [f"Store.cs:{line}" for line in truth["faultLines"]]
                summary = self.run(["summary", trace])
                lines = re.findall(r"(?:Next:|^ ) pvanalyze (.*)$", summary, re.M)
                commands = [shlex.split(line) for line in lines]
                findings = summary.partition("=== Findings ===")[2]
                analyses: list[list[str]] = [[], *(words for words in commands if words[0] != "collect")]
                for words in analyses:
                    output = self.run(words) if words else findings
                    if any(place in output for place in [*places, METHODS.get(scenario, places[0])]):
                        command = words[0] if words else "summary"
                        print(f"ok     {scenario}: recording {step}, in {command}", flush=True)
                        return True
                recordings = [words for words in commands if words[0] == "collect" and "requests" in words]
                if not recordings:
                    break
                collect = recordings[0]
        print(f"MISSED {scenario}", flush=True)
        return False

    def healthy(self) -> bool:
        faults = []
        with self.service() as collect:
            for step, profile in enumerate(("default", "requests"), 1):
                trace = f"healthy-{step}.nettrace"
                truth = self.record([*collect, "--profile", profile], trace, "healthy")
                summary = self.run(["summary", trace])
                self.run(["requests", trace, "--top", "0", "--wide"])
                self.run(["summary", trace, "--format", "html", "--output", "-"])
                faults += re.findall(r"^ \d\. (.*)$", summary, re.M)
                faults += [count for count in truth["service"]["counts"]
                           if re.match(r"sampled .* 00|untraced .* 01", count)]
        print(f"FAILED healthy: {faults}" if faults else "ok     healthy: no finding, and the same sampling")
        return not faults

    def cost(self, rounds: int) -> None:
        with self.service() as collect:
            self.drive("busy", 15)
            for _ in range(rounds):
                for name in "nothing", "default", "requests":
                    words, trace = [*collect, "--profile", name], f"cost-{name}.nettrace"
                    truth = self.drive("busy") if name == "nothing" else self.record(words, trace, "busy")
                    sent = sum(endpoint["sent"] for endpoint in truth["client"].values())
                    print(f"{name:9} {truth['service']['cpuMs'] / sent:.2f} ms of CPU a request", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, nargs="?", default=HERE.parents[1] / "build/pvanalyze")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work there, and leave the traces")
    parser.add_argument("--program", type=Path, metavar="DLL", help="a Store.dll that is built already")
    parser.add_argument("--only", nargs="+", choices=[*FAULTS, "healthy"], default=[*FAULTS, "healthy"])
    parser.add_argument("--cost", type=int, metavar="ROUNDS", help="only measure what recording costs")
    arguments = parser.parse_args()
    work = (arguments.keep or Path(tempfile.mkdtemp())).resolve()
    check = Check(arguments.binary.resolve(), (arguments.program or work / "out/Store.dll").resolve())
    (work / "tmp").mkdir(parents=True, exist_ok=True)
    os.environ.update(TMPDIR=str(work / "tmp"), NO_PROXY="127.0.0.1")
    os.chdir(work)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with ExitStack() as running:
        if not arguments.keep:
            running.callback(shutil.rmtree, work)
        if not arguments.program:
            subprocess.run(["dotnet", "build", HERE, "--configuration", "Release", "--disable-build-servers",
                            "--verbosity", "quiet", "--artifacts-path", work, "--output", work / "out"],
                           check=True)
        running.enter_context(database())
        running.enter_context(server(REDIS_PORT, "redis-server", "--bind", "127.0.0.1", "--save", "",
                                     "--port", str(REDIS_PORT), "--requirepass", "canary-redis-password"))
        running.enter_context(server(DOWNSTREAM_PORT, "dotnet", check.program, "downstream"))
        if arguments.cost:
            return check.cost(arguments.cost)
        missed = [scenario for scenario in FAULTS if scenario in arguments.only and not check.fault(scenario)]
        is_healthy = "healthy" not in arguments.only or check.healthy()
    secrets = sorted(set(re.findall(r"canary-[a-z-]+", check.printed)))
    print(f"FAILED reports show {secrets}" if secrets else "ok     no report shows a secret")
    if len(missed) > 1 or not is_healthy or secrets:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
