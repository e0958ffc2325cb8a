//! What a random program is made of. `$type$` is an expression, `$mut type$` a variable, and `$block$` statements.

/// Each type, a literal of it, and the expressions that give it.
#[rustfmt::skip]
pub const EXPRESSIONS: &[(&str, &str, &[&str])] = &[
    ("bool", "true", &[
        "$u32$ < $u32$", "$i64$ >= $i64$", "$Big$ <= $Big$", "$Big$ > $u64$", "$Fq$ == $Fq$", "$Record$ != $Record$", "!$bool$",
        "$bool$ && $bool$", "$bool$ || $bool$", "$Big$.bit($u32$ % 99)", "$Small$.is_odd()", "$Small$.inv_mod($Small$).is_ok()",
    ]),
    ("u8", "200u8", &["$u8$ * $u8$", "$u8$ - $u8$", "$u8$ << $u32$", "!$u8$", "$i64$ as u8", "$Record$.byte"]),
    ("u32", "0xffff_fffeu32", &[
        "$u32$ + $u32$", "$u32$ * $u32$", "$u32$ ^ $u32$", "$u32$ >> $u32$", "$u32$ % ($u32$ | 1)", "$i32$ as u32", "$bool$ as u32",
        "$Big$.bits($u32$ % 80, 17)", "$Big$.leading_zeros()", "$Words$[$u32$ % 4]", "table[$u32$ % 5]", "TABLE[$u32$ % 3]",
        "$u64$.count_ones()", "instance() as u32", "{ $mut u32$ += $u32$; $u32$ }",
    ]),
    ("u64", "0x8000_0000_0000_0001u64", &["$u64$ * $u64$", "$u64$ - $u64$", "$u64$ << $u32$", "$i32$ as u64", "$Big$.to_u64()", "$Record$.count"]),
    ("i32", "i32::MIN", &["$i32$ + $i32$", "-$i32$", "$i32$ / ($i32$ | 1)", "$i32$ >> $u32$", "$u32$ as i32", "$Big$.compare($Big$)", "$i32$.max($i32$)"]),
    ("i64", "-3i64", &["$i64$ * $i64$", "$i64$ % ($i64$ | 1)", "$i32$ as i64", "$u8$ as i64", "$u64$ as i64"]),
    ("Small", "Small::MAX", &["$Big$.truncate::<Small>()", "$Small$.gcd($Small$)", "$Small$.pow_mod($u8$ as u32, $Small$ | 1)", "$Fq$.value()"]),
    ("Big", "Big::ONE", &[
        "$Big$ + $Big$", "$Big$ - $u32$", "$Big$ * $u32$", "($Big$ * $Big$).hi", "$Big$ ^ $Big$", "!$Big$", "$Big$ << $u32$ % 150",
        "$Big$.rotate_right($u32$)", "$Big$ % ($Big$ | 2)", "$Small$.widen::<Big>()", "$Record$.numbers[$u32$ % 2]", "mix($Big$, $bool$)",
        "$Big$.div_rem($Small$ + 3)?.0", "$Big$.overflowing_sub($Big$).0", "Big::from($u64$)",
    ]),
    ("Fq", "Fq::ONE", &["$Fq$ * $Fq$", "$Fq$ - $Fq$", "-$Fq$", "$Fq$.square() + 5", "Fq::new($Small$)", "$Fq$.inv().unwrap_or($Fq$)"]),
    ("Words", "[7u32; 4]", &["[$u32$, $u32$, 1, $u32$]", "[$u32$; 4]"]),
    ("Record", "EMPTY", &["Record { byte: $u8$, numbers: [$Big$, $Big$], count: $u64$ }", "Record { count: $u64$, ..$Record$ }"]),
];

/// Expressions of any type, which `$_$` stands for.
pub const OF_ANY_TYPE: &[&str] = &[
    "if $bool$ { $_$ } else { $_$ }",
    "select($bool$, $_$, $_$)",
    "match $u32$ % 5 { 0 => $_$, 1 | 2 if $bool$ => $_$, _ => $_$ }",
    "'value: { if $bool$ { break 'value $_$; } $_$ }",
];

/// `$jump$` leaves a loop if there is one, and `$helper$` is an earlier function.
pub const STATEMENTS: &[&str] = &[
    "$mut _$ = $_$;",
    "$mut Big$ ^= $Big$;",
    "$mut u64$ += $u64$;",
    "$mut Fq$ *= $Fq$;",
    "$mut Words$[$u32$ % 4] -= $u32$;",
    "$mut Record$.numbers[$u32$ % 2] += $Big$;",
    "$mut Big$[$u32$ % 2] = $u32$;",
    "($mut Big$, $mut bool$) = $Big$.overflowing_add($Big$);",
    "swap_if($bool$, &mut $mut Big$, &mut $mut Record$.numbers[1]);",
    "{ let given = $Big$; $mut Big$ = $helper$(given, &mut $mut Record$, table)?; }",
    "if $bool$ { $block$ } else { $block$ }",
    "if let Ok((quotient, _)) = $Big$.div_rem_scalar($u32$ % 3) { $mut Big$ += quotient; $block$ }",
    "for step in (0..$u32$ % 4).rev() { $mut u32$ += step; $loop$ }",
    "for word in $Words$ { $mut u32$ ^= word; $loop$ }",
    "{ let mut fuel = $u32$ % 4; while fuel > 0 { fuel -= 1; $loop$ } }",
    "if $bool$ { $jump$ }",
    "if $u32$ % 16 == 3 { return Ok($Big$); }",
    "if $u32$ % 32 == 5 { return Err(ArithError::User($u32$)); }",
    "$mut u32$ += table[$u32$ % 101 / 20];",
];

pub const DECLARATIONS: &str = "
    pub type Small = Uint<64>;
    pub type Words = [u32; 4];
    #[modulus = 0xffff_ffff_0000_0001]
    pub struct Fq(Small);
    pub struct Record { pub byte: u8, pub numbers: [Big; 2], pub count: u64 }
    const EMPTY: Record = Record { byte: 1, numbers: [2, Big::MAX], count: 3 };
    const TABLE: [u32; 3] = [1, 1 << 31, 77];
    fn mix<U: Unsigned>(x: U, flip: bool) -> U { if flip { !x } else { x.rotate_left(9) } }
    fn seed(x: Big, record: &mut Record, table: &[u32]) -> Result<Big> { record.byte += 1; Ok(x + table[0]) }";

/// Starts a variable of each type from the arguments, named after its type.
pub const OPENING: &str = "
    let (mut v_bool, mut v_u8, mut v_u32, mut v_u64) = (x.is_odd(), record.byte, x.to_u32(), record.count);
    let (mut v_i32, mut v_i64, mut v_Big, mut v_Record) = (x[1] as i32, record.count as i64, x, *record);
    let (mut v_Small, mut v_Words) = (record.numbers[0].truncate::<Small>(), [x[0], x[1], 0, 9]);
    let mut v_Fq = Fq::new(v_Small);";

/// Makes the results depend on every variable.
pub const CLOSING: &str = "
    *record = v_Record;
    record.count ^= v_u64 + v_i64 as u64 * 3 + v_i32 as u64 * 5 + v_bool as u64 + v_u8 as u64 * 7;
    for word in v_Words { v_u32 = v_u32 * 31 + word; }
    Ok(v_Big + v_u32 + (v_Small ^ v_Fq.value()).widen::<Big>())";
