//! Emits a block's Rust: its items for the host, and its kernels for the CPU back end.

/// `quote!` whose locals and labels cannot meet the user's.
macro_rules! code {
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}

mod batch;
mod bounds;
mod definition;
mod enums;
mod fields;
mod functions;
mod hosts;
mod items;
mod kernels;
mod mirrors;
mod places;
mod runs;
mod types;
mod values;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Ident, Visibility};

use crate::diagnostics::Diagnostics;
use crate::ir::{
    Form, Header, HiddenName, Home, Id, Kernel, Parameter, Program, Site, Statement, Value, any_statement, each_value,
};
use crate::types::Type;

/// An item's public declaration, and what only generated code sees.
type Emitted = (TokenStream, TokenStream);

/// Whose types some code has.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Host,
    /// The mirrors.
    Cpu,
}

/// What the CPU back end declares when it first needs it.
#[derive(PartialEq, Eq, Hash)]
enum Piece {
    Mirror(Type),
    Constant(Id),
}

struct Emitter<'a> {
    program: &'a Program,
    diagnostics: RefCell<&'a mut Diagnostics>,
    /// The item that is being emitted.
    blame: Cell<Span>,
    /// Whether any code that runs shows a value.
    prints: bool,
    /// The instances that lead to a barrier, and so are `async`.
    waiting: BTreeSet<usize>,
    /// Those that a kernel which may race leads to, and so report what they touch.
    watched: BTreeSet<usize>,
    names: RefCell<HashMap<Piece, Ident>>,
    pieces: RefCell<TokenStream>,
    sites: RefCell<HashMap<Rc<Site>, u32>>,
}

