//! Random numbers on the device.

limbfuse::bigint_kernel! {
    const GREETING: [u8; 16] = *b"expand 32-byte k";

    /// Bernstein's ChaCha20 (2008), with a counter and a stream of 64 bits each. Its words are those of rand_chacha's `ChaCha20Rng`.
    pub struct ChaCha {
        input: [u32; 16],
        block: [u32; 16],
        used: u32,
    }

    fn word_at(bytes: &[u8], index: usize) -> u32 {
        u32::from_le_bytes([bytes[4 * index], bytes[4 * index + 1], bytes[4 * index + 2], bytes[4 * index + 3]])
    }

    #[inline(never)]
    fn scrambled(input: [u32; 16]) -> [u32; 16] {
        let mut x: [u32; 16] = input;
        for _ in 0..10 {
            // Four columns, and then four diagonals.
            #[unroll]
            for quarter in 0..8usize {
                let (a, slant) = (quarter % 4, quarter / 4);
                let (b, c, d) = (4 + (a + slant) % 4, 8 + (a + 2 * slant) % 4, 12 + (a + 3 * slant) % 4);
                #[unroll]
                for (first, second) in [(16, 12), (8, 7)] {
                    x[a] += x[b];
                    x[d] = (x[d] ^ x[a]).rotate_left(first);
                    x[c] += x[d];
                    x[b] = (x[b] ^ x[c]).rotate_left(second);
                }
            }
        }
        #[unroll]
        for index in 0..16usize {
            x[index] += input[index];
        }
        x
    }

    impl ChaCha {
        /// Streams are independent, so `instance() as u64` gives each instance its own. Each run needs its own seed or streams.
        pub fn new(seed: &[u8; 32], stream: u64) -> ChaCha {
            let mut input: [u32; 16] = [0; 16];
            #[unroll]
            for index in 0..12usize {
                input[index] = if index < 4 { word_at(&GREETING, index % 4) } else { word_at(seed, (index + 4) % 8) };
            }
            (input[14], input[15]) = (stream as u32, (stream >> 32) as u32);
            ChaCha { input, block: [0; 16], used: 16 }
        }

        pub fn next_u32(&mut self) -> u32 {
            if self.used == 16 {
                (self.block, self.used) = (scrambled(self.input), 0);
                self.input[12] += 1;
                self.input[13] += (self.input[12] == 0) as u32;
            }
            self.used += 1;
            self.block[(self.used - 1) % 16]
        }

        pub fn next_u64(&mut self) -> u64 {
            let low: u64 = self.next_u32() as u64;
            low | (self.next_u32() as u64) << 32
        }

        /// A word for each limb, from the lowest.
        pub fn next_uint<U: Unsigned>(&mut self) -> U {
            let mut number: U = U::ZERO;
            for _ in 0..U::BITS / 32 {
                number = (number | U::from(self.next_u32())).rotate_right(32);
            }
            number
        }

        /// Uniform from 0 up to the bound. It draws numbers of the bound's length until one is below, which takes under two on average.
        pub fn below<U: Unsigned>(&mut self, bound: U) -> U {
            assert!(!bound.is_zero(), "no number is below 0");
            let spare_bits: u32 = (bound - 1).leading_zeros();
            loop {
                let number: U = self.next_uint::<U>() >> spare_bits;
                if number < bound {
                    return number;
                }
            }
        }
    }
}
