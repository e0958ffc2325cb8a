//! The instructions that lanes of a warp carry out together.

use crate::instruction::{Collective, Instruction, Op, Slot};
use crate::module::Module;
use crate::thread::{State, Thread};

fn operands(thread: &Thread, instruction: &Instruction) -> [u32; 4] {
    instruction.sources.map(|slot| thread.registers[slot as usize] as u32)
}

/// What a thread waits at, and for which lanes.
pub fn awaited(module: &Module, thread: &Thread) -> Option<(Collective, u32)> {
    let instruction = module.code.get(thread.next).filter(|_| thread.state == State::Waiting)?;
    let Op::Together(kind) = instruction.op else { return None };
    let operands = operands(thread, instruction);
    let mask = match kind {
        Collective::ShuffleIndex | Collective::ShuffleUp | Collective::ShuffleDown => operands[3],
        Collective::Ballot | Collective::Sum | Collective::Maximum => operands[1],
        Collective::SyncWarp => operands[0],
        Collective::SyncBlock | Collective::MatrixProduct | Collective::LoadTiles => u32::MAX,
    };
    Some((kind, mask))
}

fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    let without_lowest = |rest: &u32| Some(rest & (rest - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(mask), without_lowest).map(|rest| rest.trailing_zeros() as usize)
}

fn shuffle_source(kind: Collective, lane: usize, [_, distance, packed, _]: [u32; 4]) -> usize {
    let (lane, distance) = (lane as i32, distance as i32 & 31);
    let segment = packed as i32 >> 8 & 31;
    let bound = lane & segment | packed as i32 & 31 & !segment;
    let source = match kind {
        Collective::ShuffleUp => Some(lane - distance).filter(|&source| source >= bound),
        Collective::ShuffleDown => Some(lane + distance).filter(|&source| source <= bound),
        _ => Some(lane & segment | distance & !segment).filter(|&source| source <= bound),
    };
    source.unwrap_or(lane) as usize
}

/// `mma.m16n8k32` on bytes. The slots are D, A, B and C. Lane 4g + t holds bytes 4t to 4t + 3 of each half
/// of rows g and g + 8 of A and of column g of B, and columns 2t and 2t + 1 of those rows of C and D.
fn multiply_matrices(warp: &mut [Thread], slots: &[Slot; 14]) {
    let (mut rows, mut columns) = ([[0u8; 32]; 16], [[0u8; 32]; 8]);
    for (lane, thread) in warp.iter().enumerate() {
        let bytes = |operand: usize| (thread.registers[slots[operand] as usize] as u32).to_le_bytes();
        for half in 0..2 {
            let (g, at) = (lane / 4, 16 * half + 4 * (lane % 4));
            rows[g][at..][..4].copy_from_slice(&bytes(4 + 2 * half));
            rows[g + 8][at..][..4].copy_from_slice(&bytes(5 + 2 * half));
            columns[g][at..][..4].copy_from_slice(&bytes(8 + half));
        }
    }
    for (lane, thread) in warp.iter_mut().enumerate() {
        let sums: [u32; 4] = std::array::from_fn(|part| {
            let terms = rows[lane / 4 + 8 * (part / 2)].iter().zip(&columns[2 * (lane % 4) + part % 2]);
            let product: u32 = terms.map(|(&a, &b)| u32::from(a) * u32::from(b)).sum();
            product.wrapping_add(thread.registers[slots[10 + part] as usize] as u32)
        });
        for (&slot, sum) in slots.iter().zip(sums) {
            thread.registers[slot as usize] = sum.into();
        }
    }
}

/// `ldmatrix.x4`. Lane 8i + r names row r of tile i, and lane 4r + t gets word t of that row in its target i.
fn load_tiles(warp: &mut [Thread], rows: [u32; 32], targets: &[Slot; 4], shared: &[u8]) -> Result<(), String> {
    for (index, address) in rows.into_iter().enumerate() {
        let row: Option<&[u8]> = shared.get(address as usize..address as usize + 16).filter(|_| address % 16 == 0);
        let row: &[u8] = row.ok_or_else(|| format!("a tile's row at {address:#x} is misaligned or out of range"))?;
        for (thread, word) in warp[4 * (index % 8)..].iter_mut().zip(row.as_chunks().0) {
            thread.registers[targets[index / 8] as usize] = u32::from_le_bytes(*word).into();
        }
    }
    Ok(())
}

/// Carries out the instruction that `lane` waits at, if its whole group is there. Returns whether it did.
pub fn try_release(module: &Module, warp: &mut [Thread], lane: usize, shared: &[u8]) -> Result<bool, String> {
    let Some((kind, mask)) = awaited(module, &warp[lane]).filter(|(kind, _)| *kind != Collective::SyncBlock) else {
        return Ok(false);
    };
    if mask >> lane & 1 == 0 {
        return Err(format!("lane {lane} is outside its own mask {mask:#x}"));
    }
    let at = warp[lane].next;
    let has_arrived = |other: &Thread| other.next == at && awaited(module, other) == Some((kind, mask));
    if !lanes_of(mask).all(|other| warp.get(other).is_some_and(has_arrived)) {
        return Ok(false);
    }
    let instruction = &module.code[at];
    let offered = |lane: usize| warp[lane].registers[instruction.sources[0] as usize] as u32;
    let mut results = [0; 32];
    match kind {
        Collective::Ballot => results.fill(lanes_of(mask).fold(0, |votes, lane| votes | (offered(lane) & 1) << lane)),
        Collective::Sum => results.fill(lanes_of(mask).map(offered).fold(0, u32::wrapping_add)),
        Collective::MatrixProduct => multiply_matrices(warp, &module.matrix_operands[instruction.immediate as usize]),
        Collective::Maximum => results.fill(lanes_of(mask).map(offered).fold(0, u32::max)),
        Collective::LoadTiles => {
            let rows: [u32; 32] = std::array::from_fn(offered);
            load_tiles(warp, rows, &module.tile_targets[instruction.immediate as usize], shared)?;
        }
        Collective::SyncWarp | Collective::SyncBlock => {}
        _ => {
            for lane in lanes_of(mask) {
                let source = shuffle_source(kind, lane, operands(&warp[lane], instruction));
                if mask >> source & 1 == 0 {
                    return Err(format!("lane {lane} shuffles from lane {source}, outside the mask {mask:#x}"));
                }
                results[lane] = offered(source);
            }
        }
    }
    for lane in lanes_of(mask) {
        warp[lane].registers[instruction.target as usize] = results[lane].into();
        (warp[lane].next, warp[lane].state) = (at + 1, State::Ready);
    }
    Ok(true)
}
