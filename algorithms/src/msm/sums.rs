//! From sorted digits to the sum of each window.
//!
//! Every instance adds an equal run of digits, wherever buckets end, so it is no slower when many scalars are equal.

use limbfuse::{Buffer, Bundle, Device, Element, Error, Field, KernelInfo, LoadOptions, Slice};

use super::digits::Digits;
use crate::fields::{MinusOne, Quadratic};

/// The buckets that one instance weighs, if a window has as many.
const BUCKETS_AN_INSTANCE: u32 = 16;

/// Takes the points and the curve's `a`, and gives Jacobian coordinates.
pub type WindowSums<T> = Box<dyn Fn(&Digits, &Slice<'_, [T; 2]>, &T) -> Result<Buffer<[T; 3]>, Error> + Send + Sync>;

/// What a point's coordinates can be: any prime field, or its `Quadratic<MinusOne<F>>`.
pub trait Coordinate: Element {
    #[doc(hidden)]
    fn __load(device: &Device) -> Result<(KernelInfo, WindowSums<Self>), Error>;
    #[doc(hidden)]
    fn __add_to_bundle(bundle: &mut Bundle, architecture: &str) -> Result<(), Error>;
}

/// A kernel is generic over a prime field alone, so each kind of coordinate has its own.
macro_rules! kernels {
    ($module:ident, $coordinate:ty) => {
        mod $module {
            use super::*;

            limbfuse::bigint_kernel! {
                use crate::fields::{MinusOne, Quadratic};
                use crate::msm::bucket::{Bucket, joined};
                use crate::msm::digits::Plan;

                /// The run in which a bucket starts writes it. What a later run adds to it goes to that run's own place, past the buckets.
                ///
                /// # Safety
                /// The keys are sorted.
                #[kernel]
                unsafe fn fill<F: Field>(
                    keys: &[u32],
                    entries: &[u32],
                    points: &[[$coordinate; 2]],
                    sums: &mut [Bucket<$coordinate>],
                    plan: &Plan,
                    a: &$coordinate,
                ) {
                    let first: u32 = instance() as u32 * plan.run;
                    let (mut key, mut sum): (u32, Bucket<$coordinate>) = (keys[first], Bucket::empty());
                    let mut place: u32 = if first > 0 && keys[first - 1] == key { plan.buckets + instance() as u32 } else { key };
                    for at in first..(first + plan.run).min(keys.len() as u32) {
                        if keys[at] != key {
                            sums[place] = sum;
                            (key, place, sum) = (keys[at], keys[at], Bucket::empty());
                        }
                        if key == plan.buckets {
                            return;
                        }
                        let [x, y] = points[entries[at] >> 1];
                        sum = sum.plus_affine(x, if entries[at] & 1 == 1 { -y } else { y }, a);
                    }
                    sums[place] = sum;
                }

                #[kernel(reduce_by_key = joined)]
                fn gather<F: Field>(keys: &[u32], sums: &[Bucket<$coordinate>], plan: &Plan, a: &$coordinate) -> (u32, Bucket<$coordinate>) {
                    (keys[instance() as u32 * plan.run].min(plan.buckets - 1), sums[plan.buckets + instance() as u32])
                }

                /// Some buckets, each times its magnitude: a sum of running sums, and then what all of them lack.
                #[kernel(reduce_by_key = joined)]
                fn weigh<F: Field>(
                    sums: &[Bucket<$coordinate>],
                    later: &[Option<Bucket<$coordinate>>],
                    count: &u32,
                    plan: &Plan,
                    a: &$coordinate,
                ) -> (u32, Bucket<$coordinate>) {
                    let first: u32 = instance() as u32 * count;
                    let (mut running, mut total): (Bucket<$coordinate>, Bucket<$coordinate>) = (Bucket::empty(), Bucket::empty());
                    for at in (first..first + count).rev() {
                        running = joined(joined(running, sums[at], a), later[at].unwrap_or(Bucket::empty()), a);
                        total = joined(total, running, a);
                    }
                    (first >> (plan.width - 1), joined(total, running.times(first % (1 << (plan.width - 1)), a), a))
                }

                #[kernel]
                fn convert<F: Field>(sum: Option<Bucket<$coordinate>>) -> [$coordinate; 3] {
                    sum.unwrap().jacobian()
                }
            }

            impl<F: Field> Coordinate for $coordinate {
                fn __load(device: &Device) -> Result<(KernelInfo, WindowSums<Self>), Error> {
                    let (fill, gather) = (fill::<F>::load(device)?, gather::<F>::load(device)?);
                    let (weigh, convert, device) = (weigh::<F>::load(device)?, convert::<F>::load(device)?, device.clone());
                    Ok((fill.info().clone(), Box::new(move |Digits { plan, keys, entries }, points, a| {
                        let (buckets, runs) = (plan.buckets as usize, keys.len().div_ceil(plan.run as usize));
                        let mut sums = device.zeros(buckets + runs)?;
                        // SAFETY: `Digits` has sorted them.
                        unsafe { fill.run(runs, keys, entries, points, &mut sums, plan, a) }?;
                        let later = gather.run(buckets, runs, keys, &sums, plan, a)?;
                        let count: u32 = BUCKETS_AN_INSTANCE.min(plan.buckets / plan.windows);
                        convert.run(&weigh.run(plan.windows as usize, buckets / count as usize, &sums, &later, &count, plan, a)?)
                    })))
                }

                fn __add_to_bundle(bundle: &mut Bundle, architecture: &str) -> Result<(), Error> {
                    let all = [Bundle::add::<fill<F>>, Bundle::add::<gather<F>>, Bundle::add::<weigh<F>>, Bundle::add::<convert<F>>];
                    all.into_iter().try_for_each(|add| add(bundle, architecture, LoadOptions::new()).map(drop))
                }
            }
        }
    };
}
kernels!(prime, F);
kernels!(complex, Quadratic<MinusOne<F>>);
