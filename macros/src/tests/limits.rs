//! A block at a limit is accepted. Just past it, the one error names the limit.

use crate::limits::*;

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn kernel(items: &str, body: &str) -> String {
    format!("{items} #[kernel] fn subject(a: u32) -> u32 {{ {body} }}")
}

fn errors(block: &str) -> Vec<String> {
    let file: syn::File = syn::parse2(crate::expand(block.parse().unwrap(), None)).unwrap();
    let error = |item| match item {
        syn::Item::Macro(call) if call.mac.path.segments.last()?.ident == "compile_error" => {
            Some(call.mac.tokens.to_string())
        }
        _ => None,
    };
    file.items.into_iter().filter_map(error).collect()
}

/// `block` gives a block of a size.
fn assert_limit(limit: usize, [within, past]: [usize; 2], block: impl Fn(usize) -> String) {
    // The tokens are not rustc's here, and proc-macro2 and syn recurse over them before and after the macro.
    stacker::grow(512 << 20, || {
        assert_eq!(errors(&block(within)), [""; 0]);
        let found = errors(&block(past));
        assert!(found.len() == 1 && found[0].contains(&format!(" {limit} ")), "{found:?}");
    });
}

#[test]
fn nesting() {
    let ifs =
        |depth| kernel("", &format!("let mut x = a; {} x += 1; {} x", "if x > 1 {".repeat(depth), "}".repeat(depth)));
    assert_limit(MAX_NESTING, [MAX_NESTING - 1, MAX_NESTING], ifs);
}

#[test]
fn chains() {
    assert_limit(MAX_CHAIN_TOKENS, [8000, 8200], |terms| kernel("", &format!("a{}", " + a".repeat(terms))));
    assert_limit(MAX_CHAIN_TOKENS, [16000, 17000], |marks| kernel("", &format!("{}a", "!".repeat(marks))));
    assert_limit(MAX_CHAIN_TOKENS, [1000, 3000], |links| {
        kernel("", &(each(links, |i| format!("if a == {i} {{ 1 }} else ")) + "{ 0 }"))
    });
}

#[test]
fn constants_may_lead_to_each_other_without_limit() {
    let constants = each(5000, |i| format!("const C{i}: u32 = C{} + 1;", i + 1)) + "const C5000: u32 = 0;";
    assert_eq!(errors(&kernel(&constants, "C0")), [""; 0]);
}

#[test]
fn calls() {
    let chain = |depth| {
        let helpers = each(depth - 1, |i| format!("fn f{}(x: u32) -> u32 {{ f{i}(x) }}", i + 1));
        kernel(&(helpers + "fn f0(x: u32) -> u32 { x }"), &format!("f{}(a)", depth - 1))
    };
    assert_limit(MAX_CALL_DEPTH, [MAX_CALL_DEPTH, MAX_CALL_DEPTH + 1], chain);
    assert_limit(MAX_CALL_DEPTH, [1, 5000], chain);
}

#[test]
fn operations() {
    let unrolled = |lines| {
        kernel(
            "",
            &format!("let mut x = a; {} x", "#[unroll] for _ in 0..4000 { x = x * x * x * x * x; }".repeat(lines)),
        )
    };
    assert_limit(MAX_OPERATIONS, [4, 5], unrolled);
    let rounds = |count| kernel("", &format!("let mut x = a; #[unroll] for _ in 0..{count} {{ x *= x; }} x"));
    // A `for` can use the spare round that a `while` needs.
    assert_limit(MAX_UNROLLED_ROUNDS, [MAX_UNROLLED_ROUNDS, MAX_UNROLLED_ROUNDS + 2], rounds);
}

#[test]
fn fields() {
    let tuples = |levels| kernel("", &format!("let t = a; {} a", "let t = (t, t);".repeat(levels)));
    assert_limit(MAX_FIELDS, [12, 18], tuples);
    assert_limit(MAX_FIELDS, [12, 18], |levels| {
        each(levels, |i| format!("struct S{}(S{i}, S{i});", i + 1)) + "struct S0(u32);"
    });
    assert_limit(MAX_STRUCT_FIELDS, [1024, 1025], |count| format!("struct S({});", "u8,".repeat(count)));
    assert_limit(MAX_TYPE_DEPTH, [32, 40], |levels| {
        kernel("", &format!("let t = a; {} a", "let t = [t];".repeat(levels)))
    });
}

#[test]
fn literals() {
    assert_limit(32768, [9864, 9865], |digits| format!("const X: Uint<32768> = {};", "9".repeat(digits)));
    assert_limit(32768, [8192, 3_000_000], |digits| format!("const X: Uint<32768> = 0x000_{};", "f".repeat(digits)));
}

#[test]
fn conditions() {
    assert_limit(MAX_CONDITIONS, [64, 65], |count| each(count, |i| format!("#[cfg(flag{i})] const C{i}: u32 = 1;")));
}

#[test]
fn referents() {
    let chosen = |count| {
        let (variables, arms) =
            (each(count, |i| format!("let mut v{i} = 0;")), each(count - 1, |i| format!("{i} => &mut v{},", i + 1)));
        kernel("", &format!("{variables} *match a {{ {arms} _ => &mut v0 }} += 1; v0"))
    };
    assert_limit(MAX_REFERENTS, [256, 257], chosen);
}

/// Each row rules out one way to put a pigeon in a hole, and no case split shows quickly that they cover all ways.
#[test]
fn coverage() {
    let pigeons = |holes: usize| {
        let row = |fixed: &dyn Fn(usize, usize) -> &'static str| {
            format!("[{}] => 0,", each((holes + 1) * holes, |at| format!("{},", fixed(at / holes, at % holes))))
        };
        let homeless = each(holes + 1, |one| row(&|pigeon, _| if pigeon == one { "false" } else { "_" }));
        let sharing = |a, b, shared| {
            row(&|pigeon, hole| if hole == shared && (pigeon == a || pigeon == b) { "true" } else { "_" })
        };
        let crowded = each(holes + 1, |a| each(a, |b| each(holes, |shared| sharing(a, b, shared))));
        kernel("", &format!("match [a > 0; {}] {{ {homeless} {crowded} }}", (holes + 1) * holes))
    };
    assert_limit(MAX_COVERAGE_STEPS, [3, 8], pigeons);
    assert_eq!(errors(&kernel("", &format!("match [a > 0; 24] {{ [{}] => 1 }}", "true | false,".repeat(24)))), [""; 0]);
}
