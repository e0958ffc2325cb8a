//! Each mistake gives its message, and no other. `TRYBUILD=overwrite` rewrites the expected text.

use std::fs;

#[test]
fn messages_are_as_reviewed() {
    trybuild::TestCases::new().compile_fail("fail/*.rs");
}

/// A line that ends in `// error` holds one mistake.
#[test]
fn one_mistake_gives_one_error() {
    let paths = fs::read_dir("fail").unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let (source, messages) =
            (fs::read_to_string(&path).unwrap(), fs::read_to_string(path.with_extension("stderr")).unwrap());
        let marked: Vec<usize> = (1..)
            .zip(source.lines())
            .filter(|(_, line)| line.ends_with("// error"))
            .map(|(number, _)| number)
            .collect();
        let line_of =
            |message: &str| message.split_once("--> ")?.1.split_once(".rs:")?.1.split(':').next()?.parse().ok();
        let mut reported: Vec<usize> = format!("\n{messages}").split("\nerror").skip(1).filter_map(line_of).collect();
        reported.sort_unstable();
        assert_eq!(reported, marked, "{}", path.display());
    }
}
