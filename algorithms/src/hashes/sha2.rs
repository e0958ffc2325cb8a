//! FIPS 180-4.

limbfuse::bigint_kernel! {
    /// The first 64 bits after the point of the square or cube root of each of the first primes.
    fn root_fractions<const COUNT: usize>(is_cube: bool) -> [u64; COUNT] {
        let (mut fractions, mut prime): ([u64; COUNT], u32) = ([0; COUNT], 1);
        for fraction in &mut fractions {
            let mut divisor: u32 = 0;
            while divisor != prime {
                (prime, divisor) = (prime + 1, 2);
                while prime % divisor != 0 {
                    divisor = if divisor * divisor > prime { prime } else { divisor + 1 };
                }
            }
            let scaled: Uint<256> = Uint::<256>::from(prime) << if is_cube { 192 } else { 128 };
            let mut root: Uint<256> = scaled.isqrt();
            if is_cube {
                // Newton's method falls to the root from any number above it.
                root = Uint::<256>::ONE << 67;
                while root.mul_low(root).mul_low(root) > scaled {
                    root = (root * 2 + scaled / root.mul_low(root)) / Uint::<256>::from(3);
                }
            }
            *fraction = root.to_u64();
        }
        fractions
    }

    /// SHA-256 takes the top half of each.
    const INITIAL: [u64; 8] = root_fractions::<8>(false);
    const ROUND_CONSTANTS: [u64; 80] = root_fractions::<80>(true);

    /// All in which the two hashes differ.
    trait Word: Add<Output = Self> + BitAnd<Output = Self> + BitXor<Output = Self> + Shl<u32, Output = Self> + Shr<u32, Output = Self> {
        const BYTES: u32;
        const ROUNDS: u32;
        /// The rotations of the standard's two capital sigmas, and then of its two small ones, whose last is a shift.
        const SIGMAS: [[u32; 3]; 4];
        fn from_low(bits: u64) -> Self;
        fn low_byte(self) -> u8;
        fn rotated(self, places: u32) -> Self;

        fn from_top(bits: u64) -> Self { Self::from_low(bits >> (64 - 8 * Self::BYTES)) }

        fn sigma(self, [a, b, c]: [u32; 3], is_small: bool) -> Self {
            self.rotated(a) ^ self.rotated(b) ^ if is_small { self >> c } else { self.rotated(c) }
        }
    }

    impl Word for u32 {
        const BYTES: u32 = 4;
        const ROUNDS: u32 = 64;
        const SIGMAS: [[u32; 3]; 4] = [[2, 13, 22], [6, 11, 25], [7, 18, 3], [17, 19, 10]];
        fn from_low(bits: u64) -> u32 { bits as u32 }
        fn low_byte(self) -> u8 { self as u8 }
        fn rotated(self, places: u32) -> u32 { self.rotate_right(places) }
    }

    impl Word for u64 {
        const BYTES: u32 = 8;
        const ROUNDS: u32 = 80;
        const SIGMAS: [[u32; 3]; 4] = [[28, 34, 39], [14, 18, 41], [1, 8, 7], [19, 61, 6]];
        fn from_low(bits: u64) -> u64 { bits }
        fn low_byte(self) -> u8 { self as u8 }
        fn rotated(self, places: u32) -> u64 { self.rotate_right(places) }
    }

    #[inline(never)]
    fn compressed<W: Word>(state: [W; 8], mut schedule: [W; 16]) -> [W; 8] {
        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = state;
        for first in (0..W::ROUNDS).step_by(16) {
            #[unroll]
            for at in 0..16u32 {
                let own: W = h + e.sigma(W::SIGMAS[1], false) + (g ^ e & (f ^ g)) + W::from_top(ROUND_CONSTANTS[first + at]) + schedule[at];
                let majority: W = a & b ^ c & (a ^ b);
                (h, g, f, e, d, c, b, a) = (g, f, e, d + own, c, b, a, own + a.sigma(W::SIGMAS[0], false) + majority);
                let mixed: W = schedule[(at + 1) % 16].sigma(W::SIGMAS[2], true) + schedule[(at + 14) % 16].sigma(W::SIGMAS[3], true);
                schedule[at] = schedule[at] + schedule[(at + 9) % 16] + mixed;
            }
        }
        [state[0] + a, state[1] + b, state[2] + c, state[3] + d, state[4] + e, state[5] + f, state[6] + g, state[7] + h]
    }

    struct Sha2<W> {
        state: [W; 8],
        block: [W; 16],
        length: u64,
    }

    impl<W: Word> Sha2<W> {
        fn new() -> Self {
            let mut state: [W; 8] = [W::from_low(0); 8];
            #[unroll]
            for at in 0..8usize {
                state[at] = W::from_top(INITIAL[at]);
            }
            Sha2 { state, block: [W::from_low(0); 16], length: 0 }
        }

        fn in_block(&self) -> u32 {
            self.length as u32 % (16 * W::BYTES)
        }

        fn push(&mut self, byte: u8) {
            let at: u32 = self.in_block() / W::BYTES;
            self.block[at] = self.block[at] << 8 ^ W::from_low(byte as u64);
            self.length += 1;
            if self.in_block() == 0 {
                self.state = compressed(self.state, self.block);
            }
        }

        fn finish<const BYTES: usize>(mut self) -> [u8; BYTES] {
            let bits: u64 = 8 * self.length;
            self.push(0x80);
            // The last two words have the length, and the rest of a word is zeros.
            while self.in_block() > 14 * W::BYTES || self.in_block() % W::BYTES != 0 {
                self.push(0);
            }
            for at in self.in_block() / W::BYTES..14 {
                self.block[at] = W::from_low(0);
            }
            (self.block[14], self.block[15]) = (W::from_low(if W::BYTES == 4 { bits >> 32 } else { 0 }), W::from_low(bits));
            let (state, mut hash): ([W; 8], [u8; BYTES]) = (compressed(self.state, self.block), [0; BYTES]);
            #[unroll]
            for at in 0..BYTES as u32 {
                hash[at] = (state[at / W::BYTES] >> 8 * (W::BYTES - 1 - at % W::BYTES)).low_byte();
            }
            hash
        }
    }

    /// SHA-256 of a message that comes in parts.
    pub struct Sha256(Sha2<u32>);

    impl Sha256 {
        pub fn new() -> Sha256 { Sha256(Sha2::new()) }
        pub fn update(&mut self, bytes: &[u8]) { for byte in bytes { self.0.push(*byte); } }
        pub fn finish(self) -> [u8; 32] { self.0.finish::<32>() }
    }

    /// SHA-512 of a message that comes in parts.
    pub struct Sha512(Sha2<u64>);

    impl Sha512 {
        pub fn new() -> Sha512 { Sha512(Sha2::new()) }
        pub fn update(&mut self, bytes: &[u8]) { for byte in bytes { self.0.push(*byte); } }
        pub fn finish(self) -> [u8; 64] { self.0.finish::<64>() }
    }

    pub fn sha256(bytes: &[u8]) -> [u8; 32] {
        let mut hasher: Sha256 = Sha256::new();
        hasher.update(bytes);
        hasher.finish()
    }

    pub fn sha512(bytes: &[u8]) -> [u8; 64] {
        let mut hasher: Sha512 = Sha512::new();
        hasher.update(bytes);
        hasher.finish()
    }
}
