//! Device memory is host memory whose bounds are on record.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::RwLock;

/// Generic addresses of shared and of local memory start here, above any host address.
pub const SHARED_BASE: u64 = 0xe << 60;
pub const FRAME_BASE: u64 = 0xf << 60;
/// Fresh memory holds this, so that no test passes by finding zeros.
pub const POISON: u8 = 0xa5;

static LIVE: RwLock<BTreeMap<u64, u64>> = RwLock::new(BTreeMap::new());

pub struct Allocation {
    /// Kept only to own the bytes, which are reached through `address`.
    _storage: Vec<u128>,
    address: u64,
    size: usize,
}

impl Allocation {
    pub fn poisoned(size: usize) -> Allocation {
        let mut storage = vec![u128::from_ne_bytes([POISON; 16]); size / 16 + 1];
        let address = storage.as_mut_ptr() as u64;
        LIVE.write().unwrap().insert(address, address + size as u64);
        Allocation { _storage: storage, address, size }
    }

    pub fn holding(bytes: &[u8]) -> Allocation {
        let allocation = Allocation::poisoned(bytes.len());
        // SAFETY: the allocation is new, and as long as `bytes`.
        unsafe { bytes.as_ptr().copy_to(allocation.address as *mut u8, bytes.len()) };
        allocation
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        LIVE.write().unwrap().remove(&self.address);
    }
}

/// The allocation that holds all of these bytes.
pub fn containing(address: u64, size: usize) -> Option<Range<u64>> {
    let (&start, &end) = LIVE.read().unwrap().range(..=address).next_back()?;
    (address.checked_add(size as u64)? <= end).then_some(start..end)
}
