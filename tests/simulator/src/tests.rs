//! The simulator must refuse each fault that it claims to find.

use crate::launch::launch;
use crate::memory::Allocation;
use crate::module::Module;
use crate::thread::Halt;

/// Runs one warp, with `%out` pointing at 32 words and `%lane` set.
fn run(body: &str) -> Result<Vec<u32>, String> {
    let prologue =
        ".shared .b8 room[512]; ld.param.u64 %out, [out]; mov.u32 %lane, %tid.x; mad.wide.u32 %mine, %lane, 4, %out;";
    let module = Module::parse(&format!(".visible .entry k(.param .u64 out) {{ {prologue} {body} ret; }}"))?;
    let out = Allocation::holding(&[0; 128]);
    match launch(&module, &module.functions["k"], 1, 32, 0, &[&out.address().to_le_bytes()]) {
        // SAFETY: `out` is live and holds 32 aligned words.
        Ok(()) => Ok(unsafe { std::slice::from_raw_parts(out.address() as *const u32, 32) }.to_vec()),
        Err(Halt::Broken(reason)) => Err(reason),
        Err(Halt::Trap) => Err("trap".to_owned()),
    }
}

#[test]
fn shuffles_stay_inside_their_segments() {
    let up = run("shfl.sync.up.b32 %r|%p, %lane, 1, 7168, -1; st.global.u32 [%mine], %r;").unwrap();
    assert_eq!(up[..8], [0, 0, 1, 2, 4, 4, 5, 6]);
    let down = run("shfl.sync.down.b32 %r|%p, %lane, 1, 7199, -1; st.global.u32 [%mine], %r;").unwrap();
    assert_eq!(down[..8], [1, 2, 3, 3, 5, 6, 7, 7]);
    let indexed = run("shfl.sync.idx.b32 %r|%p, %lane, 6, 7199, -1; st.global.u32 [%mine], %r;").unwrap();
    assert_eq!(indexed[..8], [2, 2, 2, 2, 6, 6, 6, 6]);
}

#[test]
fn dot_products_pick_their_parts_and_signs() {
    let sums = [
        ("dp4a.u32.u32", 2 * 3 + 255 * 7 + 255 * 254),
        ("dp4a.s32.s32", 2 * 3 - 7 + 2),
        ("dp2a.lo.u32.u32", 2 * 3 + 65535 * 5),
        ("dp2a.hi.s32.u32", 2 * 7 - 254),
        ("dp2a.hi.u32.s32", 2 * 7 - 65535 * 2),
    ];
    for (mnemonic, sum) in sums {
        let found = run(&format!("{mnemonic} %r, 0xffff0002, 0xfe070503, 100; st.global.u32 [%mine], %r;")).unwrap();
        assert_eq!(found[0] as i32, sum + 100, "{mnemonic}");
    }
}

#[test]
fn a_copy_arrives_only_when_its_group_is_awaited() {
    let after_waiting_for_all_but = |left: u32| {
        run(&format!(
            "cp.async.cg.shared.global [room], [%out], 16; cp.async.commit_group; cp.async.wait_group {left};
             ld.shared.u32 %r, [room]; cp.async.wait_group 0; st.global.u32 [%mine], %r;"
        ))
        .unwrap()[0]
    };
    assert_eq!([0, 1].map(after_waiting_for_all_but), [0, 0xa5a5a5a5]);
}

#[test]
fn each_fault_is_named() {
    let faults = [
        ("sin.approx.f32 %f, %f;", "unknown instruction"),
        ("st.global.u32 [%mine+4], 0;", "out of range"),
        ("ld.global.v2.u32 {%a, %b}, [%out+4];", "misaligned"),
        ("add.u32 %a, 1, 2; addc.u32 %a, 1, 2;", "carry"),
        ("add.cc.u32 %a, 1, 2; addc.u32 %a, 1, 2; addc.u32 %a, 1, 2;", "carry"),
        ("add.cc.u32 %a, 1, 2; subc.u32 %a, 1, 2;", "carry"),
        ("setp.gt.u32 %p, %lane, 1; @%p ret; shfl.sync.idx.b32 %a, 0, 2, 31, 3;", "outside the mask"),
        ("vote.sync.ballot.b32 %a, 1, 1;", "outside its own mask"),
        ("setp.eq.u32 %p, %lane, 5; @%p ret; vote.sync.ballot.b32 %a, 1, -1;", "deadlock"),
        ("add.u32 %to, room, 4; cp.async.cg.shared.global [%to], [%out], 16;", "misaligned or out of range"),
        ("cp.async.cg.shared.global [room], [%out], 16;", "ended before its copies"),
        ("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%a,%b,%c,%d}, [%lane];", "misaligned or out of range"),
        ("again: bra again;", "step limit"),
        ("trap;", "trap"),
    ];
    for (body, expected) in faults {
        let reason = run(body).unwrap_err();
        assert!(reason.contains(expected), "`{body}` gave `{reason}`");
    }
}
