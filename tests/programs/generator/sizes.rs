//! Programs far longer, wider and deeper than people write. Each is a function `body(a: u32) -> u32` and its items.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

const INSTANCES: u32 = 48;

/// One piece of text for each number below `count`.
fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// Each program's name, its items, and the statements of `body`.
fn programs() -> Vec<(&'static str, String, String)> {
    let fields: String = each(256, |i| format!("f{i}: a * {i},"));
    let doubling: String = each(14, |i| format!("fn f{}(x: u32) -> u32 {{ f{i}(f{i}(x) ^ {i}) }}\n", i + 1));
    let calls: String = each(300, |i| format!("fn f{}(x: &mut u32) {{ *x ^= *x >> 3; f{i}(x); *x += {i}; }}\n", i + 1));
    let jump = |i: usize| {
        format!(
            "x = t[x as usize % 16] * 3 + {i}; t[{}] ^= x; if x % 251 == 0 {{ continue; }} if x % 997 == 0 {{ return x; }}\n",
            i % 16
        )
    };
    vec![
        (
            "statements",
            String::new(),
            format!("let mut x = a; {} x", each(2000, |i| format!("x = x * 3 + (a ^ {i});\n"))),
        ),
        (
            "jumps",
            String::new(),
            format!("let (mut x, mut t) = (a, [a; 16]); for _ in 0..3 {{ {} }} x", each(300, jump)),
        ),
        ("else_ifs", String::new(), each(256, |i| format!("if a * 5 == {i} {{ a * {i} }} else\n")) + "{ 7 }"),
        (
            "fields",
            format!("#[derive(Clone, Copy, PartialEq)] struct Wide256 {{ {} }}", each(256, |i| format!("f{i}: u32,"))),
            format!(
                "let old = Wide256 {{ {fields} }}; let mut new = old; new.f200 += a % 2; (old == new) as u32 {}",
                each(256, |i| format!("+ new.f{i}"))
            ),
        ),
        ("doubling_calls", format!("fn f0(x: u32) -> u32 {{ x * x + 1 }} {doubling}"), "f14(a)".to_owned()),
        (
            "chain_of_calls",
            format!("fn f0(x: &mut u32) {{ *x += 1; }} {calls}"),
            "let mut x = a; f300(&mut x); x".to_owned(),
        ),
        (
            "chain_of_constants",
            each(100, |i| format!("const C{i}: u32 = C{} + {i};\n", i + 1)) + "const C100: u32 = 1;",
            "a + C0".to_owned(),
        ),
        (
            "table",
            String::new(),
            format!("let t: [u32; 4096] = [{}]; t[a as usize * 80]", each(4096, |i| format!("{},", i * i % 10007))),
        ),
        (
            "computed_array",
            String::new(),
            format!("let t = [{}]; t[a as usize * 12]", each(600, |i| format!("a * {i},"))),
        ),
        (
            "ends_of_an_array",
            String::new(),
            "let mut v = [a; 16000]; v[a as usize] = 1; let [x, .., y] = v; x + y".to_owned(),
        ),
        (
            "nested_ifs",
            String::new(),
            format!(
                "let mut x = a; {} {} x",
                each(200, |i| format!("if x > {i} {{ x += 2 * (a % 2);\n")),
                "}".repeat(200)
            ),
        ),
        (
            "alternatives",
            String::new(),
            format!("match [a > 9; 24] {{ [true, {}] => 1, _ => 2 }}", "true | false,".repeat(23)),
        ),
    ]
}

/// Writes `sizes.rs`: for each program, a call of `program!` with the answers that plain Rust gives from 0 up.
pub fn write(folder: &Path) -> Result<(), Box<dyn Error>> {
    let source = |(name, items, body)| (name, format!("{{ {items}\npub fn body(a: u32) -> u32 {{\n{body}\n}} }}"));
    let sources: Vec<(&str, String)> = programs().into_iter().map(source).collect();
    let (mut modules, mut prints): (String, String) = Default::default();
    for (name, source) in &sources {
        writeln!(modules, "mod {name} {source}")?;
        writeln!(prints, "println!(\"{{:?}}\", (0..{INSTANCES}).map({name}::body).collect::<Vec<u32>>());")?;
    }
    let (plain, oracle) = (folder.join("sizes_plain.rs"), folder.join("sizes_oracle"));
    std::fs::write(&plain, format!("{modules}fn main() {{ {prints} }}"))?;
    crate::build_plain_rust(&plain, &oracle, &[])?;
    let answers: String = String::from_utf8(Command::new(oracle).output()?.stdout)?;
    if answers.lines().count() != sources.len() {
        return Err("a large program fails as plain Rust".into());
    }
    let call = |((name, source), answers): (&(&str, String), &str)| format!("program!({name}, {answers}, {source});\n");
    Ok(std::fs::write(folder.join("sizes.rs"), sources.iter().zip(answers.lines()).map(call).collect::<String>())?)
}
