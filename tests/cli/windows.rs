//! What only Windows asks for: its line ends, its paths, and children that end with their parent.

use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use wait_timeout::ChildExt;

use super::*;

#[test]
fn lines_end_as_dotnet_ends_them_and_a_pipe_gets_utf_8() {
    let program = r#"
        Console.WriteLine("한글");
        Console.Write("a\n" + Environment.NewLine);
        Console.Write(new System.Text.StringBuilder().AppendLine("b"));
        Console.Write("c\n".ReplaceLineEndings());"#;
    let output = Folder::with(&[("a.mini", program)]).command("a.mini").output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "한글\r\na\n\r\nb\r\nc\r\n");
}

#[test]
fn an_experiment_takes_paths_with_spaces_and_any_script() {
    let (program, report) = (r"내 문서\my game (1).mini", r"내 문서\отчёт 1.json");
    let folder = Folder::with(&[(program, HELLO)]);
    finish(folder.command("compare --runs 1").args([program, "--json", report])).exits(0);
    assert_contains(&versioned(&folder.read(report)).to_string(), "my game (1)");
}

#[test]
fn a_killed_experiment_takes_its_child_along() {
    let folder = Folder::with(&[("a.mini", FOREVER)]);
    let mut parent = folder.command("compare a.mini").stdout(Stdio::piped()).spawn().unwrap();
    // Time to start the child. A slower machine only makes the test easier.
    assert_eq!(parent.wait_timeout(Duration::from_secs(3)).unwrap(), None);
    parent.kill().unwrap();
    parent.wait().unwrap();

    // The child has inherited the pipe, which therefore ends only when the child does.
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut pipe = parent.stdout.take().unwrap();
    std::thread::spawn(move || sender.send(pipe.read_to_end(&mut Vec::new()).is_ok()));
    assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(true));
}
