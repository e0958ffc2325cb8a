limbfuse::bigint_kernel! {
    /// The powers of a number come from two tables, by the low and the high bits of the exponent.
    pub const LOW_POWERS: u32 = 1 << 10;

    pub const TILE_ROWS: u32 = 256;
    /// They make a whole line of the cache, for elements of 256 bits.
    const TILE_COLUMNS: u32 = 4;
    pub const TILE: usize = (TILE_ROWS * TILE_COLUMNS) as usize;
    /// The values that an instance holds.
    pub const HELD: usize = 8;
    /// The size in the attribute of `tiled_pass`.
    const BLOCK: u32 = (TILE / HELD) as u32;

    /// A pass of Stockham's transform, whose order is natural on both sides. It takes transforms of the size `span` to ones that
    /// are 2^levels times as long. It sees the values as rows, and each column is a task of its own.
    pub struct Step {
        /// The length of a row.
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

    /// The rows of a column that one instance holds: every `sharers`-th, from its `rank`.
    ///
    /// Levels have Pease's constant geometry, so they are one loop. Each pairs the rows that differ in their top bit, and moves
    /// that bit to the bottom. So after some levels, the low bits of a row are the reverse of a position in a transform.
    struct Share<F, const VALUES: usize> {
        values: [F; VALUES],
        /// Where the whole transform starts.
        start: u32,
        column: u32,
        rank: u32,
        sharers: u32,
        /// The levels since it got these rows.
        turns: u32,
    }

    impl<F: Field, const VALUES: usize> Share<F, VALUES> {
        /// `task` counts the columns of all transforms.
        fn load(input: &[F], step: &Step, task: u32, rank: u32, sharers: u32) -> Self {
            let column: u32 = task & (step.stride - 1);
            let (start, mut values): (u32, [F; VALUES]) = ((task - column) * sharers * VALUES as u32, [F::ZERO; VALUES]);
            #[unroll]
            for place in 0..VALUES as u32 {
                values[place] = input[start + column + (place * sharers + rank) * step.stride];
            }
            Share { values, start, column, rank, sharers, turns: 0 }
        }

        fn row(&self, place: u32) -> u32 {
            ((place >> self.turns) * self.sharers + self.rank) << self.turns | place & ((1 << self.turns) - 1)
        }

        fn position(&self, place: u32, levels: u32, step: &Step) -> u32 {
            (self.column & (step.span - 1)) + reversed(self.row(place), levels) * step.span
        }

        fn turn(&mut self, level: u32, twiddles: &[F], step: &Step) {
            let old: [F; VALUES] = self.values;
            #[unroll]
            for pair in 0..VALUES as u32 / 2 {
                let exponent: u32 = self.position(pair, level, step);
                let (twiddle, mut odd): (F, F) = (twiddles[(step.span << level) + exponent], old[pair + VALUES as u32 / 2]);
                if exponent > 0 {
                    odd *= twiddle;
                }
                (self.values[2 * pair], self.values[2 * pair + 1]) = (old[pair] + odd, old[pair] - odd);
            }
            self.turns += 1;
        }

        fn store(&self, output: &mut [F], step: &Step) {
            #[unroll]
            for place in 0..VALUES as u32 {
                let transform: u32 = (self.column & !(step.span - 1)) + (self.row(place) >> step.levels) * step.stride;
                output[self.start + (transform << step.levels) + self.position(place, step.levels, step)] = self.values[place];
            }
        }
    }

    /// An instance has a whole column.
    ///
    /// # Safety
    /// The stride and the span are powers of two, the span is at most the stride, and 2^levels is at most the rows.
    #[kernel]
    pub unsafe fn short_pass<F: Field, const ROWS: usize>(input: &[F], output: &mut [F], twiddles: &[F], step: &Step) {
        let mut share: Share<F, ROWS> = Share::load(input, step, instance() as u32, 0, 1);
        for level in 0..step.levels {
            share.turn(level, twiddles, step);
        }
        share.store(output, step);
    }

    /// A block has a tile. Its instances exchange rows whenever they have paired all that they hold.
    ///
    /// # Safety
    /// As for `short_pass`.
    #[kernel(block = 128)]
    pub unsafe fn tiled_pass<F: Field>(input: &[F], output: &mut [F], twiddles: &[F], step: &Step, #[shared] tile: &mut [F; TILE]) {
        let (block, own): (u32, u32) = (instance() as u32 / BLOCK, instance() as u32 % BLOCK);
        let (column, rank): (u32, u32) = (own % TILE_COLUMNS, own / TILE_COLUMNS);
        let mut share: Share<F, HELD> = Share::load(input, step, block * TILE_COLUMNS + column, rank, BLOCK / TILE_COLUMNS);
        for level in 0..step.levels {
            if level > 0 && level % HELD.ilog2() == 0 {
                barrier();
                #[unroll]
                for place in 0..HELD as u32 {
                    tile[(rank * HELD as u32 + place) * TILE_COLUMNS + column] = share.values[place];
                }
                barrier();
                #[unroll]
                for place in 0..HELD as u32 {
                    share.values[place] = tile[place * BLOCK + own];
                }
                share.turns = 0;
            }
            share.turn(level, twiddles, step);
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
