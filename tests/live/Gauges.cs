// A program with counters of its own. It listens to the runtime's EventCounters every two seconds, as a metrics
// exporter would, and has a meter. For each line of its input it prints the length of its listener's next interval.
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;

namespace Live;

internal static class Gauges
{
    public static void Run()
    {
        using Listener listener = new();
        using Meter meter = new("Live.Gauges");
        meter.CreateObservableGauge("level", () => 7);
        using Timer failures = new(_ => Tolerate(), null, 0, 50);
        while (Console.ReadLine() != null) // site: wait
        {
            Listener.Reported.Reset();
            Listener.Reported.Wait(TimeSpan.FromSeconds(10));
            Console.WriteLine(Listener.Reported.IsSet ? Listener.Series : "silent");
        }
    }

    private static void Tolerate()
    {
        try
        {
            Fail();
        }
        catch (InvalidOperationException)
        {
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Fail()
    {
        throw new InvalidOperationException("on purpose"); // site: throw
    }

    private sealed class Listener : EventListener
    {
        public static ManualResetEventSlim Reported { get; } = new();

        public static string? Series { get; private set; }

        protected override void OnEventSourceCreated(EventSource source)
        {
            if (source.Name == "System.Runtime")
            {
                EnableEvents(source, EventLevel.Informational, EventKeywords.None, new Dictionary<string, string?> { ["EventCounterIntervalSec"] = "2" });
            }
        }

        protected override void OnEventWritten(EventWrittenEventArgs written)
        {
            if (written.EventName == "EventCounters" && written.Payload?[0] is IDictionary<string, object> counter)
            {
                Series = (string)counter["Series"];
                Reported.Set();
            }
        }
    }
}
