//! secp256k1, of SEC 2.

limbfuse::bigint_kernel! {
    use crate::curves::Curve;

    /// The field of coordinates.
    #[host]
    #[modulus = 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f]
    pub struct Fq(Uint<256>);

    /// The field of scalars.
    #[host]
    #[modulus = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141]
    pub struct Fr(Uint<256>);

    /// The curve.
    pub struct Secp256k1;

    impl Curve for Secp256k1 {
        type Base = Fq;
        const A: Fq = 0;
        const B: Fq = 7;
        const GENERATOR: [Fq; 2] = [
            0x79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798,
            0x483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8,
        ];
    }
}
