//! BN254's base field and its quadratic extension, and what curve formulas need of either.

mod prime {
    limbfuse::bigint_kernel! {
        #[host]
        #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
        pub struct Fq(Uint<256>);

        #[host]
        pub trait Coordinate: Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
            const NOUGHT: Self;
            const UNIT: Self;

            fn inverse(self) -> Option<Self>;

            fn tripled(self) -> Self {
                self + self + self
            }
        }

        impl Coordinate for Fq {
            const NOUGHT: Fq = 0;
            const UNIT: Fq = 1;

            fn inverse(self) -> Option<Fq> {
                self.inv().ok()
            }
        }
    }
}

pub use prime::{Coordinate, Fq};

pub mod extension {
    limbfuse::bigint_kernel! {
        use crate::{Coordinate, Fq};

        /// `re + im * i`, where `i * i` is -1.
        pub struct Complex<F: Coordinate> {
            pub re: F,
            pub im: F,
        }

        pub type Fq2 = Complex<Fq>;

        /// Importers reach both, and can name neither.
        struct Norm<F>(F);

        fn norm<F: Coordinate>(x: Complex<F>) -> Norm<F> {
            Norm(x.re * x.re + x.im * x.im)
        }

        #[host]
        impl<F: Coordinate> Add for Complex<F> {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Complex { re: self.re + other.re, im: self.im + other.im }
            }
        }

        #[host]
        impl<F: Coordinate> Sub for Complex<F> {
            type Output = Self;

            fn sub(self, other: Self) -> Self {
                Complex { re: self.re - other.re, im: self.im - other.im }
            }
        }

        #[host]
        impl<F: Coordinate> Mul for Complex<F> {
            type Output = Self;

            fn mul(self, other: Self) -> Self {
                let (real, imaginary) = (self.re * other.re, self.im * other.im);
                Complex { re: real - imaginary, im: (self.re + self.im) * (other.re + other.im) - real - imaginary }
            }
        }

        impl<F: Coordinate> Coordinate for Complex<F> {
            const NOUGHT: Self = Complex { re: F::NOUGHT, im: F::NOUGHT };
            const UNIT: Self = Complex { re: F::UNIT, im: F::NOUGHT };

            fn inverse(self) -> Option<Self> {
                let scale: F = norm(self).0.inverse()?;
                Some(Complex { re: self.re * scale, im: F::NOUGHT - self.im * scale })
            }
        }
    }
}
