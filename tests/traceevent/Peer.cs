// Reads a trace with TraceEvent, the library under PerfView and the C# pvanalyze: an independent reader for the
// checks, and a peer for the benchmark.
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Analysis;
using Microsoft.Diagnostics.Tracing.Etlx;
using TraceLog = Microsoft.Diagnostics.Tracing.Etlx.TraceLog;

switch (args)
{
    case ["count", string trace]:
        Count(trace);
        return 0;
    case ["gcstats", string trace]:
        GcStatistics(trace);
        return 0;
    case ["list", string trace, string cache]:
        List(trace, cache);
        return 0;
    default:
        Console.Error.WriteLine("Usage: Peer count TRACE | gcstats TRACE | list TRACE CACHE");
        return 1;
}

static void Count(string trace)
{
    using EventPipeEventSource source = new(trace);
    long events = 0;
    source.AllEvents += _ => events++;
    source.Process();
    Console.WriteLine(events);
}

static void GcStatistics(string trace)
{
    using EventPipeEventSource source = new(trace);
    source.NeedLoadedDotNetRuntimes();
    source.Process();
    foreach (TraceLoadedDotNetRuntime runtime in source.Processes().Select(p => p.LoadedDotNetRuntime()).OfType<TraceLoadedDotNetRuntime>())
    {
        Console.WriteLine($"{runtime.GC.Stats().Count} GCs, {runtime.GC.Stats().TotalPauseTimeMSec:F1} ms paused");
    }
}

// One line for each event, with all that the file says of it.
static void List(string trace, string cache)
{
    using TraceLog log = new(TraceLog.CreateFromEventPipeDataFile(trace, cache));
    using StreamWriter output = new(Console.OpenStandardOutput());
    foreach (TraceEvent e in log.Events)
    {
        output.Write($"{e.TimeStampRelativeMSec:F6} {e.ProcessID} {e.ThreadID} {e.ProviderName} {e.EventName} v{e.Version}");
        output.Write($" [{string.Join(',', e.PayloadNames)}] {Convert.ToHexString(e.EventData())}");
        for (TraceCallStack? frame = e.CallStack(); frame != null; frame = frame.Caller)
        {
            output.Write($" {frame.CodeAddress.Address:x}");
        }
        output.WriteLine();
    }
}
