"""Records the benchmark's traces from the workloads in testdata/, and installs the peers."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EVERYTHING = "0xFFFFFFFFFFFFFFFF:5"
SAMPLER = "Microsoft-DotNETCore-SampleProfiler:0:5"
WEB_PROVIDERS = (
    f"{SAMPLER},Microsoft-Windows-DotNETRuntime:0x4C14FCCBD:5,System.Threading.Tasks.TplEventSource:0x1FF:5,"
    f"Microsoft.AspNetCore.Hosting:{EVERYTHING},System.Net.Http:{EVERYTHING}"
)


@dataclass(frozen=True)
class Recipe:
    workload: str
    arguments: str
    providers: str
    stacks: bool = True


RECIPES = {
    "small": Recipe("Shop", "cpu 0.1", f"{SAMPLER},Microsoft-Windows-DotNETRuntime:0x1:4"),
    "short": Recipe("Web", "20", WEB_PROVIDERS),
    "web": Recipe("Web", "70", WEB_PROVIDERS),
    "large": Recipe("Web", "700", WEB_PROVIDERS),
    "flood": Recipe("Shop", "events 410000", f"Shop-Orders:{EVERYTHING}", stacks=False),
}


def build_dotnet(project: Path, folder: Path, *options: str) -> Path:
    """Returns the folder of the built program."""
    output = folder / "out"
    command = ["dotnet", "build", str(project), "--configuration", "Release", "--disable-build-servers"]
    subprocess.run([*command, "--artifacts-path", str(folder), "--output", str(output), *options],
                   check=True, stdout=subprocess.DEVNULL)
    return output


def recorded(name: str, work: Path) -> Path:
    """The trace of that recipe. One that an earlier run left is used again."""
    trace = work / f"{name}.nettrace"
    if trace.exists():
        return trace
    recipe = RECIPES[name]
    print(f"Recording {name}: {recipe.workload} {recipe.arguments}", flush=True)
    program = build_dotnet(ROOT / "testdata/workloads", work / recipe.workload,
                           f"-p:Workload={recipe.workload}")
    unfinished = trace.with_suffix(".part")
    settings = {
        "DOTNET_EnableEventPipe": "1",
        "DOTNET_EventPipeOutputStreaming": "1",
        "DOTNET_EventPipeOutputPath": str(unfinished),
        "DOTNET_EventPipeConfig": recipe.providers,
        "DOTNET_EventPipeEnableStackwalk": str(int(recipe.stacks)),
    }
    subprocess.run(["dotnet", str(program / f"{recipe.workload}.dll"), *recipe.arguments.split()],
                   env=os.environ | settings, check=True, stdout=subprocess.DEVNULL)
    return unfinished.rename(trace)


def dotnet_trace(work: Path) -> Path:
    tool = work / "tools/dotnet-trace"
    if not tool.exists():
        subprocess.run(["dotnet", "tool", "install", "dotnet-trace", "--tool-path", str(tool.parent)],
                       check=True)
    return tool


def trace_event_peer(work: Path) -> Path:
    return build_dotnet(ROOT / "tests/traceevent", work / "peer") / "Peer"
