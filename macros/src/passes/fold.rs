//! Computes the scalars that are known at compile time, and drops the branches that they rule out.
//!
//! It writes the code anew with fresh locals and labels, so that `unroll` can have it write a body many times.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use limbfuse_core::operations::Op;
use num_bigint::BigInt;
use num_traits::{One, ToPrimitive};

use crate::diagnostics::Diagnostics;
use crate::ir::{
    Callee, Code, Known, Label, LocalId, Mention, Passing, Place, Program, Role, Root, Statement, Step, UnaryOp, Value,
    any_statement, written_locals,
};
use crate::types::{Scalar, Type};

#[derive(Clone, PartialEq)]
pub enum Fact {
    Number(BigInt),
    /// The same for every instance, but it depends on a type argument.
    AtLoad,
    /// Of a short tuple, struct or array, as in `let (i, x) = (0, y)`.
    Parts(Rc<[Option<Fact>]>),
}

const MOST_PARTS_FOLLOWED: usize = 64;

/// What is known of the locals that are assigned, at one point of the code.
pub type State = HashMap<LocalId, Fact>;

/// What holds after either of two ways. `None` is a way that nothing takes.
fn joined(a: Option<State>, b: Option<State>) -> Option<State> {
    match (a, b) {
        (Some(mut a), Some(b)) => {
            a.retain(|local, fact| b.get(local) == Some(fact));
            Some(a)
        }
        (a, b) => a.or(b),
    }
}

/// The ways that lead to the end of a block that is open.
#[derive(Clone)]
pub struct Arrivals {
    renamed: Label,
    state: Option<State>,
    jumps: usize,
}

/// Its maps are by the locals and labels of `source`.
pub struct Folder<'a> {
    program: &'a Program,
    pub diagnostics: &'a mut Diagnostics,
    source: &'a Code,
    code: Code,
    assigned: HashSet<LocalId>,
    /// Only a loop that is to be unrolled is worth the time that `state` takes.
    follows_assignments: bool,
    renamed: Vec<LocalId>,
    /// Of the locals that are never assigned.
    facts: Vec<Option<Fact>>,
    /// `None` where the code cannot be reached.
    pub state: Option<State>,
    pub open_blocks: HashMap<Label, Arrivals>,
    /// The blocks that a jump leaves or not, as a type argument decides.
    pub left_at_load: HashSet<Label>,
    pub operations: usize,
    /// Whether a loop could not be unrolled, which the loops around it need not report again.
    pub has_failed: bool,
}

pub fn run(source: &Code, parameters: usize, program: &Program, diagnostics: &mut Diagnostics) -> Code {
    let mut folder = Folder {
        program,
        diagnostics,
        source,
        code: Code { locals: source.locals[..parameters].to_vec(), ..Code::default() },
        assigned: written_locals(&source.statements),
        follows_assignments: any_statement(&source.statements, |statement| {
            matches!(statement, Statement::Loop(_, Some(_)))
        }),
        renamed: (0..source.locals.len()).collect(),
        facts: vec![None; source.locals.len()],
        state: Some(State::new()),
        open_blocks: HashMap::new(),
        left_at_load: HashSet::new(),
        operations: 0,
        has_failed: false,
    };
    let statements: Vec<Statement> = folder.list(&source.statements);
    Code { statements, ..folder.code }
}

