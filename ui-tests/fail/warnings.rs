#![deny(deprecated)]

limbfuse::bigint_kernel! {
    fn below_zero() -> bool {
        let mut d = 5;
        d = d - 7;
        d < 0 // error
    }

    fn signed_cast() -> i64 {
        let d = 5 - 7;
        d as i64 // error
    }

    fn lost_writes(xs: &mut [u32; 2], ys: [u32; 2]) {
        for mut x in xs { x += 1; } // error
        for mut y in ys { *y += 1; } // error
    }

    fn unsuspicious(n: u32) -> i64 {
        let mut sum = 0i64;
        for i in 0..9 { sum += i as i64; }
        let d = 5i32 - 7;
        sum + (d < 0) as i64 + (n - 1) as i64
    }

    #[allow(deprecated)]
    fn allowed() -> bool {
        5 < 0
    }

    #[derive(serde::Serialize)] // error
    #[modulus = 101]
    struct StoresItsForm(Uint<32>);
}

fn main() {}
