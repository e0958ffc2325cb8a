//! Reads a PTX module's declarations. Nothing recurses, so every function gets its own fixed
//! registers and its own fixed part of one frame.

use std::collections::HashMap;
use std::ops::Range;

use crate::instruction::{Instruction, Op, SINK, Slot, Type};
use crate::memory::{Allocation, FRAME_BASE};

pub const SPECIAL_REGISTERS: [&str; 5] = ["%tid.x", "%ntid.x", "%ctaid.x", "%nctaid.x", "%tid.y"];
/// The most shared memory that a kernel can declare. What a launch gives it starts here.
pub const STATIC_SHARED_BYTES: usize = 48 << 10;
pub const FIRST_SPECIAL: usize = SINK as usize + 1;

#[derive(Clone, Copy, Default)]
pub struct Variable {
    pub address: u64,
    pub size: usize,
}

#[derive(Clone, Default)]
pub struct Signature {
    pub parameters: Vec<Variable>,
    pub result: Option<Variable>,
}

#[derive(Default)]
pub struct Function {
    pub start: usize,
    pub signature: Signature,
    pub max_threads: Option<u32>,
    /// Of its own local variables.
    local_size: usize,
    /// Its part of the module's calls.
    calls: Range<usize>,
}

pub struct CallSite {
    pub callee: String,
    pub signature: Signature,
}

#[derive(Default)]
pub struct Module {
    pub code: Vec<Instruction>,
    pub functions: HashMap<String, Function>,
    pub matrix_operands: Vec<[Slot; 14]>,
    pub tile_targets: Vec<[Slot; 4]>,
    pub calls: Vec<CallSite>,
    pub constants: HashMap<u64, Slot>,
    pub slot_count: Slot,
    pub frame_size: usize,
    pub shared_size: usize,
    globals: Vec<Allocation>,
}

/// A module being read, and the names in scope.
#[derive(Default)]
pub struct Reader<'text> {
    pub module: Module,
    pub variables: HashMap<&'text str, Variable>,
    pub registers: HashMap<&'text str, Slot>,
    pub jumps: Vec<(usize, &'text str)>,
    labels: HashMap<&'text str, usize>,
    local_size: usize,
}

pub fn number(text: &str) -> Option<u64> {
    let text = text.trim().trim_end_matches('U');
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse::<i128>().ok().map(|value| value as u64),
    }
}

impl Module {
    pub fn parse(ptx: &str) -> Result<Module, String> {
        let is_code = |line: &&str| ![".version", ".target", ".address_size"].iter().any(|word| line.starts_with(word));
        let lines: Vec<&str> = ptx.lines().filter(is_code).filter_map(|line| line.split("//").next()).collect();
        let text = lines.join("\n");
        let mut reader = Reader::default();
        reader.module.constants = HashMap::from([(0, 0), (1, 1)]);
        reader.module.slot_count = (FIRST_SPECIAL + SPECIAL_REGISTERS.len()) as Slot;
        let mut rest = text.as_str();
        while let Some(end) = rest.find([';', '{']) {
            let is_function = rest[..end].contains(".func") || rest[..end].contains(".entry");
            if is_function && rest[end..].starts_with('{') {
                rest = reader.function(&rest[..end], &rest[end + 1..])?;
                continue;
            }
            let (declaration, after) = rest.split_once(';').ok_or("an unfinished declaration")?;
            if !is_function {
                reader.declare(declaration)?;
            }
            rest = after;
        }
        Ok(reader.module)
    }

    /// The bytes of local variables on the deepest path of calls from a function, as a GPU's stack would hold them.
    pub fn stack_size(&self, name: &str) -> usize {
        fn deepest<'a>(module: &'a Module, name: &'a str, known: &mut HashMap<&'a str, usize>) -> usize {
            // A function of the driver's, such as `vprintf`, has no body here.
            let Some(function) = module.functions.get(name) else { return 0 };
            if !known.contains_key(name) {
                let callees = module.calls[function.calls.clone()].iter();
                let below: usize = callees.map(|call| deepest(module, &call.callee, known)).max().unwrap_or(0);
                known.insert(name, function.local_size + below);
            }
            known[name]
        }
        deepest(self, name, &mut HashMap::new())
    }
}

