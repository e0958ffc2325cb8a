//! BLS12-381, the pairing curve of Zcash and of Ethereum's consensus.

limbfuse::bigint_kernel! {
    use crate::curves::Curve;
    use crate::fields::{MinusOne, Quadratic};

    /// The field of coordinates.
    #[host]
    #[modulus = 0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab]
    pub struct Fq(Uint<384>);

    /// The field of scalars.
    #[host]
    #[modulus = 0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001]
    pub struct Fr(Uint<256>);

    /// The field of coordinates on G2.
    pub type Fq2 = Quadratic<MinusOne<Fq>>;

    /// The curve.
    pub struct G1;

    impl Curve for G1 {
        type Base = Fq;
        const A: Fq = 0;
        const B: Fq = 4;
        const GENERATOR: [Fq; 2] = [
            0x17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb,
            0x8b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1,
        ];
    }

    /// Its twist.
    pub struct G2;

    impl Curve for G2 {
        type Base = Fq2;
        const A: Fq2 = Quadratic { c0: 0, c1: 0 };
        const B: Fq2 = Quadratic { c0: 4, c1: 4 };
        const GENERATOR: [Fq2; 2] = [
            Quadratic {
                c0: 0x24aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8,
                c1: 0x13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e,
            },
            Quadratic {
                c0: 0xce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a695160d12c923ac9cc3baca289e193548608b82801,
                c1: 0x606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be,
            },
        ];
    }
}
