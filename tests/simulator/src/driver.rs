//! The part of the CUDA driver API that cudarc and limbfuse call. All work is done before a call returns.
//!
//! Every function is as unsafe as the driver's own: pointers must be valid as the CUDA manual says.
#![allow(non_snake_case)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use crate::machine;
use crate::memory::{self, Allocation};
use crate::module::{Module, STATIC_SHARED_BYTES};
use crate::streams::order;
use crate::thread::Halt;

type Status = i32;
type Handle = usize;

const INVALID_VALUE: Status = 1;
const OUT_OF_MEMORY: Status = 2;
const STUB_LIBRARY: Status = 34;
const INVALID_DEVICE: Status = 101;
const INVALID_CONTEXT: Status = 201;
const INVALID_PTX: Status = 218;
const UNSUPPORTED_PTX_VERSION: Status = 222;
const NOT_FOUND: Status = 500;
const LAUNCH_TIMEOUT: Status = 702;
const LAUNCH_FAILED: Status = 719;
const UNKNOWN: Status = 999;

/// Compute capabilities by ordinal. No compiler knows a minor version 9, so the runtime sends PTX
/// for sm_90 or sm_75. The last device is too old to support.
const DEVICES: [(i32, i32); 4] = [(9, 9), (9, 9), (7, 9), (6, 1)];
const MEMORY_SIZE: usize = 1 << 30;
const MULTIPROCESSORS: usize = 2;
/// Few, so that the largest stack frame fits half of the memory.
const THREADS_A_MULTIPROCESSOR: usize = 512;
/// What the smallest cards from sm_80 allow a block.
const MOST_SHARED_BYTES: usize = 99 << 10;
const MOST_STACK_BYTES: usize = 512 << 10;

pub static ALLOCATIONS: Mutex<BTreeMap<u64, Allocation>> = Mutex::new(BTreeMap::new());
/// After a trap, every call fails.
static STICKY_ERROR: AtomicI32 = AtomicI32::new(0);
static NEXT_HANDLE: AtomicUsize = AtomicUsize::new(100);

thread_local! {
    static CONTEXT: Cell<Handle> = const { Cell::new(0) };
}

struct Kernel {
    module: *const Module,
    name: String,
    stack_size: usize,
    /// The most that a launch may give it.
    shared_bytes: usize,
}

fn used_memory() -> usize {
    ALLOCATIONS.lock().unwrap().values().map(Allocation::size).sum()
}

fn allocate(size: usize) -> Result<u64, Status> {
    if size == 0 {
        return Err(INVALID_VALUE);
    }
    if size > MEMORY_SIZE.saturating_sub(used_memory()) {
        return Err(OUT_OF_MEMORY);
    }
    let allocation = Allocation::poisoned(size);
    let address = allocation.address();
    ALLOCATIONS.lock().unwrap().insert(address, allocation);
    Ok(address)
}

fn free(address: u64) -> Result<(), Status> {
    order().forget(address);
    ALLOCATIONS.lock().unwrap().remove(&address).map(crate::evidence::note_freeing).ok_or(INVALID_VALUE)
}

fn checked(address: u64, size: usize) -> Result<*mut u8, Status> {
    memory::containing(address, size).map(|_| address as *mut u8).ok_or(INVALID_VALUE)
}

fn written(stream: Handle, address: u64, size: usize) -> Result<*mut u8, Status> {
    order().write(stream, address);
    checked(address, size)
}

fn complain(reason: &str, status: Status) -> Status {
    eprintln!("simulator: {reason}");
    status
}

/// Defines exported functions whose bodies may use `?` on a `Status`, after `$precondition` holds.
macro_rules! export {
    ($precondition:expr; $(fn $name:ident($($parameter:ident: $ty:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unsafe_op_in_unsafe_fn)]
        unsafe extern "C" fn $name($($parameter: $ty),*) -> Status {
            let call = || -> Result<(), Status> {
                $precondition?;
                $body;
                Ok(())
            };
            call().err().unwrap_or(0)
        }
    )*};
}

