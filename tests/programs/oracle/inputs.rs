//! What both sides of a differential program are given, and how they report.

/// More than a warp, and not a multiple of one.
pub const INSTANCES: u32 = 37;
pub const TABLE: [u32; 5] = [3, 0, u32::MAX, 1 << 31, 9];
pub const SHARED: [u32; 2] = [2, 0xdead_beef];

/// An instance's scalar, array and trace.
pub fn input(instance: u32) -> (u32, [u32; 4], u64) {
    let noise = u64::from(instance + 1).wrapping_mul(0xd134_2543_de82_ef95);
    let scalar = if instance.is_multiple_of(2) { instance / 2 } else { (noise >> 20) as u32 };
    (scalar, [instance % 3, (noise >> 32) as u32, instance, (noise >> 57) as u32], noise)
}

pub fn answer(result: u64, words: [u32; 4], trace: u64) -> String {
    format!("result {result:#x}, words {words:x?}, trace {trace:#x}")
}