impl Folder<'_> {
    pub fn list(&mut self, statements: &[Statement]) -> Vec<Statement> {
        let mut output: Vec<Statement> = Vec::new();
        for statement in statements {
            if self.state.is_some() {
                self.statement(statement, &mut output);
            }
        }
        // What has gone out of scope would only make each branch slower to follow.
        for statement in statements {
            if let (Statement::Let(local, _) | Statement::Declare(local), Some(state)) = (statement, &mut self.state) {
                state.remove(local);
            }
        }
        output
    }

    fn fact(&self, local: LocalId) -> Option<&Fact> {
        if self.assigned.contains(&local) { self.state.as_ref()?.get(&local) } else { self.facts[local].as_ref() }
    }

    fn number(&self, local: LocalId) -> Option<BigInt> {
        if let Fact::Number(number) = self.fact(local)? { Some(number.clone()) } else { None }
    }

    fn learn(&mut self, local: LocalId, fact: Option<Fact>) {
        match (self.assigned.contains(&local), &mut self.state, fact) {
            (false, _, fact) => self.facts[local] = fact,
            (true, Some(state), Some(fact)) if self.follows_assignments => _ = state.insert(local, fact),
            (true, Some(state), _) => _ = state.remove(&local),
            (true, None, _) => {}
        }
    }

    fn statement(&mut self, statement: &Statement, output: &mut Vec<Statement>) {
        match statement {
            Statement::If(condition, yes, no) => self.branch(*condition, yes, no, output),
            Statement::Loop(body, Some(unroll)) => self.unroll(body, unroll.span, output),
            Statement::Loop(body, None) => {
                written_locals(body).into_iter().for_each(|local| self.learn(local, None));
                output.push(Statement::Loop(self.list(body), None));
                self.state = None;
            }
            Statement::Block(label, body) => self.block(*label, body, output),
            Statement::Break(label) => {
                let Some(arrivals) = self.open_blocks.get_mut(label) else {
                    unreachable!("a jump is inside its block")
                };
                (arrivals.state, arrivals.jumps) =
                    (joined(arrivals.state.take(), self.state.take()), arrivals.jumps + 1);
                output.push(Statement::Break(arrivals.renamed));
            }
            plain => self.plain(plain.clone(), output),
        }
    }

    fn branch(&mut self, condition: LocalId, yes: &[Statement], no: &[Statement], output: &mut Vec<Statement>) {
        match self.fact(condition) {
            Some(Fact::Number(number)) => return output.extend(self.list(if number.is_one() { yes } else { no })),
            Some(Fact::AtLoad) => {
                let target =
                    |way: &[Statement]| if let Statement::Break(label) = way.last()? { Some(*label) } else { None };
                self.left_at_load.extend([yes, no].into_iter().filter_map(target));
            }
            _ => {}
        }
        let (condition, before) = (self.renamed[condition], self.state.clone());
        let yes: Vec<Statement> = self.list(yes);
        let after_yes: Option<State> = std::mem::replace(&mut self.state, before);
        output.push(Statement::If(condition, yes, self.list(no)));
        self.state = joined(after_yes, self.state.take());
    }

    fn block(&mut self, label: Label, body: &[Statement], output: &mut Vec<Statement>) {
        let renamed: Label = self.code.label();
        self.open_blocks.insert(label, Arrivals { renamed, state: None, jumps: 0 });
        let mut body: Vec<Statement> = self.list(body);
        let needless: Option<Statement> =
            body.pop_if(|last| matches!(last, Statement::Break(target) if *target == renamed));
        let Some(Arrivals { state, jumps, .. }) = self.open_blocks.remove(&label) else {
            unreachable!("the block is open")
        };
        self.state = joined(self.state.take(), state);
        if jumps == usize::from(needless.is_some()) {
            output.extend(body)
        } else {
            output.push(Statement::Block(renamed, body))
        }
    }

    /// A statement that holds no others, and names no label.
    fn plain(&mut self, mut statement: Statement, output: &mut Vec<Statement>) {
        for step in statement.places_mut().into_iter().flat_map(|place| &mut place.steps) {
            if let Step::Index(index) = *step
                && let Some(position) = self.number(index).and_then(|number| number.to_u64())
            {
                *step = Step::At(position);
            }
        }
        let fact: Option<Fact> = match &mut statement {
            Statement::Let(local, value) => {
                let fact: Option<Fact> = self.evaluate(value, &self.source.locals[*local].ty);
                if let Some(Fact::Number(number)) = &fact {
                    *value = Value::Literal(number.clone());
                } else if let Some(original) = self.original_of(*local, value) {
                    self.renamed[*local] = self.renamed[original];
                    return self.learn(*local, fact);
                }
                self.operations += usize::from(value.is_operation());
                fact
            }
            Statement::Assign(place, value) if place.steps.is_empty() => self.fact(*value).cloned(),
            _ => None,
        };
        statement.mentions_mut(&mut |local, mention| {
            if mention == Mention::Defines {
                self.renamed[*local] = self.code.locals.len();
                self.code.locals.push(self.source.locals[*local].clone());
            }
            if mention != Mention::Reads {
                self.learn(*local, fact.clone());
            }
            *local = self.renamed[*local];
        });
        if matches!(statement, Statement::Return(_) | Statement::Fail(..)) {
            self.state = None;
        }
        output.push(statement);
    }

    /// The local that this one copies, if neither ever changes.
    fn original_of(&self, copy: LocalId, value: &Value) -> Option<LocalId> {
        let Value::Read(place) = value else { return None };
        let is_steady =
            |local: &LocalId| !self.assigned.contains(local) && self.source.locals[*local].passing == Passing::Value;
        place.whole_local().filter(|original| is_steady(original) && is_steady(&copy))
    }

    fn evaluate(&self, value: &Value, ty: &Type) -> Option<Fact> {
        let scalar: Scalar = match (value, ty) {
            (Value::Read(place), _) => return self.fact_at(place, ty),
            (Value::Aggregate(parts), _) if parts.len() <= MOST_PARTS_FOLLOWED => {
                return Some(Fact::Parts(parts.iter().map(|&part| self.fact(part).cloned()).collect()));
            }
            (_, Type::Scalar(scalar)) => *scalar,
            _ => return None,
        };
        let operands: Vec<LocalId> = match value {
            Value::Literal(number) => return Some(Fact::Number(number.clone())),
            Value::Number(_) => return Some(Fact::AtLoad),
            Value::Call { callee: Callee::Declared(id, _), .. }
                if self.program.functions[*id].role == Role::Constant =>
            {
                return Some(Fact::AtLoad);
            }
            Value::Length(place) => {
                let whole: Type = self.program.type_at(self.source, place);
                return whole
                    .known_len()
                    .map(|len| Fact::Number(len.into()))
                    .or(whole.has_generic_len().then_some(Fact::AtLoad));
            }
            Value::Operation { row, subject, .. } if row.op == Op::Width => {
                return Some(if let Type::Uint(descriptor) = subject {
                    Fact::Number(descriptor.bits.into())
                } else {
                    Fact::AtLoad
                });
            }
            Value::Unary(
                UnaryOp::Not | UnaryOp::Cast | UnaryOp::Count(_) | UnaryOp::ReverseBits | UnaryOp::SwapBytes,
                a,
            ) => vec![*a],
            Value::Binary(_, a, b) | Value::Equal(a, b) => vec![*a, *b],
            _ => return None,
        };
        let facts: Vec<&Fact> = operands.iter().map(|&operand| self.fact(operand)).collect::<Option<_>>()?;
        if facts.contains(&&Fact::AtLoad) {
            return Some(Fact::AtLoad);
        }
        let operand = |position: usize| self.number(operands[position]);
        Some(Fact::Number(match value {
            Value::Unary(op, a) => {
                scalar.wrapped(&op.exact(self.source.locals[*a].ty.integer().unwrap_or(Scalar::Bool), &operand(0)?)?)
            }
            Value::Binary(op, ..) => op.wrapping(scalar, operand(0)?, operand(1)?)?,
            _ => u8::from(operand(0)? == operand(1)?).into(),
        }))
    }

    fn fact_at(&self, place: &Place, ty: &Type) -> Option<Fact> {
        let mut positions = place.steps.iter().map(|step| match step {
            Step::Part(position) => Some(*position),
            Step::At(position) => Some(*position as usize),
            _ => None,
        });
        match place.root {
            Root::Local(local) => positions
                .try_fold(self.fact(local)?, |whole, position| {
                    if let Fact::Parts(parts) = whole { parts.get(position?)?.as_ref() } else { None }
                })
                .cloned(),
            Root::Constant(id) => match (
                positions
                    .try_fold(self.program.constants[id].value.as_ref()?, |whole, position| whole.part(position?))?,
                ty,
            ) {
                (Known::Number(number), Type::Scalar(_)) => Some(Fact::Number(number.clone())),
                _ => None,
            },
        }
    }
}
