//! Turns the text of one PTX instruction into instructions. `None` means that it is unknown.

use crate::instruction::{Collective, Instruction, Op, SINK, Slot, Space, TRUE, Term, Type, Update, ZERO};
use crate::memory::SHARED_BASE;
use crate::module::{CallSite, Reader, Signature, number};

const WORD: Type = Type { bits: 64, signed: false };

/// Splits at the commas that are outside braces and parentheses.
fn split_operands(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let at_top_comma = |letter: char| {
        depth += i32::from(matches!(letter, '{' | '(')) - i32::from(matches!(letter, '}' | ')'));
        letter == ',' && depth == 0
    };
    text.split(at_top_comma).map(str::trim).filter(|operand| !operand.is_empty()).collect()
}

fn members(group: &str) -> Vec<&str> {
    split_operands(group.trim_matches(['{', '}', '(', ')']))
}

fn comparison(name: &str) -> Option<Op> {
    let (less, equal, greater) = match name {
        "eq" => (false, true, false),
        "ne" => (true, false, true),
        "lt" | "lo" => (true, false, false),
        "le" | "ls" => (true, true, false),
        "gt" | "hi" => (false, false, true),
        "ge" | "hs" => (false, true, true),
        _ => return None,
    };
    Some(Op::Compare { less, equal, greater })
}

/// The instructions whose operands are a target and then sources, in order.
fn plain(words: &[&str], types: &[Type]) -> Option<Op> {
    let chain = |term: Term| {
        let (carry_in, carry_out) = (words[0].ends_with('c'), words.contains(&"cc"));
        (types[0].bits >= 32).then_some(Op::Chain { term, carry_in, carry_out })
    };
    let dot = |bits: u8, first_byte: u8| Some(Op::Dot { bits, first_byte, signed_bytes: types.get(1)?.signed });
    Some(match words {
        ["add", "cc"] | ["addc"] | ["addc", "cc"] => chain(Term::Add)?,
        ["sub", "cc"] | ["subc"] | ["subc", "cc"] => chain(Term::Sub)?,
        ["mad", "lo", "cc"] | ["madc", "lo"] | ["madc", "lo", "cc"] => chain(Term::ProductLow)?,
        ["mad", "hi", "cc"] | ["madc", "hi"] | ["madc", "hi", "cc"] => chain(Term::ProductHigh)?,
        ["mov"] | ["cvta", "global" | "local" | "const"] | ["cvta", "to", "global" | "local"] => Op::Move,
        ["add"] => Op::Add,
        ["sub"] => Op::Sub,
        ["mul" | "mad", "lo"] => Op::MadLow,
        ["mul" | "mad", "hi"] => Op::MadHigh,
        ["mul" | "mad", "wide"] => Op::MadWide,
        ["div"] => Op::Div,
        ["rem"] => Op::Rem,
        ["abs"] => Op::Abs,
        ["min"] => Op::Min,
        ["max"] => Op::Max,
        ["and"] => Op::And,
        ["or"] => Op::Or,
        ["xor"] => Op::Xor,
        ["not"] => Op::Not,
        ["shl"] => Op::Shl,
        ["shr"] => Op::Shr,
        ["shf", "l", mode @ ("wrap" | "clamp")] => Op::FunnelLeft { clamps: *mode == "clamp" },
        ["shf", "r", mode @ ("wrap" | "clamp")] => Op::FunnelRight { clamps: *mode == "clamp" },
        ["clz"] => Op::LeadingZeros,
        ["bfind"] | ["bfind", "shiftamt"] if !types[0].signed => Op::FindTopBit { as_shift: words.len() > 1 },
        ["popc"] => Op::CountOnes,
        ["brev"] => Op::Reverse,
        ["bfe"] => Op::Extract,
        ["bfi"] => Op::Insert,
        ["prmt"] => Op::Permute,
        ["dp4a"] => dot(8, 0)?,
        ["dp2a", "lo"] => dot(16, 0)?,
        ["dp2a", "hi"] => dot(16, 2)?,
        ["redux", "sync", "add"] => Op::Together(Collective::Sum),
        ["redux", "sync", "max"] if !types[0].signed => Op::Together(Collective::Maximum),
        // The compiler's division of 128 bits starts from it.
        ["rcp", "approx", "f32"] => Op::Reciprocal,
        ["selp"] => Op::Select,
        ["setp", name] => comparison(name)?,
        ["cvt"] => Op::Convert(*types.get(1)?),
        ["vote", "sync", "ballot"] => Op::Together(Collective::Ballot),
        ["shfl", "sync", "idx"] => Op::Together(Collective::ShuffleIndex),
        ["shfl", "sync", "up"] => Op::Together(Collective::ShuffleUp),
        ["shfl", "sync", "down"] => Op::Together(Collective::ShuffleDown),
        _ => return None,
    })
}

