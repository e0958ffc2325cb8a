limbfuse::bigint_kernel! {
    /// The powers of a number come from two tables, by the low and the high bits of the exponent.
    pub const LOW_POWERS: u32 = 1 << 10;

    /// Takes transforms of the size `span` to ones that are 2^levels times as long.
    pub struct Step {
        /// The instances that work on one whole transform.
        pub stride: u32,
        pub span: u32,
        pub levels: u32,
    }

    /// Entry `span + i` is power i of the root of order `2 span`.
    #[kernel]
    pub fn twiddles<F: Field>(root: &F) -> F {
        let at: u32 = (instance() as u32).max(1);
        let span: u32 = 1 << at.ilog2();
        root.pow((at - span) * (instances() as u32 / 2 / span))
    }

    /// The low bits of an index, in reverse.
    fn reversed(index: u32, bits: u32) -> u32 {
        index.reverse_bits() >> 1 >> (31 - bits)
    }

    /// A pass of Stockham's transform, whose order is natural on both sides. An instance keeps RADIX values in registers.
    /// Its levels have Pease's constant geometry, so they are one loop: each moves the top bit of a value's place to the bottom.
    ///
    /// # Safety
    /// The stride and the span are powers of two, the span is at most the stride, and 2^levels is at most RADIX.
    #[kernel]
    pub unsafe fn pass<F: Field, const RADIX: usize>(input: &[F], output: &mut [F], twiddles: &[F], step: &Step) {
        let Step { stride, span, levels } = *step;
        let column: u32 = instance() as u32 & (stride - 1);
        let (start, position): (u32, u32) = ((instance() as u32 - column) * RADIX as u32, column & (span - 1));
        let mut values: [F; RADIX] = [F::ZERO; RADIX];
        #[unroll]
        for place in 0..RADIX as u32 {
            values[place] = input[start + column + place * stride];
        }
        for level in 0..levels {
            let old: [F; RADIX] = values;
            #[unroll]
            for pair in 0..RADIX as u32 / 2 {
                let exponent: u32 = position + reversed(pair, level) * span;
                let (twiddle, mut odd): (F, F) = (twiddles[(span << level) + exponent], old[pair + RADIX as u32 / 2]);
                if exponent > 0 {
                    odd *= twiddle;
                }
                (values[2 * pair], values[2 * pair + 1]) = (old[pair] + odd, old[pair] - odd);
            }
        }
        #[unroll]
        for place in 0..RADIX as u32 {
            let transform: u32 = (column - position + (place >> levels) * stride) << levels;
            output[start + transform + position + reversed(place, levels) * span] = values[place];
        }
    }

    /// Both tables of powers. The first also has the factor.
    #[kernel]
    pub fn powers<F: Field>(base: &F, factor: &F) -> F {
        let at: u32 = instance() as u32;
        if at < LOW_POWERS { base.pow(at) * factor } else { base.pow((at - LOW_POWERS) * LOW_POWERS) }
    }

    /// Place i of each transform gets power i, times the value that was there or at -i.
    #[kernel]
    pub fn scale<F: Field>(input: &[F], powers: &[F], size: &u32, is_mirrored: &bool) -> F {
        let at: u32 = instance() as u32 & (size - 1);
        let source: u32 = if *is_mirrored { (size - at) & (size - 1) } else { at };
        input[instance() as u32 - at + source] * powers[at % LOW_POWERS] * powers[LOW_POWERS + at / LOW_POWERS]
    }
}
