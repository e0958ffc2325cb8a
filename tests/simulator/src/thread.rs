//! One thread, run until it must wait for others.

use std::cmp::Ordering;
use std::ffi::CStr;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::copies::Copies;
use crate::evidence::Trace;
use crate::instruction::{Instruction, Op, Space, Term, Type, Update};
use crate::memory::{self, FRAME_BASE, POISON, SHARED_BASE};
use crate::module::{CallSite, Module, Variable};

/// Taken branches and calls in one thread. A full 4096-bit power takes under a thousandth of this.
const BRANCH_LIMIT: u64 = 1 << 27;

#[derive(Debug)]
pub enum Halt {
    Trap,
    Broken(String),
}

impl From<String> for Halt {
    fn from(reason: String) -> Halt {
        Halt::Broken(reason)
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum State {
    Ready,
    /// At the collective instruction that `next` points to.
    Waiting,
    Exited,
}

#[derive(Clone, Copy, PartialEq)]
enum Flag {
    Unset,
    Carry(bool),
    Borrow(bool),
}

pub struct Thread {
    pub registers: Vec<u64>,
    pub frame: Vec<u8>,
    pub next: usize,
    pub state: State,
    flag: Flag,
    /// Where each call returns to.
    returns: Vec<usize>,
    branches: u64,
    copies: Copies,
    last_allocation: Range<u64>,
    pub trace: Trace,
}

impl Thread {
    pub fn new(module: &Module) -> Thread {
        let mut registers = vec![0; module.slot_count as usize];
        for (&value, &slot) in &module.constants {
            registers[slot as usize] = value;
        }
        let frame = vec![POISON; module.frame_size];
        let (flag, returns, state) = (Flag::Unset, Vec::new(), State::Exited);
        Thread {
            registers,
            frame,
            next: 0,
            state,
            flag,
            returns,
            branches: 0,
            copies: Copies::default(),
            last_allocation: 0..0,
            trace: Trace::default(),
        }
    }

    pub fn start(&mut self, at: usize) {
        (self.next, self.state, self.flag, self.branches) = (at, State::Ready, Flag::Unset, 0);
    }

    pub fn run(&mut self, module: &Module, shared: &mut [u8]) -> Result<(), Halt> {
        loop {
            let instruction = &module.code[self.next];
            self.next += 1;
            if (self.registers[instruction.guard as usize] & 1 == 1) != instruction.guard_wants {
                self.trace.note(self.next as u64);
                continue;
            }
            let sources = instruction.sources.map(|slot| self.registers[slot as usize]);
            self.registers[instruction.target as usize] = match instruction.op {
                Op::Chain { term, carry_in, carry_out } => {
                    self.chain(term, (carry_in, carry_out), instruction.ty.bits, sources)?
                }
                Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } => self.access(instruction, sources, shared)?,
                Op::StartCopy | Op::CommitCopies | Op::AwaitCopies => {
                    self.copies.step(instruction.op, sources, shared)?;
                    continue;
                }
                Op::Jump | Op::Call | Op::Return => {
                    self.branch(module, instruction)?;
                    if self.state == State::Exited {
                        return Ok(());
                    }
                    continue;
                }
                Op::Print => self.print(&module.calls[instruction.immediate as usize]),
                Op::Trap => return Err(Halt::Trap),
                Op::Together(_) => {
                    (self.next, self.state) = (self.next - 1, State::Waiting);
                    return Ok(());
                }
                op => compute(op, instruction.ty, sources),
            };
        }
    }

    #[inline(always)]
    fn chain(
        &mut self,
        term: Term,
        (carry_in, carry_out): (bool, bool),
        bits: u8,
        sources: [u64; 4],
    ) -> Result<u64, Halt> {
        let [a, b, c, _] = sources.map(|value| u128::from(Type { bits, signed: false }.extend(value)));
        let incoming = u128::from(match (carry_in, self.flag, term == Term::Sub) {
            (false, ..) => false,
            (true, Flag::Carry(set), false) | (true, Flag::Borrow(set), true) => set,
            // The compiler's division of 128 bits turns a borrow into a word, which hardware gives the opposite sense.
            (true, Flag::Borrow(set), false) if term == Term::Add && !carry_out && (a, b) == (0, 0) => !set,
            _ => return Err(Halt::Broken("a carry is read that no instruction of this chain set".to_owned())),
        });
        let total = match term {
            Term::Add => a + b + incoming,
            Term::Sub => a.wrapping_sub(b + incoming),
            Term::ProductLow => a * b % (1 << bits) + c + incoming,
            Term::ProductHigh => ((a * b) >> bits) + c + incoming,
        };
        // Hardware would keep the old flag, but only a dropped `.cc` could rely on that.
        self.flag = match (carry_out, term) {
            (false, _) => Flag::Unset,
            (true, Term::Sub) => Flag::Borrow(total >> bits != 0),
            (true, _) => Flag::Carry(total >> bits != 0),
        };
        Ok(total as u64)
    }

    fn branch(&mut self, module: &Module, instruction: &Instruction) -> Result<(), Halt> {
        self.branches += 1;
        self.trace.note(!(self.next as u64));
        if self.branches > BRANCH_LIMIT {
            return Err(Halt::Broken("a thread passed the step limit".to_owned()));
        }
        let callee_of = |call: &Instruction| {
            let site = &module.calls[call.immediate as usize];
            let callee = module.functions.get(&site.callee).ok_or_else(|| format!("no function `{}`", site.callee));
            callee.map(|callee| (site, callee))
        };
        if instruction.op == Op::Jump {
            self.next = instruction.immediate as usize;
            return Ok(());
        }
        self.flag = Flag::Unset;
        if instruction.op == Op::Call {
            let (site, callee) = callee_of(instruction)?;
            for (from, to) in site.signature.parameters.iter().zip(&callee.signature.parameters) {
                self.copy(*from, *to);
            }
            self.returns.push(std::mem::replace(&mut self.next, callee.start));
        } else if let Some(back) = self.returns.pop() {
            let (site, callee) = callee_of(&module.code[back - 1])?;
            if let (Some(from), Some(to)) = (callee.signature.result, site.signature.result) {
                self.copy(from, to);
            }
            self.next = back;
        } else {
            self.state = State::Exited;
            if self.copies.are_pending() {
                return Err(Halt::Broken("a thread ended before its copies".to_owned()));
            }
        }
        Ok(())
    }

    fn copy(&mut self, from: Variable, to: Variable) {
        let start = (from.address - FRAME_BASE) as usize;
        self.frame.copy_within(start..start + from.size, (to.address - FRAME_BASE) as usize);
    }

    fn access(&mut self, instruction: &Instruction, sources: [u64; 4], shared: &mut [u8]) -> Result<u64, Halt> {
        let size = usize::from(instruction.ty.bits / 8);
        let (space, align) = match instruction.op {
            Op::Load { space, align } | Op::Store { space, align } => (space, align),
            Op::Atomic { space, .. } => (space, size as u8),
            _ => unreachable!("no other instruction has an address"),
        };
        let mut address = sources[0].wrapping_add_signed(instruction.immediate.into());
        if space == Space::Shared {
            address = SHARED_BASE + u64::from(address as u32);
        }
        let refusal = |reason: &str| format!("{:?} of {size} bytes at {address:#x} is {reason}", instruction.op);
        if !address.is_multiple_of(align.into()) {
            return Err(refusal("misaligned").into());
        }
        let window = |bytes: &mut [u8], base: u64| {
            Some(bytes.get_mut((address - base) as usize..)?.get_mut(..size)?.as_mut_ptr())
        };
        let pointer = match space {
            Space::Generic | Space::Frame if address >= FRAME_BASE => window(&mut self.frame, FRAME_BASE),
            Space::Generic | Space::Shared if address >= SHARED_BASE => window(shared, SHARED_BASE),
            Space::Generic | Space::Global => self.global(address, size),
            _ => None,
        };
        let pointer = pointer.ok_or_else(|| refusal("out of range"))?;
        // An allocation may lie elsewhere in the next run.
        let base: u64 = if self.last_allocation.contains(&address) { self.last_allocation.start } else { 0 };
        self.trace.note(address - base);
        let mut bytes = sources[1].to_le_bytes();
        // SAFETY: `pointer` was just checked to have `size` live, aligned bytes; `bytes` has at least as many.
        unsafe {
            match instruction.op {
                Op::Load { .. } => pointer.copy_to(bytes.as_mut_ptr(), size),
                Op::Store { .. } => pointer.copy_from(bytes.as_ptr(), size),
                Op::Atomic { update, .. } => {
                    let next = |old: u64| Some(updated(update, instruction.ty, old, sources));
                    let old = match size {
                        4 => AtomicU32::from_ptr(pointer.cast())
                            .fetch_update(Relaxed, Relaxed, |old| next(old.into()).map(|new| new as u32))
                            .map_or(0, u64::from),
                        _ => AtomicU64::from_ptr(pointer.cast()).fetch_update(Relaxed, Relaxed, next).unwrap_or(0),
                    };
                    bytes = old.to_le_bytes();
                }
                _ => {}
            }
        }
        Ok(instruction.ty.extend(u64::from_le_bytes(bytes)))
    }

    fn global(&mut self, address: u64, size: usize) -> Option<*mut u8> {
        if !self.last_allocation.contains(&address) || address + size as u64 > self.last_allocation.end {
            self.last_allocation = memory::containing(address, size)?;
        }
        Some(address as *mut u8)
    }

    /// `printf`, for `%s` and `%u`.
    fn print(&mut self, site: &CallSite) -> u64 {
        let read = |address: u64, size: usize| {
            let bytes = &self.frame[(address - FRAME_BASE) as usize..][..size];
            bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
        };
        // SAFETY: the compiler passes only string constants, which the module keeps alive.
        let text = |address: u64| unsafe { CStr::from_ptr(address as *const _) }.to_string_lossy();
        let format = text(read(site.signature.parameters[0].address, 8));
        let mut argument = read(site.signature.parameters[1].address, 8);
        let mut pieces = format.split('%');
        let mut line = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let size = if piece.starts_with('s') { 8 } else { 4 };
            argument = argument.next_multiple_of(size) + size;
            let value = read(argument - size, size as usize);
            line += &if size == 8 { text(value).into_owned() } else { value.to_string() };
            line += &piece[1..];
        }
        print!("{line}");
        0
    }
}