fn space(modifiers: &[&str]) -> Option<Space> {
    let mut space = Space::Generic;
    for modifier in modifiers {
        match *modifier {
            "global" | "const" => space = Space::Global,
            "local" | "param" => space = Space::Frame,
            "shared" => space = Space::Shared,
            "nc" | "volatile" | "v2" | "v4" => {}
            _ => return None,
        }
    }
    Some(space)
}

impl<'text> Reader<'text> {
    fn fresh_slot(&mut self) -> Slot {
        self.module.slot_count += 1;
        self.module.slot_count - 1
    }

    fn constant(&mut self, value: u64) -> Slot {
        let slot = self.module.constants.get(&value).copied().unwrap_or_else(|| self.fresh_slot());
        self.module.constants.insert(value, slot);
        slot
    }

    fn slot(&mut self, operand: &'text str) -> Slot {
        if let Some(&slot) = self.registers.get(operand) {
            return slot;
        }
        if let Some(value) = number(operand).or_else(|| Some(self.variables.get(operand)?.address)) {
            return self.constant(value);
        }
        let slot = self.fresh_slot();
        self.registers.insert(operand, slot);
        slot
    }

    fn address(&mut self, operand: &'text str) -> Option<(Slot, i32)> {
        let inside = operand.strip_prefix('[')?.strip_suffix(']')?;
        let (base, offset) = inside.split_once('+').unwrap_or((inside, "0"));
        Some((self.slot(base.trim()), number(offset)? as i32))
    }

    fn emit(&mut self, shape: Instruction, op: Op, target: Slot, given: &[Slot]) {
        let mut sources = [ZERO; 4];
        sources[..given.len()].copy_from_slice(given);
        self.module.code.push(Instruction { op, target, sources, ..shape });
    }