impl<'text> Reader<'text> {
    /// Reads one function and returns the text after it.
    fn function(&mut self, header: &'text str, body: &'text str) -> Result<&'text str, String> {
        let bad_header = || format!("unknown function header `{header}`");
        let (_, rest) = header.split_once(".func").or(header.split_once(".entry")).ok_or_else(bad_header)?;
        let (result, rest) = match rest.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((result, rest)) => (Some(self.declare(result)?), rest),
            None => (None, rest),
        };
        let (name, rest) = rest.split_once('(').ok_or_else(bad_header)?;
        let (list, attributes) = rest.split_once(')').ok_or_else(bad_header)?;
        let declarations = list.split(',').filter(|text| !text.trim().is_empty());
        let parameters = declarations.map(|text| self.declare(text)).collect::<Result<_, _>>()?;
        let limit = attributes.split_once(".maxntid").and_then(|(_, sizes)| number(sizes.split([',', '.']).next()?));
        let (start, first_call): (usize, usize) = (self.module.code.len(), self.module.calls.len());
        self.registers = SPECIAL_REGISTERS.into_iter().zip(FIRST_SPECIAL as Slot..).collect();
        let after = self.body(body)?;
        let function = Function {
            start,
            signature: Signature { parameters, result },
            max_threads: limit.map(|threads| threads as u32),
            local_size: std::mem::take(&mut self.local_size),
            calls: first_call..self.module.calls.len(),
        };
        self.module.functions.insert(name.trim().to_owned(), function);
        for (at, label) in std::mem::take(&mut self.jumps) {
            debug_assert_eq!(self.module.code[at].op, Op::Jump);
            self.module.code[at].immediate = *self.labels.get(label).ok_or(format!("no label `{label}`"))? as i32;
        }
        Ok(after)
    }

    fn body(&mut self, mut rest: &'text str) -> Result<&'text str, String> {
        let mut depth = 1;
        while depth > 0 {
            rest = rest.trim_start();
            let end =
                if rest.starts_with(['{', '}']) { 0 } else { rest.find([';', ':']).ok_or("an unfinished body")? };
            let statement = &rest[..end];
            match rest.as_bytes()[end] {
                b'{' => depth += 1,
                b'}' => depth -= 1,
                b':' => drop(self.labels.insert(statement, self.module.code.len())),
                _ if statement.starts_with(".reg") || statement.starts_with(".pragma") => {}
                _ if statement.starts_with('.') => drop(self.declare(statement)?),
                _ => self.decode(statement).ok_or_else(|| format!("unknown instruction `{statement}`"))?,
            }
            rest = &rest[end + 1..];
        }
        Ok(rest)
    }

    fn declare(&mut self, text: &'text str) -> Result<Variable, String> {
        let unknown = || format!("unknown declaration `{text}`");
        let (head, values) = text.split_once('=').unwrap_or((text, ""));
        let words: Vec<&str> = head.split_whitespace().collect();
        let ty = words.iter().find_map(|word| Type::parse(word.strip_prefix('.')?)).ok_or_else(unknown)?;
        let (name, count) = words[words.len() - 1].split_once('[').unwrap_or((words[words.len() - 1], "1]"));
        let width = usize::from(ty.bits / 8);
        let is_sized_by_launch: bool = words.contains(&".extern") && count == "]";
        let count: Option<u64> = if is_sized_by_launch { Some(0) } else { number(count.trim_end_matches(']')) };
        let size = width * count.ok_or_else(unknown)? as usize;
        let reserve = |used: &mut usize| {
            *used = used.next_multiple_of(16) + size;
            (*used - size) as u64
        };
        if words.contains(&".local") {
            self.local_size += size;
        }
        let address = if is_sized_by_launch {
            STATIC_SHARED_BYTES as u64
        } else if words.contains(&".shared") {
            reserve(&mut self.module.shared_size)
        } else if words.contains(&".param") || words.contains(&".local") {
            FRAME_BASE + reserve(&mut self.module.frame_size)
        } else {
            let mut bytes = Vec::new();
            for value in values.split([',', '{', '}']).filter(|value| !value.trim().is_empty()) {
                bytes.extend(&number(value).ok_or_else(unknown)?.to_le_bytes()[..width]);
            }
            bytes.resize(size, 0);
            let global = Allocation::holding(&bytes);
            let address = global.address();
            self.module.globals.push(global);
            address
        };
        let variable = Variable { address, size };
        self.variables.insert(name, variable);
        Ok(variable)
    }
}