fn live_context() -> Result<(), Status> {
    match STICKY_ERROR.load(Relaxed) {
        0 if CONTEXT.get() == 0 => Err(INVALID_CONTEXT),
        0 => Ok(()),
        error => Err(error),
    }
}

export! {
    if machine::is_stub() { Err(STUB_LIBRARY) } else { Ok(()) };
    fn cuInit(_flags: u32) {}
    fn cuDriverGetVersion(version: *mut i32) { *version = machine::driver_version() }
    fn cuGetErrorName(_status: Status, text: *mut *const c_char) { *text = c"SIMULATED_ERROR".as_ptr() }
    fn cuGetErrorString(_status: Status, text: *mut *const c_char) { *text = c"simulated error".as_ptr() }
    fn cuDeviceGetCount(count: *mut i32) { *count = DEVICES.len() as i32 }
    fn cuDeviceGet(device: *mut i32, ordinal: i32) {
        DEVICES.get(ordinal as usize).ok_or(INVALID_DEVICE)?;
        *device = ordinal;
    }
    fn cuDeviceGetName(name: *mut c_char, _room: i32, _device: i32) {
        let text = c"PTX simulator";
        name.copy_from(text.as_ptr(), text.count_bytes() + 1);
    }
    fn cuDeviceGetAttribute(value: *mut i32, attribute: u32, device: usize) {
        let (major, minor) = DEVICES[device as u32 as usize];
        *value = match attribute {
            16 => MULTIPROCESSORS as i32,
            17 => machine::watchdog().is_some().into(),
            39 => THREADS_A_MULTIPROCESSOR as i32,
            75 => major,
            76 => minor,
            81 => (MOST_SHARED_BYTES + (1 << 10)) as i32,
            115 => 1, // memory pools
            _ => return Err(INVALID_VALUE),
        };
    }
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: i32) { *context = device as Handle + 1 }
    fn cuDevicePrimaryCtxRelease_v2(_device: i32) {}
    fn cuCtxDestroy_v2(_context: Handle) {}
    fn cuCtxGetCurrent(context: *mut Handle) { *context = CONTEXT.get() }
    fn cuCtxSetCurrent(context: Handle) { CONTEXT.set(context) }
}

