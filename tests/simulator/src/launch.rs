//! Schedules a grid. Each thread runs until it must wait, which is the order least kind to a missing barrier.

use crate::instruction::{Collective, Op};
use crate::memory::{FRAME_BASE, POISON};
use crate::module::{FIRST_SPECIAL, Function, Module, STATIC_SHARED_BYTES};
use crate::thread::{Halt, State, Thread};
use crate::warp::{awaited, try_release};

pub fn launch(
    module: &Module,
    kernel: &Function,
    blocks: u32,
    block_size: u32,
    shared_bytes: usize,
    arguments: &[&[u8]],
) -> Result<(), Halt> {
    // Without a barrier between warps, one warp's registers at a time are enough.
    let has_barrier = module.code.iter().any(|instruction| instruction.op == Op::Together(Collective::SyncBlock));
    let together = if has_barrier { block_size } else { block_size.min(32) };
    let mut threads: Vec<Thread> = (0..together).map(|_| Thread::new(module)).collect();
    for thread in &mut threads {
        for (parameter, bytes) in kernel.signature.parameters.iter().zip(arguments) {
            thread.frame[(parameter.address - FRAME_BASE) as usize..][..parameter.size].copy_from_slice(bytes);
        }
    }
    for block in 0..blocks {
        let mut shared =
            vec![POISON; if shared_bytes > 0 { STATIC_SHARED_BYTES + shared_bytes } else { module.shared_size }];
        for first in (0..block_size).step_by(together as usize) {
            for (thread, index) in threads.iter_mut().zip(first..block_size) {
                thread.registers[FIRST_SPECIAL..][..4]
                    .copy_from_slice(&[index, block_size, block, blocks].map(u64::from));
                thread.start(kernel.start);
            }
            run_to_exit(module, &mut threads, &mut shared)?;
        }
    }
    threads.iter().for_each(|thread| thread.trace.publish());
    Ok(())
}

fn run_to_exit(module: &Module, threads: &mut [Thread], shared: &mut [u8]) -> Result<(), Halt> {
    loop {
        for warp in threads.chunks_mut(32) {
            run_warp(module, warp, shared)?;
        }
        if threads.iter().all(|thread| thread.state == State::Exited) {
            return Ok(());
        }
        for thread in threads.iter_mut().filter(|thread| thread.state != State::Exited) {
            match awaited(module, thread) {
                Some((Collective::SyncBlock, _)) => (thread.next, thread.state) = (thread.next + 1, State::Ready),
                stuck => return Err(format!("deadlock: a lane waits for ever at {stuck:x?}").into()),
            }
        }
    }
}

fn run_warp(module: &Module, warp: &mut [Thread], shared: &mut [u8]) -> Result<(), Halt> {
    // The lowest ready lane goes first, so a group runs to its end while its registers are in cache.
    let mut from = 0;
    while let Some(lane) = (from..warp.len()).find(|&lane| warp[lane].state == State::Ready) {
        warp[lane].run(module, shared)?;
        let others_follow = warp.get(lane + 1).is_some_and(|next| next.state == State::Ready)
            && awaited(module, &warp[lane]).is_some_and(|(_, mask)| mask >> lane & 3 == 3);
        from = if !others_follow && try_release(module, warp, lane, shared)? { 0 } else { lane };
    }
    Ok(())
}
