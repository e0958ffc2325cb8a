//! Each random program compiles, and gives the same answers on the CPU and on the device.

macro_rules! program {
    ($name:ident, $lanes:literal, { $($items:tt)* }) => {
        #[test]
        fn $name() {
            limbfuse::bigint_kernel! { $($items)* }

            let numbers = limbfuse_tests::inputs::values::<Big>($lanes, 50);
            let record = |(index, pair): (usize, &[Big])| {
                Record { byte: pair[0].to_limbs()[0] as u8, numbers: [pair[1], pair[0]], count: (index as u64).pow(11) }
            };
            let [expected, found] = limbfuse_tests::devices().map(|device| {
                let mut records: Vec<Record> = numbers.windows(2).enumerate().map(record).collect();
                let kernel = program::load_with(&device, limbfuse::LoadOptions::new().lanes($lanes).residue_engine(true)).unwrap();
                let results = kernel.run(&numbers[1..], &mut records, &[3, 0, u32::MAX, 1 << 31, 9]).unwrap();
                results.to_vec().unwrap().into_iter().zip(records).collect::<Vec<_>>()
            });
            for (instance, (found, expected)) in found.iter().zip(&expected).enumerate() {
                assert_eq!(found, expected, "instance {instance}");
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
