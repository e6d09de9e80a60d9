//! The bundled programs. A trouble is shown by its counts, which do not depend on the machine's speed.

use super::*;

/// A folder that holds these examples, got as a user gets them.
fn with_examples(names: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    for name in names {
        let source = folder.mini(&format!("examples {name}")).exits(0).stdout;
        fs::write(folder.path(&format!("{name}.mini")), source).unwrap();
    }
    folder
}

#[test]
fn every_listed_example_compiles() {
    let list = finish(&mut mini(["examples"])).exits(0).stdout;
    let names: Vec<_> = list.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"allocate") && names.contains(&"tour"), "{list}");
    let folder = with_examples(&names);
    for name in names {
        folder.mini(&format!("check {name}.mini")).exits(0);
    }
}
