//! A collection does not wait for a thread's long work, and a thread's timed wait does not depend on collections.

use super::*;

/// Each works on some of `n` elements of an array or a string.
const LONG_WORK: &[&str] = &[
    "Array.Copy(numbers, 1, numbers, 0, n - 1)",
    "Array.Copy(objects, 0, objects, 1, n - 1)",
    "Array.Clear(numbers)",
    "Array.Clear(objects)",
    "Array.Fill(numbers, 1)",
    "Array.Reverse(numbers)",
    "Array.IndexOf(numbers, 2)",
    "Array.Resize(ref numbers, n + 1)",
    "text.IndexOf('1')",
    "text.IndexOf(\"01\")",
    "text.GetHashCode()",
    "text.Equals(twin)",
    "text.StartsWith(twin)",
    "text.Substring(1)",
    "string.Concat(text, \"!\")",
    "text.Replace('0', '1')",
    "letters.ToUpper()",
    "text.Split(',')",
    "double.Parse(text)",
    "Console.Error.Write(text)",
];

/// Under stress a thread collects at the 1st, 2nd, 4th... poll since it allocated, so the collections count
/// the safe points. 64 times the work must pass several more.
#[test]
fn long_work_passes_safe_points() {
    let count =
        |work: &&str| format!("Start(); {work}; Console.WriteLine(GC.CollectionCount(0) - before);\n");
    let source = |length: usize| {
        format!(
            r#"int n = {length}, before = 0;
            var numbers = new long[n];
            var objects = new object[n];
            string text = new string('0', n), twin = new string('0', n), letters = new string('a', n);
            void Start() {{ GC.KeepAlive(new object()); before = GC.CollectionCount(0); }}
            {}"#,
            LONG_WORK.iter().map(count).collect::<String>()
        )
    };
    for collector in ["clr", "fast", "semispace"] {
        let [short, long] = [8000, 64 * 8000].map(|length| {
            let output =
                Program::new(&source(length)).output(&format!("{collector} --gc-stress --gc-verify"));
            output.lines().map(|line| line.parse().unwrap()).collect::<Vec<usize>>()
        });
        for (index, work) in LONG_WORK.iter().enumerate() {
            let (short, long) = (short[index], long[index]);
            assert!(long >= short + 2, "{collector}: {work}: {short} collections, then {long}");
        }
    }
}

#[test]
fn a_long_range_is_checked_before_any_of_it_is_used() {
    for (statement, exception) in [
        ("Array.Copy(data, 1, data, 0, 30000)", "System.ArgumentException"),
        ("Array.Copy(data, 0, data, int.MaxValue, 20000)", "System.ArgumentException"),
        ("Array.Copy(data, -1, data, 0, 20000)", "System.ArgumentOutOfRangeException"),
        ("Array.Copy(null, data, 20000)", "System.ArgumentNullException"),
        ("Array.Copy(data, new byte[30000], 20000)", "System.ArrayTypeMismatchException"),
        ("Array.Clear(data, 1, 30000)", "System.IndexOutOfRangeException"),
        ("Array.Clear(data, -1, 20000)", "System.IndexOutOfRangeException"),
        ("Array.Clear(data, 0, -1)", "System.IndexOutOfRangeException"),
    ] {
        assert_ends(
            Program::new(&format!("var data = new int[30000]; {statement};")).run("clr"),
            70,
            exception,
        );
    }
}

/// The collections go on until the waits are over, so a timeout that each one restarted would never end.
#[test]
fn timed_waits_end_while_another_thread_keeps_collecting() {
    let program = Program::new(
        r#"object held = new object(), own = new object();
        Thread main = Thread.CurrentThread;
        var waiter = new Thread(() =>
        {
            Thread.Sleep(100);
            lock (own) Console.WriteLine($"{Monitor.Wait(own, 100)} {Monitor.TryEnter(held, 100)} {main.Join(100)}");
        });
        lock (held)
        {
            waiter.Start();
            while (waiter.IsAlive) GC.Collect();
        }"#,
    );
    for collector in COLLECTORS {
        assert_eq!(program.output(collector), "False False False\n");
    }
}
