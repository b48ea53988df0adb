// The program that the live commands are tried on. `work` and `gcs` print what they counted, as JSON.
//
//   Target work SECONDS [SLEEPERS]   computes on one thread, beside threads that sleep
//   Target gcs                       causes GCs of every kind between two lines of its input
//   Target churn SECONDS             causes one small GC after another
//   Target gauges                    has counters and a listener of its own: see Gauges.cs
//   Target sampled SCENARIO SECONDS  works in known places: see Sampled.cs
//   Target parent                    starts a second copy of itself, and exits with 7
using System.Diagnostics;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Live;

internal static class Target
{
    private static readonly object[] Kept = new object[200_000];
    private static double sink;

    private static int Main(string[] args)
    {
        Console.WriteLine("ready");
        switch (args[0])
        {
            case "work":
                Work(double.Parse(args[1], CultureInfo.InvariantCulture), args.Length > 2 ? int.Parse(args[2], CultureInfo.InvariantCulture) : 0);
                return 0;
            case "churn":
                for (Stopwatch clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < double.Parse(args[1], CultureInfo.InvariantCulture);)
                {
                    GC.Collect(0);
                    Thread.Sleep(1);
                }
                return 0;
            case "gauges":
                Gauges.Run();
                return 0;
            case "sampled":
                Sampled.Run(args[1], double.Parse(args[2], CultureInfo.InvariantCulture));
                return 0;
            case "gcs":
                CauseGcs();
                return 0;
            default:
                using (Process child = Process.Start(Environment.ProcessPath!, "work 0"))
                {
                    child.WaitForExit();
                }
                return 7;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Compute()
    {
        for (int i = 0; i < 20_000; i++)
        {
            sink = (sink * 0.999) + (i % 7);
        }
    }

    private static void Work(double seconds, int sleepers)
    {
        for (int i = 0; i < sleepers; i++)
        {
            new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        }
        long steps = 0;
        for (Stopwatch clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < seconds; steps++)
        {
            Compute();
        }
        using Process self = Process.GetCurrentProcess();
        Console.WriteLine($"{{\"steps\":{steps},\"cpuMs\":{(long)self.TotalProcessorTime.TotalMilliseconds}}}");
    }

    private static void CauseGcs()
    {
        Console.ReadLine();
        int before = GC.CollectionCount(0);
        for (int i = 0; i < 600_000; i++)
        {
            Kept[i % Kept.Length] = new byte[i % 5000 == 0 ? 200_000 : 100];
            if (i % 100_000 == 0)
            {
                GC.Collect(i / 100_000 % 3, GCCollectionMode.Forced, blocking: i < 400_000);
            }
        }
        GC.Collect();
        Console.WriteLine($"{{\"first\":{before + 1},\"last\":{GC.CollectionCount(0)}}}");
        Console.ReadLine();
    }
}
