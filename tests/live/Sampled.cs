// Work whose place is known, for the checks of the kernel's sampler. At its end it prints the CPU time of the process
// in milliseconds.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;

namespace Live;

internal static class Sampled
{
    private const MethodImplOptions Kept = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;
    private const ulong Odd = 0x9E3779B97F4A7C15;
    private static readonly byte[] Buffer = new byte[1 << 20];
    private static ulong sink = 1;
    private static long end;

    private static bool HasTime => Stopwatch.GetTimestamp() < end;

    public static void Run(string scenario, double seconds)
    {
        end = Stopwatch.GetTimestamp() + (long)(Stopwatch.Frequency * seconds);
        switch (scenario)
        {
            case "frames":
                Frames();
                break;
            case "inlined":
                Inlined();
                break;
            case "threads":
                ShortThreads();
                break;
            case "merged":
                Merged();
                break;
            default:
                OutsideManagedCode();
                break;
        }
        Console.WriteLine((long)Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds);
    }

    // This and Leaf have no frame pointer, and Loop is replaced while it runs.
    [MethodImpl(Kept)]
    private static void Frames()
    {
        Loop();
        sink++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Loop()
    {
        ulong x = sink;
        for (long i = 1; i % 1_000_000 != 0 || HasTime; i++)
        {
            x = Middle(x);
        }
        sink = x;
    }

    [MethodImpl(Kept)]
    private static ulong Middle(ulong x) => Leaf(Leaf(x)) + 1;

    [MethodImpl(Kept)]
    private static ulong Leaf(ulong x)
    {
        sink = x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * x * Odd; // site: hot
        return sink + 1;
    }

    [MethodImpl(Kept)]
    private static void Inlined()
    {
        while (HasTime)
        {
            sink = Stir(sink | 1);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Stir(ulong x)
    {
        for (int i = 0; i < 100_000; i++) { x = (x ^ (x >> 29)) * Odd; } // site: inlined
        return x;
    }

    private sealed record Item(long Price, int Count, string Name);

    // The JIT's map has no entry for any of the marked lines.
    private static void Merged()
    {
        List<Item> items = Enumerable.Range(1, 500).Select(at => new Item(at * 7919L, at % 97, "item " + at)).ToList();
        while (HasTime)
        {
            sink += (ulong)(AfterLoopHead(items) + AfterIndexer(items) + UsedOnce());
        }
    }

    [MethodImpl(Kept)]
    private static long AfterLoopHead(List<Item> items)
    {
        long sum = 1;
        foreach (Item item in items)
        {
            sum = (item.Price + sum) % (item.Count + 3) % (item.Count + 2); // site: AfterLoopHead
        }
        return sum;
    }

    [MethodImpl(Kept)]
    private static long AfterIndexer(List<Item> items)
    {
        for (int at = 0; at < 50; at++)
        {
            Item item = items[at];
            if (item.Name.EndsWith("none", StringComparison.InvariantCultureIgnoreCase)) // site: AfterIndexer
            {
                return at;
            }
        }
        return 0;
    }

    [MethodImpl(Kept)]
    private static long UsedOnce()
    {
        long sum = 1;
        for (int at = 1; at < 500; at++)
        {
            long rest = (sum * 7919 + at) % (at | 3); // site: UsedOnce
            sum += rest;
        }
        return sum;
    }

    // The same work, far less than a millisecond of it, on a new thread and on this one.
    [MethodImpl(Kept)]
    private static void ShortThreads()
    {
        while (HasTime)
        {
            Thread thread = new(PieceOnNewThread);
            thread.Start();
            PieceOnOldThread();
            thread.Join();
        }
    }

    [MethodImpl(Kept)]
    private static void PieceOnNewThread() => sink = Stir(Stir(sink | 1));

    [MethodImpl(Kept)]
    private static void PieceOnOldThread() => sink = Stir(Stir(sink | 1));

    [MethodImpl(Kept)]
    private static void OutsideManagedCode()
    {
        using FileStream zeros = new("/dev/zero", FileMode.Open, FileAccess.Read, FileShare.ReadWrite, 0);
        while (HasTime)
        {
            Collect();
            Hash();
            Read(zeros);
        }
    }

    [MethodImpl(Kept)]
    private static void Collect()
    {
        for (int i = 0; i < 5; i++)
        {
            GC.Collect();
        }
    }

    [MethodImpl(Kept)]
    private static void Hash() => sink += SHA256.HashData(Buffer)[0];

    [MethodImpl(Kept)]
    private static void Read(FileStream zeros)
    {
        for (int i = 0; i < 1000; i++)
        {
            sink += (ulong)zeros.Read(Buffer, 0, 32_768);
        }
    }
}