fn updated(update: Update, ty: Type, old: u64, [_, operand, replacement, _]: [u64; 4]) -> u64 {
    match update {
        Update::Add => old.wrapping_add(operand),
        Update::Min => compute(Op::Min, ty, [old, operand, 0, 0]),
        Update::Max => compute(Op::Max, ty, [old, operand, 0, 0]),
        Update::Exchange => operand,
        Update::CompareAndSwap if ty.extend(old) == ty.extend(operand) => replacement,
        Update::CompareAndSwap => old,
    }
}

/// The instructions that only read and write registers.
#[inline(always)]
fn compute(op: Op, ty: Type, [a, b, c, d]: [u64; 4]) -> u64 {
    let bits = u32::from(ty.bits);
    let unsigned = Type { signed: false, ..ty };
    let funnel = |clamps: bool| if clamps { (c as u32).min(32) } else { c as u32 % 32 };
    let joined = || b << 32 | u64::from(a as u32);
    let ones = |count: u64| 1u64.checked_shl(count as u32 & 0xff).unwrap_or(0).wrapping_sub(1);
    match op {
        Op::Move => a,
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::MadLow => a.wrapping_mul(b).wrapping_add(c),
        Op::MadHigh => ((ty.number(a).wrapping_mul(ty.number(b)) >> bits) as u64).wrapping_add(c),
        Op::MadWide => ty.extend(a).wrapping_mul(ty.extend(b)).wrapping_add(c),
        Op::Div => ty.number(a).checked_div(ty.number(b)).unwrap_or(-1) as u64,
        Op::Rem => ty.number(a).checked_rem(ty.number(b)).unwrap_or(-1) as u64,
        Op::Reciprocal => f32::from_bits(a as u32).recip().to_bits().into(),
        Op::Abs => ty.number(a).unsigned_abs() as u64,
        Op::Min => ty.number(a).min(ty.number(b)) as u64,
        Op::Max => ty.number(a).max(ty.number(b)) as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shl => a.checked_shl(b as u32).unwrap_or(0),
        Op::Shr => (ty.number(a) >> (b as u32).min(bits)) as u64,
        Op::FunnelLeft { clamps } => joined() << funnel(clamps) >> 32,
        Op::FunnelRight { clamps } => joined() >> funnel(clamps),
        Op::LeadingZeros => u64::from(unsigned.extend(a).leading_zeros() + bits - 64),
        Op::FindTopBit { as_shift } => unsigned
            .extend(a)
            .checked_ilog2()
            .map_or(u64::MAX, |top| u64::from(if as_shift { bits - 1 - top } else { top })),
        Op::CountOnes => u64::from(unsigned.extend(a).count_ones()),
        Op::Reverse => a.reverse_bits() >> (64 - bits),
        Op::Extract => match (c & 0xff).min(64) as u8 {
            0 => 0,
            length => Type { bits: length, ..ty }.extend((ty.number(a) >> (b & 0xff).min(64)) as u64),
        },
        Op::Insert => {
            let moved = |value: u64| value.checked_shl(c as u32 & 0xff).unwrap_or(0);
            b & !moved(ones(d)) | moved(a & ones(d))
        }
        Op::Permute => (0..4).fold(0, |word, place| {
            let selector = c >> (4 * place);
            let byte = (joined() >> (8 * (selector & 7))) as u8;
            word | u64::from(if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }) << (8 * place)
        }),
        Op::Dot { bits, first_byte, signed_bytes } => (0..32 / bits).fold(c, |sum, index| {
            let part = Type { bits, ..ty }.extend(a >> (bits * index));
            let byte = Type { bits: 8, signed: signed_bytes }.extend(b >> (8 * (first_byte + index)));
            sum.wrapping_add(part.wrapping_mul(byte))
        }),
        Op::Select => [b, a][c as usize & 1],
        Op::Compare { less, equal, greater } => u64::from(match ty.number(a).cmp(&ty.number(b)) {
            Ordering::Less => less,
            Ordering::Equal => equal,
            Ordering::Greater => greater,
        }),
        Op::Convert(from) => ty.extend(from.extend(a)),
        _ => unreachable!("{op:?} is not a register instruction"),
    }
}
