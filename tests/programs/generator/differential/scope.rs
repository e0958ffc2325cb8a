//! What is in scope and what is borrowed.
//!
//! This is stricter than the borrow checker: a loan covers a whole variable, and lasts until the construct that
//! took it has been generated. It is sound only if code is generated in the order in which it is evaluated.

use super::Generator;
use super::fragments::Name;
use super::references::Want;
use super::types::Type;

/// Few, so that shadowing and clashes across a macro are common.
const NAMES: [&str; 9] = ["a", "b", "c", "d", "e", "t", "x", "y", "type"];

#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub is_mutable: bool,
    /// False before a late `let` has its value, after a move, and once its loans are over. It still shadows.
    pub is_live: bool,
    /// `Scope::repeats` at its declaration. A move must not happen twice.
    pub repeats: u32,
    /// For references that may be rebound: the holder of the loans that they may draw on.
    pub group: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Loan {
    pub variable: usize,
    pub is_mutable: bool,
    pub group: Option<usize>,
}

/// A loop or a labelled block.
#[derive(Clone)]
pub struct Target {
    pub label: Option<Name>,
    pub is_loop: bool,
    pub want: Want,
    /// The first variable that a jump leaves behind.
    pub first_variable: usize,
    /// The loans in the values of its `break`s.
    pub escaped: Vec<Loan>,
}

/// The state of one function.
#[derive(Clone)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub loans: Vec<Loan>,
    /// Groups that are being overwritten, so that their loans do not count.
    pub excused: Vec<usize>,
    pub targets: Vec<Target>,
    pub result: Type,
    /// The first variable of the innermost block.
    pub block_start: usize,
    /// The loops and guards around this point.
    pub repeats: u32,
    /// How often this point can run in one call.
    pub rounds: usize,
    /// Bounds the statements that one call runs.
    pub cost: usize,
    /// Nodes that may still nest.
    pub budget: usize,
    /// One in this many jumps is taken.
    pub jump_rarity: usize,
}

impl Scope {
    pub fn new(result: Type) -> Scope {
        Scope {
            variables: Vec::new(),
            loans: Vec::new(),
            excused: Vec::new(),
            targets: Vec::new(),
            result,
            block_start: 0,
            repeats: 0,
            rounds: 1,
            cost: 0,
            budget: 0,
            jump_rarity: 4,
        }
    }

    pub fn declare(&mut self, name: Name, ty: Type, is_mutable: bool) -> usize {
        self.variables.push(Variable { name, ty, is_mutable, is_live: true, repeats: self.repeats, group: None });
        self.variables.len() - 1
    }

    pub fn lend(&mut self, variable: usize, is_mutable: bool) {
        self.loans.push(Loan { variable, is_mutable, group: None });
    }
}

impl Generator {
    pub fn can_use(&self, id: usize, is_mutable: bool) -> bool {
        let Scope { variables, loans, excused, .. } = &self.scope;
        let conflicts = |loan: &Loan| {
            loan.variable == id
                && (is_mutable || loan.is_mutable)
                && loan.group.is_none_or(|group| !excused.contains(&group))
        };
        variables[id].is_live
            && self.can_spell(&variables[id].name)
            && !loans.iter().any(conflicts)
            && variables[id + 1..].iter().all(|later| later.name != variables[id].name)
    }

    pub fn usable(&self, is_mutable: bool) -> Vec<usize> {
        (0..self.scope.variables.len()).filter(|&id| self.can_use(id, is_mutable)).collect()
    }

    /// It may shadow a variable of an outer block, which is observed once this block has ended.
    pub fn fresh_name(&mut self, taken: &[Name]) -> Name {
        let text = if self.in_macro && self.chance(5) { "h" } else { self.pick(&NAMES) };
        let name = self.name(text);
        let in_block = &self.scope.variables[self.scope.block_start..];
        let is_taken = taken.contains(&name) || in_block.iter().any(|other| other.is_live && other.name == name);
        if is_taken || name == self.trace_name() { self.unique_name("v") } else { name }
    }

    pub fn unique_name(&mut self, stem: &str) -> Name {
        let text = self.numbered(stem);
        self.name(&text)
    }

    pub fn variable(&mut self, id: usize) -> String {
        self.spell(&self.scope.variables[id].name.clone())
    }

    /// Ends the variables that `generate` declares, and the loans on them.
    pub fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let (first, outer) = (self.scope.variables.len(), self.scope.block_start);
        self.scope.block_start = first;
        let generated = generate(self);
        self.scope.variables.truncate(first);
        self.scope.loans.retain(|loan| loan.variable < first);
        self.scope.block_start = outer;
        generated
    }

    /// Takes the loans that `generate` makes out of force, and returns them.
    pub fn taking_loans<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> (T, Vec<Loan>) {
        let first = self.scope.loans.len();
        (generate(self), self.scope.loans.split_off(first))
    }

    pub fn ending_loans<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        self.taking_loans(generate).0
    }

    /// For code that may run `rounds` times.
    pub fn repeated<T>(&mut self, rounds: usize, generate: impl FnOnce(&mut Self) -> T) -> T {
        (self.scope.repeats, self.scope.rounds) = (self.scope.repeats + 1, self.scope.rounds * rounds);
        let generated = generate(self);
        (self.scope.repeats, self.scope.rounds) = (self.scope.repeats - 1, self.scope.rounds / rounds);
        generated
    }

    /// For code that only a `return` or a `?` may leave.
    pub fn without_jumps<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let targets = std::mem::take(&mut self.scope.targets);
        let generated = generate(self);
        self.scope.targets = targets;
        generated
    }

    /// Undoes `generate` if it finds nothing to borrow.
    pub fn attempt<T>(&mut self, generate: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.scope.clone();
        let generated = generate(self);
        if generated.is_none() {
            self.scope = before;
        }
        generated
    }

    /// The depth that is left to a node, which is none once the statement has used up its budget.
    pub fn spend(&mut self, depth: u32) -> u32 {
        self.scope.budget = self.scope.budget.saturating_sub(1);
        if self.scope.budget == 0 { 0 } else { depth }
    }
}
