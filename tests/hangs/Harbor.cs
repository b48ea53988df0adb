// One hang or leak for each argument, and a healthy program that resembles them. A comment marks the line at
// fault. It prints "ready", begins when a line comes on standard input, and ends when that input does.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using System.Xml.Serialization;

namespace Harbor;

public class Manifest
{
    public int Crates { get; set; }
}

static class Quay
{
    static readonly Lock Berth = new();
    static readonly object Crane = new();
    static readonly Barrier BothHoldOne = new(2);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Load()
    {
        lock (Berth)
        {
            BothHoldOne.SignalAndWait();
            lock (Crane) Console.WriteLine("loaded"); // fault:deadlock fault:stuck
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Unload()
    {
        lock (Crane)
        {
            BothHoldOne.SignalAndWait();
            lock (Berth) Console.WriteLine("unloaded"); // fault:deadlock fault:stuck
        }
    }
}

sealed class Mooring
{
    ~Mooring()
    {
        new ManualResetEvent(false).WaitOne(); // fault:finalizer
    }
}

static class Program
{
    static readonly List<Timer> Alarms = [];
    static readonly object Idle = new();

    static void Start(Action work) => new Thread(() => work()) { IsBackground = true }.Start();

    static void Repeat(int pauseMs, Action step) => Start(() =>
    {
        for (; ; Thread.Sleep(pauseMs)) step();
    });

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon() => _ = new Mooring();

    static void Watch()
    {
        new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start(); // fault:threads
    }

    static void SetAlarm() => Alarms.Add(new Timer(_ => { }, null, 3_600_000, 3_600_000));

    static void Scan() => Marshal.Copy(Picture, 0, Marshal.AllocHGlobal(Picture.Length), Picture.Length);

    static readonly byte[] Picture = new byte[1_500_000];

    static void Declare()
    {
        GC.KeepAlive(new XmlSerializer(typeof(Manifest), new XmlRootAttribute("cargo"))); // fault:assemblies
    }

    static void Check()
    {
        if (!new Regex("^[A-Z]{4}[0-9]{7}$", RegexOptions.Compiled).IsMatch("MSCU1234567")) Environment.Exit(1); // fault:regex
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void FetchTides()
    {
        Task.Delay(6000).Wait(); // fault:startup
    }

    static void Serve()
    {
        FetchTides();
        WebApplication service = WebApplication.CreateSlimBuilder(["--urls", "http://127.0.0.1:0"]).Build();
        service.Lifetime.ApplicationStarted.Register(() => Task.Delay(1500).ContinueWith(_ => service.Lifetime.StopApplication()));
        service.Run();
    }

    // Threads, timers and native memory come and go, and a worker waits for work throughout.
    static void Behave()
    {
        Start(() => { lock (Idle) Monitor.Wait(Idle); });
        Repeat(50, () =>
        {
            Start(() => Thread.Sleep(100));
            using Timer alarm = new(_ => { }, null, 1000, 1000);
            Marshal.FreeHGlobal(Marshal.AllocHGlobal(Picture.Length));
        });
    }

    static void Main(string[] args)
    {
        if (args[0] == "startup") { Serve(); return; }
        if (args[0] == "stuck") { Start(Quay.Load); Start(Quay.Unload); }
        Console.WriteLine("ready");
        Console.ReadLine();
        switch (args[0])
        {
            case "deadlock": Start(Quay.Load); Start(Quay.Unload); break;
            case "finalizer": Abandon(); GC.Collect(); break;
            case "threads": Repeat(100, Watch); break;
            case "timers": Repeat(10, SetAlarm); break;
            case "native": Repeat(50, Scan); break;
            case "assemblies": Repeat(50, Declare); break;
            case "regex": Repeat(40, Check); break;
            case "healthy": Behave(); break;
        }
        Console.In.ReadToEnd();
    }
}
