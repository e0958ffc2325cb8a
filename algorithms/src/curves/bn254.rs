//! BN254, the pairing curve of Ethereum's EIP-196 and EIP-197.

limbfuse::bigint_kernel! {
    use crate::curves::Curve;
    use crate::fields::{AnyField, MinusOne, Quadratic};

    /// The field of coordinates.
    #[host]
    #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
    pub struct Fq(Uint<256>);

    /// The field of scalars.
    #[host]
    #[modulus = 0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001]
    pub struct Fr(Uint<256>);

    /// The field of coordinates on G2.
    pub type Fq2 = Quadratic<MinusOne<Fq>>;

    /// The curve.
    pub struct G1;

    impl Curve for G1 {
        type Base = Fq;
        const A: Fq = 0;
        const B: Fq = 3;
        const GENERATOR: [Fq; 2] = [1, 2];
    }

    /// Its twist.
    pub struct G2;

    impl Curve for G2 {
        type Base = Fq2;
        const A: Fq2 = Quadratic { c0: 0, c1: 0 };
        const B: Fq2 = Fq2 { c0: 3, c1: 0 } * Fq2 { c0: 9, c1: 1 }.inverse().unwrap();
        const GENERATOR: [Fq2; 2] = [
            Quadratic {
                c0: 0x1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed,
                c1: 0x198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2,
            },
            Quadratic {
                c0: 0x12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa,
                c1: 0x90689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b,
            },
        ];
    }
}
