limbfuse::bigint_kernel! {
    struct A(u32);
    struct Pair<T>(T, T);

    trait Shape { const SIDES: u32; type Unit; fn area(&self) -> u32; }
    trait Solid: Shape {}
    trait Named { fn name(self) -> u32 { 1 } }
    trait Labelled { fn name(self) -> u32 { 2 } }
    trait Generic { fn pick<T>(x: T); }
    trait Both: Field + Unsigned {} // error
    trait Defaulted { type Unit = u32; } // error
    trait Twice { fn a(); fn a(); } // error
    unsafe trait Risky {} // error
    trait Macros { inner!(); } // error

    impl Shape for A {} // error
    impl Shape for u8 { const SIDES: u32 = 1; type Unit = (); fn area(self) -> u32 { 0 } } // error
    impl Solid for u32 {} // error
    impl Named for A { fn nam(self) -> u32 { 3 } } // error
    impl Named for u8 { pub fn name(self) -> u32 { 3 } } // error
    impl Named for u16 { type Unit = u32; } // error
    impl Named for u32 {}
    impl Labelled for u32 {}
    impl<T> Named for Pair<T> {}
    impl Named for Pair<u8> {} // error
    impl<T> Labelled for A {} // error
    impl Labelled for &A {} // error
    impl Generic for A { fn pick<T: Field>(x: T) {} } // error
    impl Missing for A {} // error
    impl Clone for A {} // error
    impl PartialOrd for A {} // error
    impl Sub<Output = A> for A { type Output = A; fn sub(self, other: A) -> A { self } } // error
    impl A { type Unit = u32; } // error
    impl<T: Shape> Labelled for [T::Unit; 2] {} // error
    impl<T: Add<Output = T>> Add for Pair<T> { type Output = Self; fn add(self, other: Self) -> Self { other } }

    #[modulus = 7]
    struct F(Uint<32>);
    impl Mul for F { type Output = F; fn mul(self, other: F) -> F { self } } // error

    fn needs_shape<T: Shape<Unit = bool>>(x: T) {}
    fn sum<T: Add>(x: T) -> T { x + x } // error
    fn unbounded<T>(x: T) -> u32 { x.area() } // error
    fn ordered<T>(x: T) -> bool { x < x } // error
    fn unknown_type<T: Shape>(x: T::Length) {} // error
    fn unknown_output<T: Shape<Length = u32>>() {} // error
    fn as_type(x: Shape) {} // error
    fn opaque(x: impl Shape) {} // error
    fn lifetimes<'a>() {} // error
    fn host_bound<U: Descriptor>() {} // error
    fn late_kind<T: Shape>() where T::Unit: Field {} // error
    fn same<T>(x: T) {}

    fn calls(a: A, mut x: u32) {
        let _ = a + a; // error
        let _ = Pair(a, a) + Pair(a, a); // error
        needs_shape(true); // error
        x.name(); // error
        let _ = <u32 as Named>::area(x); // error
        same(&mut x); // error
    }

    fn open() {
        let _ = Shape::SIDES; // error
    }

    fn open_conversion(x: u32) {
        let _ = x.into(); // error
    }

    #[kernel]
    fn by_trait<T: Shape>(x: u32) {} // error
}

fn main() {}
