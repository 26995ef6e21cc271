//! Facts against a plain interpreter, which runs generated kernels one thread at a time.

use crate::support::{analyze, find, kernel, plain_cost};
use fastrand::Rng;
use ptx_tree_records::Module;

type Function = fn([u32; 3]) -> u32;

fn bit(value: u32, place: u32) -> u32 {
    value >> place.min(31) & 1
}

fn from_bits(each: impl Fn(u32) -> u32) -> u32 {
    (0..32).map(|place| each(place) << place).sum()
}

fn field(value: u32, start: u32, length: u32, fill: u32) -> u32 {
    from_bits(|place| {
        if place < length && start + place < 32 {
            bit(value, start + place)
        } else {
            fill
        }
    })
}

fn picked_bytes([a, b, selectors]: [u32; 3]) -> u32 {
    let bytes = [a.to_le_bytes(), b.to_le_bytes()].concat();
    from_bits(|place| {
        let selector = selectors >> (place / 8 * 4) & 15;
        bit(
            bytes[selector as usize & 7].into(),
            if selector > 7 { 7 } else { place % 8 },
        )
    })
}

/// `D` is the result; `A`, `B` and `C` are registers, `K` and `L` small constants in the places of
/// `B` and `C`, and `M` a mask in the place of `B`.
#[rustfmt::skip]
const OPERATIONS: &[(&str, Function)] = &[
    ("add.s32 D, A, B;", |[a, b, _]| a.wrapping_add(b)),
    ("add.s32 D, A, M;", |[a, b, _]| a.wrapping_add(b)),
    ("sub.s32 D, A, B;", |[a, b, _]| a.wrapping_sub(b)),
    ("mul.lo.s32 D, A, K;", |[a, b, _]| a.wrapping_mul(b)),
    ("mad.lo.s32 D, A, B, C;", |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
    ("mad.lo.s32 D, A, M, C;", |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
    ("mul.hi.u32 D, A, 0xaaaaaaab;", |[a, ..]| ((u64::from(a) * 0xaaaa_aaab) >> 32) as u32),
    ("mul.hi.s32 D, A, B;", |[a, b, _]| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32),
    ("div.u32 D, A, K+1;", |[a, b, _]| a / (b + 1)),
    ("div.s32 D, A, K+1;", |[a, b, _]| (a as i32 / (b as i32 + 1)) as u32),
    ("rem.u32 D, A, K+1;", |[a, b, _]| a % (b + 1)),
    ("rem.s32 D, A, K+1;", |[a, b, _]| (a as i32 % (b as i32 + 1)) as u32),
    ("and.b32 D, A, B;", |[a, b, _]| a & b),
    ("and.b32 D, A, M;", |[a, b, _]| a & b),
    ("or.b32 D, A, B;", |[a, b, _]| a | b),
    ("or.b32 D, A, M;", |[a, b, _]| a | b),
    ("xor.b32 D, A, B;", |[a, b, _]| a ^ b),
    ("xor.b32 D, A, M;", |[a, b, _]| a ^ b),
    ("not.b32 D, A;", |[a, ..]| !a),
    ("neg.s32 D, A;", |[a, ..]| a.wrapping_neg()),
    ("abs.s32 D, A;", |[a, ..]| (a as i32).unsigned_abs()),
    ("shl.b32 D, A, K;", |[a, b, _]| a << b),
    ("shl.b32 D, A, B;", |[a, b, _]| a.checked_shl(b).unwrap_or(0)),
    ("shr.u32 D, A, K;", |[a, b, _]| a >> b),
    ("shr.s32 D, A, K;", |[a, b, _]| (a as i32 >> b) as u32),
    ("min.s32 D, A, B;", |[a, b, _]| (a as i32).min(b as i32) as u32),
    ("max.u32 D, A, M;", |[a, b, _]| a.max(b)),
    ("bfe.u32 D, A, K, L;", |[a, b, c]| field(a, b, c, 0)),
    ("bfe.s32 D, A, K, L+1;", |[a, b, c]| field(a, b, c + 1, bit(a, b + c))),
    ("bfi.b32 D, A, B, L, 5;", |[a, b, c]| from_bits(|at| if (c..c + 5).contains(&at) { bit(a, at - c) } else { bit(b, at) })),
    ("prmt.b32 D, A, B, C;", picked_bytes),
    ("lop3.b32 D, A, M, C, 0xea;", |[a, b, c]| a & b | c),
    ("lop3.b32 D, A, M, C, 0x6a;", |[a, b, c]| a & b ^ c),
    ("lop3.b32 D, A, B, C, 0x1b;", |[a, b, c]| from_bits(|at| bit(0x1b, 4 * bit(a, at) + 2 * bit(b, at) + bit(c, at)))),
    ("shf.l.wrap.b32 D, A, B, L;", |[a, b, c]| b << c | a.checked_shr(32 - c).unwrap_or(0)),
    ("bmsk.clamp.b32 D, A, K;", |[a, b, _]| from_bits(|at| u32::from(at >= a && at - a < b))),
    ("popc.b32 D, A;", |[a, ..]| a.count_ones()),
    ("clz.b32 D, A;", |[a, ..]| a.leading_zeros()),
    ("brev.b32 D, A;", |[a, ..]| a.reverse_bits()),
    ("bfind.u32 D, A;", |[a, ..]| 31u32.wrapping_sub(a.leading_zeros())),
    ("setp.lt.s32 %p0, A, B; selp.b32 D, A, C, %p0;", |[a, b, c]| if (a as i32) < b as i32 { a } else { c }),
    ("setp.ge.u32 %p0, A, M; selp.b32 D, C, 4, %p0;", |[a, b, c]| if a >= b { c } else { 4 }),
    ("cvt.u16.u32 %h0, A; shr.s16 %h1, %h0, 1; cvt.s32.s16 D, %h1;", |[a, ..]| (a as i16 >> 1) as u32),
    ("cvt.u16.u32 %h0, A; mul.wide.u16 D, %h0, M;", |[a, b, _]| (a & 0xffff) * (b & 0xffff)),
    ("mov.b32 {%h0, %h1}, A; mov.b32 D, {%h1, %h0};", |[a, ..]| a.rotate_left(16)),
];
const MASKS: [u32; 10] = [1, 3, 7, 24, 31, 32, 127, 256, !31, !3];
/// `%r0` is `n`; then come `%tid.x`, `%tid.y`, `%laneid`, `%ctaid.x`, and those that are written.
const FIXED: usize = 5;
const REGISTERS: usize = 11;

#[derive(Clone, Copy)]
enum Input {
    Register(usize),
    Constant(u32),
}

enum Step {
    Set(usize, Function, [Input; 3]),
    /// If the register's bits under the mask are not zero.
    If(usize, u32, Vec<Step>),
    /// Once, and again for each count of the register's low two bits.
    Repeat(usize, Vec<Step>),
    /// The number of the store, and its index.
    Store(usize, usize),
}

struct Generator {
    random: Rng,
    text: String,
    labels: usize,
    /// Each store's bytes, whether it is shared, and whether it is under a branch.
    stores: Vec<(u32, bool, bool)>,
}

impl Generator {
    fn steps(&mut self, depth: usize, is_conditional: bool) -> Vec<Step> {
        (0..self.random.usize(2..10 - 2 * depth))
            .map(|_| self.step(depth, is_conditional))
            .collect()
    }

    fn step(&mut self, depth: usize, is_conditional: bool) -> Step {
        let (register, mask) = (
            self.random.usize(..REGISTERS),
            MASKS[self.random.usize(..MASKS.len())],
        );
        self.labels += 1;
        let (label, test) = (
            self.labels,
            format!("and.b32 %r20, %r{register}, {mask}; setp.eq.u32 %p1, %r20, 0;"),
        );
        match self.random.usize(..14) {
            0 if depth < 2 => {
                self.text += &format!("{test} @%p1 bra L{label};\n");
                let body = self.steps(depth + 1, true);
                self.text += &format!("L{label}:\n");
                Step::If(register, mask, body)
            }
            1 if depth < 2 => {
                let count = format!("%r{}", 30 + depth);
                self.text += &format!("and.b32 {count}, %r{register}, 3;\nL{label}:\n");
                let body = self.steps(depth + 1, is_conditional || ![0, 4].contains(&register));
                self.text += &format!(
                    "sub.s32 {count}, {count}, 1; setp.ge.s32 %p1, {count}, 0; @%p1 bra L{label};\n"
                );
                Step::Repeat(register, body)
            }
            2 => {
                self.text += &format!("{test} @!%p1 ");
                Step::If(register, mask, vec![self.set(true)])
            }
            3..6 => {
                let (bytes, is_shared) = (1 << self.random.u32(..5), self.random.bool());
                let data = if bytes == 16 {
                    "v2.b64 [@], {0, 0}".to_owned()
                } else {
                    format!("b{} [@], 0", 8 * bytes)
                };
                self.text += &match is_shared {
                    true => format!(
                        "mad.lo.u32 %r21, %r{register}, {bytes}, %r22; st.shared.{};\n",
                        data.replace('@', "%r21")
                    ),
                    false => format!(
                        "mad.wide.s32 %rd1, %r{register}, {bytes}, %rd0; st.global.{};\n",
                        data.replace('@', "%rd1")
                    ),
                };
                self.stores.push((bytes, is_shared, is_conditional));
                Step::Store(self.stores.len() - 1, register)
            }
            _ => self.set(false),
        }
    }

    fn set(&mut self, is_guarded: bool) -> Step {
        let choices = OPERATIONS
            .iter()
            .filter(|(text, _)| !is_guarded || text.matches(';').count() == 1);
        let (template, function) = **self.random.choice(&Vec::from_iter(choices)).unwrap();
        let mut inputs = [(); 3].map(|()| Input::Register(self.random.usize(..REGISTERS)));
        let (target, mut text) = (self.random.usize(FIXED..REGISTERS), template.to_owned());
        for (letter, place) in [('A', 0), ('B', 1), ('C', 2), ('K', 1), ('L', 2), ('M', 1)] {
            match letter {
                _ if !template.contains(letter) => continue,
                'K' | 'L' => inputs[place] = Input::Constant(self.random.u32(..9)),
                'M' => inputs[place] = Input::Constant(MASKS[self.random.usize(..MASKS.len())]),
                _ => {}
            }
            text = text.replace(
                letter,
                &match inputs[place] {
                    Input::Register(number) => format!("%r{number}"),
                    Input::Constant(number) => number.to_string(),
                },
            );
        }
        self.text += &(text.replace('D', &format!("%r{target}")) + "\n");
        Step::Set(target, function, inputs)
    }
}

/// Each store that a thread makes: its number, the trips of the loops around it, and its index.
type Trace = Vec<(usize, Vec<u32>, u32)>;

fn run(steps: &[Step], registers: &mut [u32], trips: &[u32], trace: &mut Trace) {
    for step in steps {
        match step {
            Step::Set(target, function, inputs) => {
                registers[*target] = function(inputs.map(|input| match input {
                    Input::Register(number) => registers[number],
                    Input::Constant(number) => number,
                }));
            }
            Step::If(register, mask, body) if registers[*register] & mask != 0 => {
                run(body, registers, trips, trace)
            }
            Step::If(..) => {}
            Step::Repeat(register, body) => {
                (0..=registers[*register] & 3)
                    .for_each(|trip| run(body, registers, &[trips, &[trip]].concat(), trace));
            }
            Step::Store(number, register) => {
                trace.push((*number, trips.to_vec(), registers[*register]))
            }
        }
    }
}

/// Gives how many stores a kernel has, and how many have a known cost.
fn check(seed: u64) -> (usize, usize) {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        text: String::new(),
        labels: 0,
        stores: Vec::new(),
    };
    generator.text += "mov.u32 %r1, %tid.x; mov.u32 %r2, %tid.y; mov.u32 %r3, %laneid; mov.u32 %r4, %ctaid.x; mov.u32 %r22, tile;
        mov.u32 %r5, %r1; mov.u32 %r6, 0; shl.b32 %r7, %r4, 6; add.u32 %r8, %r7, %r1; mad.lo.u32 %r9, %r2, 32, %r3; mov.u32 %r10, %r3;\n";
    let steps = Vec::from_iter((0..3).flat_map(|_| generator.steps(0, false)));
    let Generator {
        mut random,
        text,
        stores,
        ..
    } = generator;
    let (width, height) = [(64, 1), (16, 4), (32, 2), (8, 8)][random.usize(..4)];
    let text = kernel(&text);
    let module = Module::parse(&text);
    let analysis = analyze(&module, "k", Some(&format!("{width},{height}")));
    let places = find(&analysis, "st.");
    let bounds = |store: usize| {
        analysis
            .accesses(places[store])
            .find_map(|it| it.sectors().or(it.bank_ways()))
    };

    for _ in 0..2 {
        let (n, block) = (random.u32(100..999), random.u32(100..999));
        let mut executions = std::collections::BTreeMap::<_, [Vec<(u32, i64)>; 2]>::new();
        for thread in 0..64 {
            let (x, y, lane, mut trace) =
                (thread % width, thread / width, thread % 32, Trace::new());
            run(
                &steps,
                &mut [
                    n,
                    x,
                    y,
                    lane,
                    block,
                    x,
                    0,
                    block << 6,
                    (block << 6) + x,
                    32 * y + lane,
                    lane,
                ],
                &[],
                &mut trace,
            );
            for (store, trips, index) in trace {
                let address = i64::from(index as i32) * i64::from(stores[store].0);
                executions.entry((store, trips)).or_default()[thread as usize / 32]
                    .push((lane, address));
            }
        }
        for ((store, _), warps) in executions {
            let (bytes, is_shared, is_conditional) = stores[store];
            let context = format!(
                "store {store} of seed {seed}, n = {n}, block {block} of {width} by {height}:\n{text}"
            );
            let warps = warps.iter().filter(|lanes| !lanes.is_empty());
            if analysis.divergent(places[store]) == Some(false) {
                assert!(warps.clone().all(|lanes| lanes.len() == 32), "{context}");
            }
            // Indices are taken not to wrap.
            if warps
                .clone()
                .flatten()
                .any(|(_, address)| address.abs() > 1 << 27)
            {
                continue;
            }
            let cost = |lanes: &Vec<_>| plain_cost(lanes, bytes, is_shared);
            let worst = warps.clone().map(cost).max().unwrap();
            if let Some(bounds) = bounds(store) {
                assert!(
                    worst <= bounds.most && (worst >= bounds.least || is_conditional),
                    "{worst} for {bounds:?}, {context}"
                );
            }
            for pair in warps.flat_map(|lanes| lanes.windows(2)) {
                let predicted = analysis
                    .stride(places[store])
                    .map(|stride| stride * i64::from(pair[1].0 - pair[0].0));
                assert!(
                    predicted.is_none_or(|it| it == pair[1].1 - pair[0].1),
                    "{predicted:?} for {pair:?}, {context}"
                );
            }
        }
    }
    (
        stores.len(),
        (0..stores.len())
            .filter_map(|store| bounds(store)?.exact())
            .count(),
    )
}

#[test]
fn facts_hold_on_every_run() {
    let seeds = std::env::var("PTX_SEEDS").map_or(150, |count| count.parse().unwrap());
    let (stores, known) = (0..seeds)
        .map(check)
        .fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    assert!(
        3 * known > 2 * stores,
        "only {known} of {stores} costs are known"
    );
}
