// Built into a program that runs on .NET. Like Mini, it times the program from inside the process, which
// leaves start-up out. Names are written in full, in case the program declares the same ones.
file static class Timer
{
    [global::System.Runtime.CompilerServices.ModuleInitializer]
    internal static void Start()
    {
        long bytesBefore = global::System.GC.GetTotalAllocatedBytes(precise: true);
        long start = global::System.Diagnostics.Stopwatch.GetTimestamp();
        global::System.AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            double run = global::System.Diagnostics.Stopwatch.GetElapsedTime(start).TotalMilliseconds;
            long bytes = global::System.GC.GetTotalAllocatedBytes(precise: true) - bytesBefore;
            double stopped = global::System.GC.GetTotalPauseDuration().TotalMilliseconds;
            int collections = global::System.GC.CollectionCount(0);
            global::System.IO.File.WriteAllText(
                global::System.Environment.GetEnvironmentVariable("MINI_RESULTS"),
                global::System.FormattableString.Invariant($$"""
                {"run_ms": {{run}}, "collections": {{collections}}, "world_stopped_ms": {{stopped}},
                 "bytes_allocated": {{bytes}}}
                """));
        };
    }
}
