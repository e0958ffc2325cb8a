//! Grassi, Khovratovich and Schofnegger, "Poseidon2: a faster version of the Poseidon hash function" (2023).

use limbfuse::{BigUint, Error, Field};

limbfuse::bigint_kernel! {
    const FULL_ROUNDS: usize = 8;
    const PARTIAL_ROUNDS: usize = 56;

    /// The permutation of three elements with the S-box x^5, as its authors have it for the scalars of BN254 and BLS12-381.
    /// The host makes one, and a kernel takes it by reference.
    pub struct Poseidon2<F: Field> {
        full: [[F; 3]; FULL_ROUNDS],
        partial: [F; PARTIAL_ROUNDS],
    }

    fn fifth_power<F: Field>(x: F) -> F {
        x.square().square() * x
    }

    fn plus_sum<F: Field>([a, b, c]: [F; 3]) -> [F; 3] {
        let sum: F = a + b + c;
        [a + sum, b + sum, c + sum]
    }

    impl<F: Field> Poseidon2<F> {
        pub fn permute(&self, input: [F; 3]) -> [F; 3] {
            let [mut a, mut b, mut c] = plus_sum(input);
            for (round, [x, y, z]) in self.full.iter().enumerate() {
                if round == FULL_ROUNDS / 2 {
                    for constant in &self.partial {
                        let last: F = c;
                        [a, b, c] = plus_sum([fifth_power(a + *constant), b, c]);
                        c += last;
                    }
                }
                [a, b, c] = plus_sum([fifth_power(a + *x), fifth_power(b + *y), fifth_power(c + *z)]);
            }
            [a, b, c]
        }

        /// The node above two of a Merkle tree.
        pub fn compress(&self, left: F, right: F) -> F {
            self.permute([left, right, F::ZERO])[0]
        }
    }
}

/// The bits of the Grain register, as appendix E of the Poseidon paper (2019) draws them.
fn grain(field_bits: u64) -> impl Iterator<Item = bool> {
    // A prime field, a power as the S-box, the sizes and the rounds, each with its length.
    let parts: [(u64, u32); 7] = [
        (1, 2),
        (0, 4),
        (field_bits, 12),
        (3, 12),
        (FULL_ROUNDS as u64, 10),
        (PARTIAL_ROUNDS as u64, 10),
        ((1 << 30) - 1, 30),
    ];
    let mut register: u128 = parts.iter().fold(0, |all, &(part, length)| all << length | u128::from(part));
    let step = move || {
        let bit: u128 = [0, 13, 23, 38, 51, 62].iter().fold(0, |sum, tap| sum ^ register >> (79 - tap)) & 1;
        register = register << 1 | bit;
        bit == 1
    };
    let mut bits = std::iter::repeat_with(step).skip(160);
    std::iter::from_fn(move || bits.next().zip(bits.next())).filter(|pair| pair.0).map(|pair| pair.1)
}

impl<F: Field> Poseidon2<F> {
    /// Fails unless these rounds suit the field, which takes 254 or 255 bits and fifth powers that all differ.
    pub fn new() -> Result<Poseidon2<F>, Error> {
        let modulus: BigUint = F::MODULUS.into();
        if !(254..=255).contains(&modulus.bits()) || &modulus % 5u32 == BigUint::from(1u32) {
            let problem: &str = "this Poseidon2 needs a modulus of 254 or 255 bits that is not 1 mod 5";
            return Err(Error::InvalidArgument(format!("{problem}, and not {modulus}")));
        }
        let mut bits = grain(modulus.bits());
        let mut draw = || loop {
            let number: BigUint =
                bits.by_ref().take(modulus.bits() as usize).fold(BigUint::ZERO, |all, bit| all * 2u32 + u32::from(bit));
            if let (true, Ok(value)) = (number < modulus, F::Uint::try_from(&number)) {
                return F::new(value);
            }
        };
        let zero: F = F::new(0.into());
        let mut made = Poseidon2 { full: [[zero; 3]; FULL_ROUNDS], partial: [zero; PARTIAL_ROUNDS] };
        let (first, last) = made.full.split_at_mut(FULL_ROUNDS / 2);
        [first.as_flattened_mut(), &mut made.partial, last.as_flattened_mut()]
            .into_iter()
            .for_each(|part| part.fill_with(&mut draw));
        Ok(made)
    }
}