export! {
    live_context();
    fn cuCtxSynchronize() { order().synchronise_all() }
    fn cuStreamCreate(stream: *mut Handle, _flags: u32) { *stream = NEXT_HANDLE.fetch_add(1, Relaxed) }
    fn cuStreamDestroy_v2(stream: Handle) { order().destroy(stream) }
    fn cuStreamSynchronize(stream: Handle) { order().synchronise(stream) }
    fn cuStreamWaitEvent(stream: Handle, event: Handle, _flags: u32) { order().follow(stream, event) }
    fn cuEventCreate(event: *mut Handle, _flags: u32) { *event = NEXT_HANDLE.fetch_add(1, Relaxed) }
    fn cuEventRecord(event: Handle, stream: Handle) { order().follow(event, stream) }
    fn cuEventSynchronize(event: Handle) { order().synchronise(event) }
    fn cuEventDestroy_v2(event: Handle) { order().destroy(event) }

    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) { (*free, *total) = (MEMORY_SIZE - used_memory(), MEMORY_SIZE) }
    fn cuMemAlloc_v2(address: *mut u64, size: usize) { *address = allocate(size)? }
    fn cuMemAllocAsync(address: *mut u64, size: usize, _stream: Handle) { *address = allocate(size)? }
    fn cuMemHostAlloc(address: *mut u64, size: usize, _flags: u32) { *address = allocate(size)? }
    fn cuMemFree_v2(address: u64) { free(address)? }
    fn cuMemFreeAsync(address: u64, _stream: Handle) { free(address)? }
    fn cuMemFreeHost(address: u64) { free(address)? }
    fn cuMemsetD8Async(to: u64, byte: u8, size: usize, stream: Handle) { written(stream, to, size)?.write_bytes(byte, size) }
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, size: usize, stream: Handle) { written(stream, to, size)?.copy_from(from, size) }
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, size: usize, stream: Handle) { written(stream, to, size)?.copy_from(checked(from, size)?, size) }
    fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: u64, size: usize, stream: Handle) {
        if !order().has_written_before(stream, from) {
            return Err(complain("a copy races with a write on another stream", UNKNOWN));
        }
        to.copy_from(checked(from, size)?, size);
    }

    fn cuModuleLoadData(module: *mut *mut Module, image: *const c_char) {
        let ptx = CStr::from_ptr(image).to_string_lossy();
        if !machine::knows(&ptx) {
            return Err(UNSUPPORTED_PTX_VERSION);
        }
        let parsed = Module::parse(&ptx);
        *module = Box::into_raw(Box::new(parsed.map_err(|reason| complain(&reason, INVALID_PTX))?));
    }
    fn cuModuleUnload(module: *mut Module) { drop(Box::from_raw(module)) }
    fn cuModuleGetFunction(kernel: *mut *mut Kernel, module: *const Module, name: *const c_char) {
        let name = CStr::from_ptr(name).to_string_lossy().into_owned();
        (*module).functions.get(&name).ok_or(NOT_FOUND)?;
        *kernel = Box::into_raw(Box::new(Kernel { module, stack_size: (*module).stack_size(&name), name, shared_bytes: STATIC_SHARED_BYTES }));
    }
    fn cuFuncGetAttribute(value: *mut i32, attribute: u32, kernel: *const Kernel) {
        *value = match attribute {
            3 => (*kernel).stack_size as i32, // local memory
            _ => 0,
        };
    }
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut i32, _kernel: *const Kernel, block_size: i32, _shared_bytes: usize) {
        *blocks = THREADS_A_MULTIPROCESSOR as i32 / block_size;
    }
    fn cuFuncSetAttribute(kernel: *mut Kernel, attribute: u32, value: i32) {
        (*kernel).shared_bytes = match (attribute, value as usize) {
            (8, bytes @ ..=MOST_SHARED_BYTES) => bytes,
            _ => return Err(INVALID_VALUE),
        };
    }
    fn cuLaunchKernel(
        kernel: *const Kernel, blocks: u32, _grid_y: u32, _grid_z: u32, block_size: u32, _block_y: u32, _block_z: u32,
        shared_bytes: u32, stream: Handle, arguments: *const *const u8, _extra: *const c_void
    ) {
        let module = &*(*kernel).module;
        let function = &module.functions[&(*kernel).name];
        if !(1..1 << 31).contains(&blocks) || !(1..=function.max_threads.unwrap_or(1024)).contains(&block_size) {
            return Err(INVALID_VALUE);
        }
        if shared_bytes as usize > (*kernel).shared_bytes {
            return Err(INVALID_VALUE);
        }
        match (*kernel).stack_size {
            size if size > MOST_STACK_BYTES => return Err(INVALID_VALUE),
            size if size * MULTIPROCESSORS * THREADS_A_MULTIPROCESSOR > MEMORY_SIZE - used_memory() => return Err(OUT_OF_MEMORY),
            _ => {}
        }
        let parameters = function.signature.parameters.iter().enumerate();
        let bytes: Vec<&[u8]> = parameters.map(|(k, parameter)| std::slice::from_raw_parts(*arguments.add(k), parameter.size)).collect();
        // A parameter that is an address counts as written.
        bytes.iter().filter_map(|&word| word.try_into().ok()).for_each(|word| order().write(stream, u64::from_le_bytes(word)));
        let start: Instant = Instant::now();
        match crate::launch::launch(module, function, blocks, block_size, shared_bytes as usize, &bytes) {
            Ok(()) if machine::watchdog().is_some_and(|limit| start.elapsed() > limit) => STICKY_ERROR.store(LAUNCH_TIMEOUT, Relaxed),
            Ok(()) => machine::launch_error().into_iter().for_each(|error| STICKY_ERROR.store(error, Relaxed)),
            Err(Halt::Trap) => STICKY_ERROR.store(LAUNCH_FAILED, Relaxed),
            Err(Halt::Broken(reason)) => return Err(complain(&reason, UNKNOWN)),
        }
    }
}
