//! The runner of known answers, on files of its own.

use limbfuse::Device;
use limbfuse_tests::vectors::{check, read_folder};

fn wrong_answers(text: &str) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("known.txt"), text).unwrap();
    read_folder(folder.path()).map(|vectors| {
        check(&Device::cpu(), limbfuse_tests::Powers::InPlace, &vectors.iter().collect::<Vec<_>>()).unwrap()
    })
}

#[test]
fn it_finds_the_wrong_line_in_a_file_from_any_editor() {
    let wrong =
        wrong_answers("\u{feff}# note\r\nadd ff 1 = 100\r\n\r\n  DIVREM\t0x11 5=3 2 # why\r\nmul 2 3 = 7").unwrap();
    assert!(wrong.len() == 1 && wrong[0].contains("known.txt:5"), "{wrong:?}");
}

#[test]
fn an_inverse_is_wrong_if_it_differs_or_does_not_exist() {
    let wrong = wrong_answers("invmod 3 b = 4\ninvmod 3 10 = b\ninvmod 3 b = 5\ninvmod 2 10 = 0").unwrap();
    assert!(wrong.len() == 2 && wrong[0].contains("known.txt:3"), "{wrong:?}");
    assert!(wrong[1].contains("known.txt:4") && wrong[1].contains("InvModNotInvertible"), "{wrong:?}");
}

#[test]
fn it_names_what_it_cannot_read() {
    for (text, cause) in [
        ("add 1 2", "no `=`"),
        ("xor 1 2 = 3", "not one of"),
        ("add 1 = 1", "where 2 belong"),
        ("sqr -1 = 1", "no sign"),
        ("", "no .txt"),
    ] {
        assert!(wrong_answers(text).unwrap_err().contains(cause), "{text}");
    }
}
