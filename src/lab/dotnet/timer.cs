// Built into a program that runs on .NET. Like Mini, it times the program from inside the process, which
// leaves start-up out. Names are written in full, in case the program declares the same ones.
file static class Timer
{
    [System.Runtime.CompilerServices.ModuleInitializer]
    internal static void Start()
    {
        long bytesBefore = System.GC.GetTotalAllocatedBytes(precise: true);
        long start = System.Diagnostics.Stopwatch.GetTimestamp();
        System.AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            double run = System.Diagnostics.Stopwatch.GetElapsedTime(start).TotalMilliseconds;
            long bytes = System.GC.GetTotalAllocatedBytes(precise: true) - bytesBefore;
            double stopped = System.GC.GetTotalPauseDuration().TotalMilliseconds;
            int collections = System.GC.CollectionCount(0);
            System.IO.File.WriteAllText(
                System.Environment.GetEnvironmentVariable("MINI_RESULTS"),
                System.FormattableString.Invariant($$"""
                {"run_ms": {{run}}, "collections": {{collections}}, "world_stopped_ms": {{stopped}},
                 "bytes_allocated": {{bytes}}}
                """));
        };
    }
}
