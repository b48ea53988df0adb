// A test for `collect -- dotnet test` to record.
using Xunit;

namespace Sums;

public class SumTests
{
    [Fact]
    public void AddsUp()
    {
        double sum = 0;
        for (int i = 0; i < 100_000_000; i++)
        {
            sum += i % 2;
        }
        Assert.Equal(50_000_000, sum);
    }
}
