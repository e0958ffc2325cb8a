//! FIPS 202. Lane (x, y) is at x + 5y.

limbfuse::bigint_kernel! {
    /// The bytes that a block has, for a hash of 256 bits.
    const RATE: usize = 136;

    /// Algorithm 5 of the standard, a linear feedback shift register.
    const ROUND_CONSTANTS: [u64; 24] = {
        let (mut constants, mut register): ([u64; 24], u32) = ([0; 24], 1);
        for constant in &mut constants {
            for j in 0..7u32 {
                *constant |= (register as u64 & 1) << ((1u32 << j) - 1);
                register = register << 1 ^ (register >> 7) * 0x171;
            }
        }
        constants
    };

    /// Algorithm 2.
    const ROTATIONS: [u32; 25] = {
        let (mut rotations, mut x, mut y): ([u32; 25], u32, u32) = ([0; 25], 1, 0);
        for t in 0..24u32 {
            rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
            (x, y) = (y, (2 * x + 3 * y) % 5);
        }
        rotations
    };

    /// The permutation Keccak-f[1600].
    #[inline(never)]
    pub fn keccak_f(mut lanes: [u64; 25]) -> [u64; 25] {
        for constant in ROUND_CONSTANTS {
            let (mut parities, mut moved): ([u64; 5], [u64; 25]) = ([0; 5], [0; 25]);
            #[unroll]
            for at in 0..25usize {
                parities[at % 5] ^= lanes[at];
            }
            // Theta, rho and pi.
            #[unroll]
            for at in 0..25usize {
                let (x, y) = (at % 5, at / 5);
                let lane: u64 = lanes[at] ^ parities[(x + 4) % 5] ^ parities[(x + 1) % 5].rotate_left(1);
                moved[y + 5 * ((2 * x + 3 * y) % 5)] = lane.rotate_left(ROTATIONS[at]);
            }
            // Chi and iota.
            #[unroll]
            for at in 0..25usize {
                let row: usize = at - at % 5;
                lanes[at] = moved[at] ^ !moved[row + (at + 1) % 5] & moved[row + (at + 2) % 5];
            }
            lanes[0] ^= constant;
        }
        lanes
    }

    /// `suffix` has the bits that name the function, and the first of the padding.
    fn sponge(bytes: &[u8], suffix: u8) -> [u8; 32] {
        let (mut lanes, mut at): ([u64; 25], usize) = ([0; 25], 0);
        for byte in bytes {
            lanes[at / 8] ^= (*byte as u64) << 8 * (at % 8);
            at += 1;
            if at == RATE {
                (lanes, at) = (keccak_f(lanes), 0);
            }
        }
        lanes[at / 8] ^= (suffix as u64) << 8 * (at % 8);
        lanes[RATE / 8 - 1] ^= 1 << 63;
        let (last, mut hash): ([u64; 25], [u8; 32]) = (keccak_f(lanes), [0; 32]);
        #[unroll]
        for at in 0..32usize {
            hash[at] = (last[at / 8] >> 8 * (at % 8)) as u8;
        }
        hash
    }

    /// With the padding that Ethereum uses.
    pub fn keccak256(bytes: &[u8]) -> [u8; 32] { sponge(bytes, 1) }
    pub fn sha3_256(bytes: &[u8]) -> [u8; 32] { sponge(bytes, 6) }
}
