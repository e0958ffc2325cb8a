mod control {
    limbfuse::bigint_kernel! {
        type U = Uint<256>;

        fn leaks(key: Secret<U>, word: Secret<u32>, table: &[U]) -> U {
            if key.is_odd() {} // error
            while word > 0 {} // error
            let _ = key.is_zero() && true; // error
            let _ = table[word]; // error
            for _ in 0..word {} // error
            match word { 0 => {} _ => {} } // error
            assert!(key > 1); // error
            let Secret { value } = key; // error
            let _ = Secret { value: 1u32 }; // error
            let _ = key.value; // error
            key // error
        }
    }
}

mod operations {
    limbfuse::bigint_kernel! {
        type U = Uint<256>;

        fn leaks(key: Secret<U>, word: Secret<u32>, n: U, bytes: Secret<[u8; 4]>) {
            let _ = key / n; // error
            let _ = n.gcd(key); // error
            let _ = key.inv_mod(n); // error
            let _ = key.leading_zeros(); // error
            let _ = n << word; // error
            let _ = word % 10; // error
            let _ = 1u32 << word; // error
            let _ = word.pow(2); // error
            let _ = bytes[1..]; // error
            let _: Secret<U> = n.pow_mod(3, key); // error
            let _: Secret<U> = n; // error
        }

        fn writes(mut key: Secret<[u8; 4]>, mut open: [U; 2], flag: Secret<bool>) {
            key[0] = Secret::new(1); // error
            swap_if(flag, &mut open[0], &mut open[1]); // error
            open[0] = select(flag, open[0], open[1]); // error
        }
    }
}

mod inside_others {
    limbfuse::bigint_kernel! {
        struct Key { d: Secret<u32> }
        const KNOWN: Key = Key { d: Secret::new(1) };

        fn prints(key: Secret<u32>) { println!("{key}"); } // error
        fn debugs(key: Key) { dbg!(key); } // error
        fn compares(a: Key, b: Key) -> bool { a == b } // error
        fn asserts(a: Secret<u32>, b: Secret<u32>) { assert_eq!(a, b); } // error
        fn matches(key: Key) -> bool { matches!(key, KNOWN) } // error
    }
}

mod through_generics {
    limbfuse::bigint_kernel! {
        fn same<T>(a: T, b: T) -> bool { a == b }
        fn show<T>(a: T) { println!("{a:?}"); }
        fn smaller<T: PartialOrd>(a: T, b: T) -> bool { a < b }

        #[kernel] fn compares(a: Secret<u32>) -> bool { same(a, a) } // error
        #[kernel] fn prints(a: Secret<u32>) { show((a, 1)) } // error
        #[kernel] fn orders(a: Secret<u32>) -> bool { smaller(a, a) } // error
    }
}

fn main() {}
