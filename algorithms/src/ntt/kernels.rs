limbfuse::bigint_kernel! {
    /// The powers of a number come from two tables, by the low and the high bits of the exponent.
    pub const LOW_POWERS: u32 = 1 << 10;

    /// The values that an instance holds.
    pub const HELD: u32 = 4;
    /// The values of a block of `tiled_pass`. A larger block loses more time at its barriers.
    pub const BLOCK_TILE: usize = 128 * HELD as usize;

    /// A pass of Stockham's transform, whose order is natural on both sides. It takes transforms of the size `span` to ones that
    /// are 2^levels times as long. It sees the values as 2^levels rows, and each column is a task of its own.
    pub struct Step {
        /// The length of a row.
        pub stride: u32,
        pub span: u32,
        /// It is even, except where the span is 1.
        pub levels: u32,
    }

    /// Two levels at once join four transforms of the size m. For them, entry `q m + i` is power `q i` of the root of order `4 m`,
    /// where q is 1, 2 or 3. Entry 0 is the root of order 4.
    #[kernel]
    pub fn twiddles<F: Field>(root: &F) -> F {
        let (at, size): (u32, u32) = (instance() as u32, instances() as u32);
        if at < 2 {
            return root.pow(size / 4);
        }
        let m: u32 = size >> (size.ilog2() - at.ilog2()).next_multiple_of(2);
        root.pow((at / m) * (at % m) * (size / m / 4))
    }

    /// The low bits of an index, in reverse.
    fn reversed(index: u32, bits: u32) -> u32 {
        index.reverse_bits() >> 1 >> (31 - bits)
    }

    /// What one instance holds of a tile, which is some whole columns, laid out row after row.
    ///
    /// Levels work in place, as Cooley and Tukey's do. Each pairs the rows that differ in one bit, from the top bit down.
    /// So after some levels, that many top bits of a row are the reverse of a position in a transform.
    struct Share<F, const TILE: usize> {
        values: [F; HELD as usize],
        /// The levels that were done when it got these values.
        done: u32,
    }

    impl<F: Field, const TILE: usize> Share<F, TILE> {
        const SHARERS: u32 = TILE as u32 / HELD;

        /// Where a value lies in the tile. The four differ in the bits that the next two levels pair.
        fn place(&self, held: u32) -> u32 {
            let (rank, gap): (u32, u32) = (instance() as u32 % Self::SHARERS, Self::SHARERS >> self.done);
            (rank + (HELD - 1) * (rank & !(gap - 1)) + held * gap) % TILE as u32
        }

        /// A value's row, its column, and where its whole transform starts. That is past the end for the rest of a short tile.
        fn origin(&self, held: u32, step: &Step) -> (u32, u32, u32) {
            let (place, column_bits): (u32, u32) = (self.place(held), TILE.ilog2() - step.levels);
            let task: u32 = (instance() as u32 / Self::SHARERS) << column_bits | place & ((1 << column_bits) - 1);
            (place >> column_bits, task & (step.stride - 1), (task & !(step.stride - 1)) << step.levels)
        }

        /// It also does an odd level, which is a transform's first and has no twiddles.
        fn load(input: &[F], step: &Step) -> Self {
            let mut share: Self = Share { values: [F::ZERO; HELD as usize], done: 0 };
            #[unroll]
            for held in 0..HELD {
                let (row, column, start): (u32, u32, u32) = share.origin(held, step);
                let at: usize = (start + row * step.stride + column) as usize;
                if at < input.len() {
                    share.values[held] = input[at];
                }
            }
            if step.levels % 2 == 1 {
                share.pair::<2>();
            }
            share
        }

        /// Values that are 1 or 2 apart become their sum and their difference.
        fn pair<const APART: u32>(&mut self) {
            #[unroll]
            for pair in 0..HELD / 2 {
                let low: u32 = pair * (2 / APART);
                let (a, b): (F, F) = (self.values[low], self.values[low + APART]);
                (self.values[low], self.values[low + APART]) = (a + b, a - b);
            }
        }

        /// A butterfly of radix 4. A transform's first has no twiddles.
        fn two_levels(&mut self, twiddles: &[F], step: &Step) {
            let m: u32 = step.span << self.done;
            if m > 1 {
                let (row, column, _): (u32, u32, u32) = self.origin(0, step);
                let i: u32 = (column & (step.span - 1)) + reversed(row >> (step.levels - self.done), self.done) * step.span;
                // All are read before a product starts, so that their waits overlap.
                let factors: [F; 3] = [twiddles[m + i], twiddles[2 * m + i], twiddles[3 * m + i]];
                #[unroll]
                for held in 1..HELD {
                    self.values[held] *= factors[held - 1];
                }
            }
            let quarter_turn: F = twiddles[0];
            self.pair::<2>();
            self.values[3] *= quarter_turn;
            self.pair::<1>();
        }

        /// It writes only where it read last, so one barrier is enough.
        fn exchange(&mut self, done: u32, tile: &mut [F; TILE]) {
            #[unroll]
            for held in 0..HELD {
                tile[self.place(held)] = self.values[held];
            }
            barrier();
            self.done = done;
            #[unroll]
            for held in 0..HELD {
                self.values[held] = tile[self.place(held)];
            }
        }

        fn store(&self, output: &mut [F], step: &Step) {
            #[unroll]
            for held in 0..HELD {
                let (row, column, start): (u32, u32, u32) = self.origin(held, step);
                let position: u32 = (column & (step.span - 1)) + reversed(row, step.levels) * step.span;
                let at: usize = (start + ((column & !(step.span - 1)) << step.levels) + position) as usize;
                if at < output.len() {
                    output[at] = self.values[held];
                }
            }
        }
    }

    /// An instance has a whole tile.
    ///
    /// # Safety
    /// The stride and the span are powers of two, the span is at most the stride, and a tile has room for 2^levels rows.
    /// The instances are those of the fewest whole tiles that hold the values, which are fewer than 2^32.
    #[kernel]
    pub unsafe fn short_pass<F: Field>(input: &[F], output: &mut [F], twiddles: &[F], step: &Step) {
        let mut share: Share<F, { HELD as usize }> = Share::load(input, step);
        if step.levels == 2 {
            share.two_levels(twiddles, step);
        }
        share.store(output, step);
    }

    /// A block has a tile.
    ///
    /// # Safety
    /// As for `short_pass`.
    #[kernel(block = 128)]
    pub unsafe fn tiled_pass<F: Field>(
        input: &[F],
        output: &mut [F],
        twiddles: &[F],
        step: &Step,
        #[shared] tile: &mut [F; BLOCK_TILE],
    ) {
        let mut share: Share<F, BLOCK_TILE> = Share::load(input, step);
        for round in 0..step.levels / 2 {
            let done: u32 = 2 * round + step.levels % 2;
            if done > 0 {
                share.exchange(done, tile);
            }
            share.two_levels(twiddles, step);
        }
        share.store(output, step);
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
