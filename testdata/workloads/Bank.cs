// Two tellers move money between the same accounts, in opposite directions, and soon wait for each other.
using System;
using System.Threading;

static class Program
{
    static void Main()
    {
        Account savings = new(), checking = new();
        Start(() => Teller.Transfer(savings, checking, 10));
        Start(() => Teller.Transfer(checking, savings, 20));
        Thread.Sleep(Timeout.Infinite);
    }

    static void Start(Action work) => new Thread(() => { while (true) work(); }).Start();
}

class Account
{
    public decimal Balance;
}

static class Teller
{
    public static void Transfer(Account from, Account to, decimal amount)
    {
        lock (from)
        {
            Thread.Sleep(5); // It asks another system whether it may.
            lock (to)
            {
                from.Balance -= amount;
                to.Balance += amount;
            }
        }
    }
}
