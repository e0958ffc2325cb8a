//! Cuts scalars into signed digits, and sorts those by their buckets.

use limbfuse::{Buffer, Device, Error, Slice, Unsigned};

/// Enough instances for several waves on a large card.
const INSTANCES: usize = 1 << 19;
const RUNS: std::ops::RangeInclusive<usize> = 8..=128;
/// What a bucket costs, in additions of a point.
const BUCKET_COST: usize = 8;
const WINDOWS: std::ops::RangeInclusive<u32> = 2..=20;

limbfuse::bigint_kernel! {
    /// How one sum is cut up.
    pub struct Plan {
        pub scalar_bits: u32,
        /// The bits of a digit, which has a bucket for each magnitude from 1 to 2^(width - 1).
        pub width: u32,
        pub windows: u32,
        /// Those of all windows. It is also the key of a digit 0, which so sorts last.
        pub buckets: u32,
        /// The sorted digits that one instance adds up.
        pub run: u32,
    }

    /// A digit's bucket, and its point's index above its sign. Booth's recoding needs no carry: a digit's top bit counts
    /// as negative, and once more in the next digit.
    #[kernel]
    pub fn cut<S: Unsigned>(scalars: &[S], plan: &Plan) -> (u32, u32) {
        let (index, window): (u32, u32) = (instance() as u32 / plan.windows, instance() as u32 % plan.windows);
        let (scalar, at): (S, u32) = (scalars[index], window * plan.width);
        assert!(window > 0 || S::BITS - scalar.leading_zeros() <= plan.scalar_bits, "a scalar is longer than the group's order");
        let value: u32 = scalar.bits(at, plan.width) + (window > 0 && scalar.bit(at - 1)) as u32;
        let is_negative: bool = scalar.bit(at + plan.width - 1);
        let magnitude: u32 = if is_negative { (1 << plan.width) - value } else { value };
        let bucket: u32 = if magnitude == 0 { plan.buckets } else { (window << (plan.width - 1)) + magnitude - 1 };
        (bucket, index << 1 | is_negative as u32)
    }
}

impl Plan {
    fn new(count: usize, scalar_bits: u32) -> Plan {
        // The last digit must not be negative.
        let windows_of = |width: u32| (scalar_bits + 1).div_ceil(width);
        let cost = |&width: &u32| windows_of(width) as usize * (count + (BUCKET_COST << (width - 1)));
        let width: u32 = WINDOWS.min_by_key(cost).expect("there are widths");
        let windows: u32 = windows_of(width);
        let run: usize = (count * windows as usize / INSTANCES).clamp(*RUNS.start(), *RUNS.end());
        Plan { scalar_bits, width, windows, buckets: windows << (width - 1), run: run as u32 }
    }
}

/// Every digit of every scalar, in the order of their buckets.
pub struct Digits {
    pub plan: Plan,
    pub keys: Buffer<u32>,
    pub entries: Buffer<u32>,
}

impl Digits {
    pub fn new<S: Unsigned>(
        device: &Device,
        kernel: &cut<S>,
        scalars: &Slice<'_, S>,
        bits: u32,
    ) -> Result<Digits, Error> {
        let plan: Plan = Plan::new(scalars.len(), bits);
        let (mut keys, mut entries) = kernel.run(scalars.len() * plan.windows as usize, scalars, &plan)?;
        device.sort_by_key(&mut keys, &mut entries)?;
        Ok(Digits { plan, keys, entries })
    }
}