pub fn emit(
    program: &Program,
    cuda: fn(&Program, &Kernel, Form) -> String,
    diagnostics: &mut Diagnostics,
) -> TokenStream {
    let (running, block) = (program.running_instances(), program.block);
    let prints: bool = running.iter().any(|&id| {
        any_statement(&program.instances[id].code.statements, |each| {
            matches!(each, Statement::Let(_, Value::Print(..)))
        })
    });
    let may_race = |&kernel: &usize| program.instances[kernel].parameters.iter().any(Parameter::may_race);
    let (names, pieces, sites) = Default::default();
    let emitter = Emitter {
        program,
        diagnostics: diagnostics.into(),
        blame: Span::call_site().into(),
        prints,
        waiting: waiting_instances(program, &running),
        watched: program.reached_from(program.kernels.iter().filter_map(|kernel| kernel.instance).filter(may_race)),
        names,
        pieces,
        sites,
    };
    // A repeated name already has its error, and rustc would add another.
    let mut names: HashSet<(Option<Type>, String)> = HashSet::new();
    let mut is_first = |owner: Option<&Type>, name: &Ident| names.insert((owner.cloned(), name.to_string()));
    let constants: Vec<_> =
        program.constants.of(block).filter(|(_, each)| is_first(each.owner.as_ref(), &each.header.name)).collect();
    let helpers = program.host_functions.iter().filter(|each| each.home == Home::Block);
    let helpers: Vec<_> =
        helpers.filter(|each| is_first(None, &program.functions[each.declared].header.name)).collect();
    let kernels =
        program.kernels.iter().filter(|kernel| is_first(None, &program.functions[kernel.function].header.name));
    let source =
        |kernel: &Kernel, form: Form| if program.is_valid { cuda(program, kernel, form) } else { String::new() };

    let (public, private): Emitted = (program.aliases.of(block).map(|(_, alias)| emitter.alias(alias)))
        .chain(program.structs.of(block).map(|(id, _)| emitter.structure(id)))
        .chain(program.fields.of(block).map(|(id, _)| emitter.field(id)))
        .chain(program.traits.of(block).map(|(id, _)| emitter.trait_declaration(id)))
        .chain(program.impls.of(block).map(|(id, _)| emitter.implementation(id)))
        .chain(constants.into_iter().map(|(_, constant)| emitter.constant(constant)))
        .chain(helpers.into_iter().map(|helper| emitter.host_helper(helper)))
        .chain(kernels.map(|kernel| emitter.kernel(kernel, &|form: Form| source(kernel, form))))
        .unzip();
    let functions: TokenStream = running.iter().map(|&id| emitter.function(id)).collect();
    let (places, pieces) = (emitter.places(&running), emitter.pieces.take());
    let hygiene = program.hidden_names.iter().filter(|_| program.is_valid).map(hygiene_check);
    let deprecation = emitter.has_deprecated_items().then(|| code!(#[allow(deprecated)]));
    code! {
        #public
        #[allow(unconditional_panic, clippy::all, clippy::pedantic, clippy::restriction)]
        #deprecation
        const _: () = {
            #places
            #private
            #(#hygiene)*
            #pieces
            #functions
        };
    }
}

fn waiting_instances(program: &Program, running: &[usize]) -> BTreeSet<usize> {
    let mut waiting: BTreeSet<usize> = BTreeSet::new();
    loop {
        let waits = |(_, value): &(_, &Value)| {
            matches!(value, Value::Barrier) || value.callee().is_some_and(|callee| waiting.contains(&callee))
        };
        let found =
            running.iter().copied().filter(|&id| each_value(&program.instances[id].code.statements).iter().any(waits));
        match found.collect::<BTreeSet<usize>>() {
            more if more.len() > waiting.len() => waiting = more,
            _ => return waiting,
        }
    }
}

impl Emitter<'_> {
    /// Makes an item the place of any error that follows.
    fn blamed<'h>(&self, header: &'h Header) -> &'h Header {
        self.blame.set(header.name.span());
        header
    }

    fn refuse(&self, problem: String) {
        if self.program.is_valid {
            self.diagnostics.borrow_mut().at(self.blame.get(), problem);
        }
    }

    /// Its name. The first time, `declare` gives its declaration under that name.
    fn declared(&self, piece: Piece, stem: &str, declare: impl FnOnce(&Ident) -> TokenStream) -> TokenStream {
        let known: Option<Ident> = self.names.borrow().get(&piece).cloned();
        let name: Ident = known.unwrap_or_else(|| {
            let name: Ident = hidden(stem, self.names.borrow().len());
            self.names.borrow_mut().insert(piece, name.clone());
            let declaration: TokenStream = declare(&name);
            self.pieces.borrow_mut().extend(declaration);
            name
        });
        code!(#name)
    }
}

/// Has rustc confirm which variable a name means, since the checker sees hygiene only in part.
fn hygiene_check(HiddenName { variables, mention }: &HiddenName) -> TokenStream {
    let (variables, is_meant) = (variables.iter(), (0..variables.len()).map(|position| position == 0));
    let problem = format!("cannot tell which `{mention}` this is, since several macros wrote that name; rename one");
    let assertion: TokenStream = quote::quote_spanned!(mention.span()=> ::core::assert!(#mention, #problem));
    code! {
        const _: () = {
            #(let #variables: ::core::primitive::bool = #is_meant; let _ = #variables;)*
            #assertion;
        };
    }
}

/// The same name as this macro's own, which rustc does not lint. An `allow` would clash with a user's `forbid`.
pub fn unlinted(name: &Ident) -> Ident {
    let mut own: Ident = name.clone();
    own.set_span(name.span().resolved_at(Span::call_site()));
    own
}

/// An item starts at its visibility, and is linted if that is the user's.
pub fn unlinted_visibility(visibility: &Visibility) -> TokenStream {
    let own = |mut tree: TokenTree| {
        tree.set_span(tree.span().resolved_at(Span::call_site()));
        tree
    };
    quote::quote!(#visibility).into_iter().map(own).collect()
}

fn hidden(name: &str, id: usize) -> Ident {
    Ident::new(&format!("{name}{id}"), Span::mixed_site())
}
