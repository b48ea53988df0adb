// A web service in which rare things happen on demand, for the flight recorder's checks. It does what each line of its
// input says, answers "done", and ends with its input. In between, one thread works a little.
//
//   mark TEXT        writes the event Night-Shift/Mark
//   alarm            writes the event Night-Shift/Alarm
//   objects COUNT    keeps that many more small objects
//   native MB        keeps that much more memory outside the heap
//   collect          causes a blocking gen2 GC
//   throw TEXT       throws an exception with that message, and catches it
//   spin SECONDS     computes for that long
//   serve            starts the web server, which the next two would do too
//   hang             begins a request that never ends
//   queue LENGTH     sets the gauge night.queue
//   load             begins to send itself one request after another
using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Night;

[EventSource(Name = "Night-Shift")]
internal sealed class ShiftEvents : EventSource
{
    public static readonly ShiftEvents Log = new();

    [Event(1)]
    public void Mark(string text) => WriteEvent(1, text);

    [Event(2)]
    public void Alarm() => WriteEvent(2);
}

internal sealed record Link(Link? Next, object? Other);

internal static class Service
{
    private static readonly Meter Meter = new("Night");
    private static readonly HttpClient Client = new(new SocketsHttpHandler { UseProxy = false }) { Timeout = Timeout.InfiniteTimeSpan };
    private static readonly Lazy<string> Address = new(Serve);
    private static readonly List<Link?> Kept = [];
    private static double sink;
    private static int queue;

    private static void Main()
    {
        Meter.CreateObservableGauge("night.queue", () => queue);
        new Thread(Routine) { IsBackground = true }.Start();
        Console.WriteLine("ready");
        while (Console.ReadLine()?.Split(' ') is [string order, .. string[] rest])
        {
            Obey(order, string.Join(' ', rest));
            Console.WriteLine("done");
        }
        Environment.Exit(0);
    }

    private static void Obey(string order, string text)
    {
        int Number() => int.Parse(text, CultureInfo.InvariantCulture);
        switch (order)
        {
            case "mark": ShiftEvents.Log.Mark(text); break;
            case "alarm": ShiftEvents.Log.Alarm(); break;
            case "objects": KeepObjects(Number()); break;
            case "native": KeepNative(Number()); break;
            case "collect": GC.Collect(); break;
            case "throw": Fail(text); break;
            case "spin": Runaway(Number()); break;
            case "serve": Client.GetStringAsync($"{Address.Value}/quick/0").Wait(); break;
            case "hang": _ = Client.GetStringAsync($"{Address.Value}/hang"); break;
            case "queue": queue = Number(); break;
            case "load": _ = Task.Run(Load); break;
            default: throw new ArgumentException(order);
        }
    }

    private static string Serve()
    {
        WebApplicationBuilder builder = WebApplication.CreateSlimBuilder();
        builder.Logging.ClearProviders();
        builder.Services.AddSingleton<IHostLifetime, QuietLifetime>();
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        WebApplication app = builder.Build();
        app.MapGet("/quick/{id}", (int id) => new string('x', 100 + (id % 5000)));
        app.MapGet("/hang", () => Task.Delay(Timeout.Infinite));
        app.Start();
        return app.Urls.First();
    }

    private static async Task Load()
    {
        for (int id = 0; ; id++)
        {
            await Client.GetStringAsync($"{Address.Value}/quick/{id}");
        }
    }

    private static void Routine()
    {
        while (true)
        {
            Compute(0.002);
            Thread.Sleep(20);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Runaway(int seconds)
    {
        for (Stopwatch clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < seconds;)
        {
            for (int i = 0; i < 20_000; i++)
            {
                sink = (sink * 0.998) + (i % 5);
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Compute(double seconds)
    {
        for (Stopwatch clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < seconds;)
        {
            for (int i = 0; i < 20_000; i++)
            {
                sink = (sink * 0.999) + (i % 7);
            }
        }
    }

    private static void KeepObjects(int count)
    {
        for (int chain = 0; chain < count / 1000; chain++)
        {
            Link? head = null;
            for (int i = 0; i < 1000; i++)
            {
                head = new Link(head, Kept);
            }
            Kept.Add(head);
        }
    }

    private static void KeepNative(int megabytes)
    {
        IntPtr start = Marshal.AllocHGlobal(megabytes * 1_000_000);
        for (int offset = 0; offset < megabytes * 1_000_000; offset += 4096)
        {
            Marshal.WriteByte(start, offset, 1);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Fail(string message)
    {
        try
        {
            throw new InvalidOperationException(message);
        }
        catch (InvalidOperationException)
        {
            sink++;
        }
    }
}

// Leaves signals to the runtime.
internal sealed class QuietLifetime : IHostLifetime
{
    public Task WaitForStartAsync(CancellationToken cancellationToken) => Task.CompletedTask;

    public Task StopAsync(CancellationToken cancellationToken) => Task.CompletedTask;
}
