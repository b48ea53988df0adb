// A program for `asm` to list. Each part that must not run without Main leaves a file in the current folder.
using System.Runtime.CompilerServices;

namespace Tuned;

public interface IWeighed
{
    int Weight { get; }
}

public sealed class Parcel : IWeighed
{
    int IWeighed.Weight => 3;
}

public static class Settings
{
    static readonly int Limit;

    static Settings()
    {
        File.WriteAllText("static-constructor-ran", "");
        Limit = 7;
    }

    public static int Scale(int value) => value * Limit;
}

public static class Work
{
#if REBUILT
    const int Factor = 1_000_033;
#else
    const int Factor = 1_000_003;
#endif

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Mix(int hash, int value) => hash * Factor + value;

    public static ulong Churn(ulong x, int rounds)
    {
        for (int round = 0; round < rounds; round++)
        {
            x = (x * x + 3) / (x % 1009 + 1) / (x % 13 + 1) * x + 7; // hot
            if (round % 1024 == 0)
            {
                x += (ulong)Mix(round, 1);
            }
        }
        return x;
    }

    public static T Larger<T>(T a, T b) where T : IComparable<T> => a.CompareTo(b) > 0 ? a : b;

    public static int Weigh<T>(T thing) where T : IWeighed => thing.Weight;

    public static async Task<int> Later(int value)
    {
        await Task.Yield();
        return value + 1;
    }
}

static class Program
{
    static void Main(string[] args)
    {
        if (args is ["hot"])
        {
            Console.WriteLine(Work.Churn(5, 30_000_000));
            return;
        }
        File.WriteAllText("main-ran", "");
        for (int hash = 0; ; Thread.Sleep(1))
        {
            hash = Work.Mix(hash, 1);
        }
    }
}
