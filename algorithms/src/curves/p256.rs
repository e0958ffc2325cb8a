//! P-256, of NIST SP 800-186.

limbfuse::bigint_kernel! {
    use crate::curves::Curve;

    /// The field of coordinates.
    #[host]
    #[modulus = 0xffffffff00000001000000000000000000000000ffffffffffffffffffffffff]
    pub struct Fq(Uint<256>);

    /// The field of scalars.
    #[host]
    #[modulus = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551]
    pub struct Fr(Uint<256>);

    /// The curve.
    pub struct P256;

    impl Curve for P256 {
        type Base = Fq;
        const A: Fq = -3;
        const B: Fq = 0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b;
        const GENERATOR: [Fq; 2] = [
            0x6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296,
            0x4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5,
        ];
    }
}
