//! Ed25519, of RFC 8032: the twisted Edwards curve y^2 - x^2 = 1 + d x^2 y^2.

limbfuse::bigint_kernel! {
    use crate::hashes::Sha512;

    type U256 = Uint<256>;

    /// The field of coordinates.
    #[host]
    #[modulus = 0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed]
    pub struct Fq(Uint<256>);

    /// The field of scalars.
    #[host]
    #[modulus = 0x1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed]
    pub struct Fr(Uint<256>);

    const D: Fq = -121665 * Fq::from(121666).inv().unwrap();
    const D_DOUBLED: Fq = D.double();
    const ROOT_OF_MINUS_ONE: Fq = Fq::from(2).pow(Fq::MODULUS >> 2);

    /// The point (x / z, y / z), where t is x y / z. `==` compares these coordinates, so compare `affine()`s.
    pub struct EdwardsPoint {
        x: Fq,
        y: Fq,
        t: Fq,
        z: Fq,
    }

    impl EdwardsPoint {
        /// (0, 1).
        pub const IDENTITY: Self = EdwardsPoint { x: 0, y: 1, t: 0, z: 1 };
        /// The base point, whose y is 4 / 5.
        pub const GENERATOR: Self = Self::from_bytes((4 * Fq::from(5).inv().unwrap()).value().to_le_bytes()).unwrap();

        /// `None` unless it is the one encoding of a point, by section 5.1.3.
        pub fn from_bytes(bytes: [u8; 32]) -> Option<Self> {
            let number: U256 = U256::from_le_bytes(bytes);
            let (is_odd, value): (bool, U256) = (number.bit(255), number & U256::MAX >> 1);
            let y: Fq = Fq::new(value);
            let (u, v) = (y.square() - 1, D * y.square() + 1);
            let mut x: Fq = u * (u * v).pow(Fq::MODULUS >> 3);
            if v * x.square() != u {
                x *= ROOT_OF_MINUS_ONE;
            }
            x = select(x.value().is_odd() == is_odd, x, -x);
            let is_valid: bool = value < Fq::MODULUS && v * x.square() == u && !(is_odd && x.is_zero());
            if is_valid { Some(EdwardsPoint { x, y, t: x * y, z: 1 }) } else { None }
        }

        pub fn to_bytes(self) -> [u8; 32] {
            let [x, y] = self.affine();
            (y.value() | x.value() << 255).to_le_bytes()
        }

        /// Its x and y.
        pub fn affine(self) -> [Fq; 2] {
            let scale: Fq = self.z.inv().unwrap_or(0);
            [self.x * scale, self.y * scale]
        }

        /// The point (e / g, h / f).
        fn from_fractions(e: Fq, f: Fq, g: Fq, h: Fq) -> Self {
            EdwardsPoint { x: e * f, y: g * h, t: e * h, z: f * g }
        }

        /// The formulas here and below are those of Hisil, Wong, Carter and Dawson (2008), which have no special case.
        pub fn doubled(self) -> Self {
            let (xx, yy) = (self.x.square(), self.y.square());
            Self::from_fractions(xx + yy - (self.x + self.y).square(), self.z.square().double() + xx - yy, xx - yy, xx + yy)
        }

        pub fn times<U: Unsigned>(self, scalar: U) -> Self {
            let mut sum: Self = Self::IDENTITY;
            for bit in (0..U::BITS - scalar.leading_zeros()).rev() {
                sum = sum.doubled();
                if scalar.bit(bit) {
                    sum += self;
                }
            }
            sum
        }
    }

    impl Add for EdwardsPoint {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            let (a, b) = ((self.y - self.x) * (other.y - other.x), (self.y + self.x) * (other.y + other.x));
            let (c, d) = (self.t * other.t * D_DOUBLED, (self.z * other.z).double());
            Self::from_fractions(b - a, d - c, d + c, b + a)
        }
    }

    impl Neg for EdwardsPoint {
        type Output = Self;
        fn neg(self) -> Self { EdwardsPoint { x: -self.x, y: self.y, t: -self.t, z: self.z } }
    }

    impl Sub for EdwardsPoint {
        type Output = Self;
        fn sub(self, other: Self) -> Self { self + -other }
    }

    /// Section 5.1.7, without the cofactor. A signature is the encodings of R and of S.
    pub fn verify(key: [u8; 32], message: &[u8], [r, s]: [[u8; 32]; 2]) -> bool {
        let Some(point) = EdwardsPoint::from_bytes(key) else { return false };
        let mut hasher: Sha512 = Sha512::new();
        hasher.update(&r);
        hasher.update(&key);
        hasher.update(message);
        let (s, k): (U256, U256) = (U256::from_le_bytes(s), Uint::<512>::from_le_bytes(hasher.finish()).modulo(Fr::MODULUS));
        let addends: [EdwardsPoint; 4] = [EdwardsPoint::IDENTITY, EdwardsPoint::GENERATOR, -point, EdwardsPoint::GENERATOR - point];
        let mut sum: EdwardsPoint = EdwardsPoint::IDENTITY;
        for bit in (0..253).rev() {
            sum = sum.doubled() + addends[s.bits(bit, 1) + 2 * k.bits(bit, 1)];
        }
        s < Fr::MODULUS && sum.to_bytes() == r
    }
}
