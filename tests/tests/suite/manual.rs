//! The manual keeps up with the code.

use limbfuse::ArithError;
use limbfuse::cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use limbfuse_core::operations::{Form, OPERATIONS, Operation};

#[test]
fn the_reference_lists_every_operation() {
    let page = include_str!("../../../docs/operations.md").replace("\\|", "|");
    let is_listed = |row: &&Operation| {
        let name = row.name;
        let spellings = match row.form {
            Form::Method => vec![format!(".{name}("), format!(".{name}::<")],
            Form::Associated(_) | Form::Constant(_) => vec![format!("::{name}("), format!("::{name}`")],
            Form::Operator => vec![format!(" {name} "), format!("`{name}")],
        };
        spellings.iter().any(|spelling| page.contains(spelling))
    };
    assert_eq!(OPERATIONS.iter().filter(|row| !is_listed(row)).map(|row| row.name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_page_on_errors_lists_every_variant() {
    for error in ArithError::ALL {
        assert!(include_str!("../../../docs/errors.md").contains(&format!("| `{}", error.name())), "{error:?}");
    }
}

#[test]
fn the_readme_shows_a_real_message() {
    let shown = include_str!("../../../README.md").split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(include_str!("../../../ui-tests/fail/mixed_descriptors.stderr").contains(shown));
}

#[test]
fn the_cuda_in_the_manual_compiles() {
    let _nvrtc = limbfuse_tests::gpu();
    let source = include_str!("../../../docs/cuda.md").split("```cpp\n").nth(1).unwrap().split("```").next().unwrap();
    let options = CompileOptions { options: vec!["--std=c++17".to_owned()], ..Default::default() };
    assert!(
        compile_ptx_with_opts(limbfuse::inline_cuda_headers(source), options).unwrap().to_src().contains(".entry cube")
    );
}
