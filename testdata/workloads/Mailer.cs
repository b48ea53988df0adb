// A batch job with an ordinary fault: it looks for each address in a list, where a set belongs.
using System;
using System.Collections.Generic;

static class Program
{
    static void Main()
    {
        var addresses = new List<string>();
        for (int i = 0; i < 40_000; i++) addresses.Add($"reader{i % 30_000:D5}@example.org");
        Console.WriteLine($"{Newsletter.Send(addresses)} sent");
    }
}

static class Newsletter
{
    public static int Send(List<string> addresses)
    {
        var sent = new List<string>();
        foreach (string address in addresses)
        {
            if (sent.Contains(address)) continue;
            Deliver(address, $"Dear {address[..address.IndexOf('@')]}, here is the news.");
            sent.Add(address);
        }
        return sent.Count;
    }

    static void Deliver(string address, string text) => GC.KeepAlive(address + text);
}
