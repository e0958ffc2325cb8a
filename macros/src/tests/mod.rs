//! Whatever a user is halfway through typing, the macro answers with Rust and does not panic.

mod limits;

use std::path::Path;

use proc_macro2::{Group, TokenStream, TokenTree};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROUNDS: usize = 12;

fn blocks_in(folder: &str) -> Vec<TokenStream> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("rs".as_ref())).collect();
    paths.sort();
    let items = paths.iter().flat_map(|path| syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items);
    let block = |item| match item {
        syn::Item::Macro(call) if call.mac.path.segments.last()?.ident == "bigint_kernel" => Some(call.mac.tokens),
        _ => None,
    };
    items.filter_map(block).collect()
}

fn every_tree(tokens: TokenStream) -> Vec<TokenTree> {
    let with_inside = |tree: TokenTree| match &tree {
        TokenTree::Group(group) => [vec![tree.clone()], every_tree(group.stream())].concat(),
        _ => vec![tree],
    };
    tokens.into_iter().flat_map(with_inside).collect()
}

/// Drops about one tree, or puts another of its kind in its place.
fn mutated(tokens: TokenStream, pool: &[TokenTree], random: &mut ChaCha8Rng) -> TokenStream {
    let change = |tree: TokenTree| match tree {
        _ if random.random_ratio(1, 2 * pool.len() as u32) => None,
        _ if random.random_ratio(1, pool.len() as u32) => {
            let alike: Vec<_> =
                pool.iter().filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(&tree)).collect();
            alike.choose(random).copied().cloned()
        }
        TokenTree::Group(group) => Some(Group::new(group.delimiter(), mutated(group.stream(), pool, random)).into()),
        other => Some(other),
    };
    tokens.into_iter().filter_map(change).collect()
}

#[test]
fn damaged_blocks_expand_to_items() {
    let blocks = [
        "../examples/src",
        "../examples/src/bin",
        "../test-crates/curves/src",
        "../tests/tests/suite",
        "../ui-tests/fail",
    ]
    .map(blocks_in)
    .concat();
    assert!(blocks.len() > 20);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for block in blocks {
        let pool = every_tree(block.clone());
        for _ in 0..ROUNDS {
            let input = mutated(block.clone(), &pool, &mut random);
            let output = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| super::expand(input.clone(), None)));
            assert!(output.is_ok_and(|output| syn::parse2::<syn::File>(output).is_ok()), "{input}");
        }
    }
}