    pub fn decode(&mut self, statement: &'text str) -> Option<()> {
        let (guard, guard_wants, text) = match statement.strip_prefix('@') {
            Some(guarded) => {
                let (guard, text) = guarded.split_once(char::is_whitespace)?;
                (self.slot(guard.trim_start_matches('!')), !guard.starts_with('!'), text.trim_start())
            }
            None => (TRUE, true, statement),
        };
        let (mnemonic, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let operands = split_operands(operands);
        let types: Vec<Type> = mnemonic.split('.').filter_map(Type::parse).collect();
        let words: Vec<&str> =
            mnemonic.split('.').filter(|word| Type::parse(word).is_none() && *word != "uni").collect();
        let ty = types.first().copied().unwrap_or(WORD);
        let shape =
            Instruction { op: Op::Trap, ty, guard, guard_wants, target: SINK, sources: [ZERO; 4], immediate: 0 };
        match words.as_slice() {
            ["trap"] => self.emit(shape, Op::Trap, SINK, &[]),
            ["ret"] => self.emit(shape, Op::Return, SINK, &[]),
            ["bra"] => {
                self.jumps.push((self.module.code.len(), operands.first()?));
                self.emit(shape, Op::Jump, SINK, &[]);
            }
            _ if mnemonic == "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32" => {
                let slots: Vec<Slot> =
                    operands.iter().flat_map(|group| members(group)).map(|name| self.slot(name)).collect();
                let shape = Instruction { immediate: self.module.matrix_operands.len() as i32, ..shape };
                self.module.matrix_operands.push(slots.try_into().ok()?);
                self.emit(shape, Op::Together(Collective::MatrixProduct), SINK, &[]);
            }
            ["call"] => self.call(shape, &operands)?,
            ["ld" | "st", modifiers @ ..] => self.transfer(shape, words[0] == "st", space(modifiers)?, &operands)?,
            ["atom", modifiers @ .., kind] => {
                let update: Update = match *kind {
                    "add" => Update::Add,
                    "min" => Update::Min,
                    "max" => Update::Max,
                    "exch" => Update::Exchange,
                    "cas" => Update::CompareAndSwap,
                    _ => return None,
                };
                let ((base, immediate), target) = (self.address(operands[1])?, self.slot(operands[0]));
                let sources: Vec<Slot> =
                    [base].into_iter().chain(operands[2..].iter().map(|each| self.slot(each))).collect();
                self.emit(
                    Instruction { immediate, ..shape },
                    Op::Atomic { space: space(modifiers)?, update },
                    target,
                    &sources,
                );
            }
            _ if mnemonic == "ldmatrix.sync.aligned.m8n8.x4.shared.b16" => {
                let targets: Vec<Slot> = members(operands[0]).into_iter().map(|name| self.slot(name)).collect();
                let (row, 0) = self.address(operands[1])? else { return None };
                let shape = Instruction { immediate: self.module.tile_targets.len() as i32, ..shape };
                self.module.tile_targets.push(targets.try_into().ok()?);
                self.emit(shape, Op::Together(Collective::LoadTiles), SINK, &[row]);
            }
            ["cp", "async", "cg", "shared", "global"] if operands.get(2) == Some(&"16") => {
                let ((to, 0), (from, 0)) = (self.address(operands[0])?, self.address(operands[1])?) else {
                    return None;
                };
                self.emit(shape, Op::StartCopy, SINK, &[to, from]);
            }
            ["cp", "async", "commit_group"] => self.emit(shape, Op::CommitCopies, SINK, &[]),
            ["cp", "async", "wait_group"] => {
                let left: Slot = self.slot(operands[0]);
                self.emit(shape, Op::AwaitCopies, SINK, &[left]);
            }
            ["prefetch", "global", "L1" | "L2"] => {}
            ["bar", "warp", "sync"] | ["bar" | "barrier", "sync"] => {
                let kind = if words[1] == "warp" { Collective::SyncWarp } else { Collective::SyncBlock };
                let mask = self.slot(operands[0]);
                self.emit(shape, Op::Together(kind), SINK, &[mask]);
            }
            ["mov"] if text.contains('{') => self.pack(shape, &operands),
            ["neg"] | ["cvta", "shared"] | ["cvta", "to", "shared"] => {
                let (target, value, base) =
                    (self.slot(operands[0]), self.slot(operands[1]), self.constant(SHARED_BASE));
                match words.len() {
                    1 => self.emit(shape, Op::Sub, target, &[ZERO, value]),
                    2 => self.emit(shape, Op::Add, target, &[value, base]),
                    _ => self.emit(shape, Op::Sub, target, &[value, base]),
                }
            }
            _ => {
                let op = plain(&words, &types)?;
                // A shuffle's second result, whether its source was in range, is never read.
                let target = self.slot(operands.first()?.split('|').next()?);
                if operands.iter().any(|operand| operand.starts_with('!') || operand.contains('+')) {
                    return None;
                }
                let sources: Vec<Slot> = operands[1..].iter().map(|operand| self.slot(operand)).collect();
                self.emit(shape, op, target, &sources);
            }
        }
        Some(())
    }

    /// A vector access becomes one access a member; the first checks the whole vector's alignment.
    fn transfer(&mut self, shape: Instruction, stores: bool, space: Space, operands: &[&'text str]) -> Option<()> {
        let (base, offset) = self.address(operands.get(usize::from(!stores))?)?;
        let values = members(operands.get(usize::from(stores))?);
        let width = shape.ty.bits / 8;
        for (index, value) in values.iter().enumerate() {
            let align = if index == 0 { width * values.len() as u8 } else { width };
            let shape = Instruction { immediate: offset + index as i32 * i32::from(width), ..shape };
            let value = self.slot(value);
            if stores {
                self.emit(shape, Op::Store { space, align }, SINK, &[base, value]);
            } else {
                self.emit(shape, Op::Load { space, align }, value, &[base]);
            }
        }
        Some(())
    }

    /// `mov` between one register and a list of its pieces.
    fn pack(&mut self, shape: Instruction, operands: &[&'text str]) {
        let unpacks = operands[0].starts_with('{');
        let (whole, pieces) = (self.slot(operands[usize::from(unpacks)]), members(operands[usize::from(!unpacks)]));
        let bits = u64::from(shape.ty.bits) / pieces.len() as u64;
        for (index, piece) in (0..).zip(pieces) {
            let (piece, at, length) = (self.slot(piece), self.constant(index * bits), self.constant(bits));
            if unpacks {
                self.emit(shape, Op::Shr, piece, &[whole, at]);
            } else {
                self.emit(shape, Op::Insert, whole, &[piece, whole, at, length]);
            }
        }
    }

    fn call(&mut self, shape: Instruction, operands: &[&'text str]) -> Option<()> {
        let named = operands.iter().position(|operand| !operand.starts_with('('))?;
        let variables = |group: Option<&&str>| -> Option<Vec<_>> {
            members(group.unwrap_or(&"")).iter().map(|name| self.variables.get(name).copied()).collect()
        };
        let result = variables(operands[..named].first())?.pop();
        let signature = Signature { parameters: variables(operands.get(named + 1))?, result };
        let op = if operands[named] == "vprintf" { Op::Print } else { Op::Call };
        self.emit(Instruction { immediate: self.module.calls.len() as i32, ..shape }, op, SINK, &[]);
        self.module.calls.push(CallSite { callee: operands[named].to_owned(), signature });
        Some(())
    }
}
