//! Kernels in which a few names are declared over and over, as every kind of thing.

use fastrand::Rng;
use ptx_tree::{Declaration, Module, check};

/// The globals share names with the locals, the labels and a range of special registers.
const PRELUDE: &str = ".version 8.5\n.target sm_80\n.address_size 64
.global .u32 a = 1, a1 = 2, %q1 = 3;\n.global .u32 b<2>;
.func f() { .reg .b64 p; mov.u64 p, a; st.volatile.global.u32 [p], 4; ret; }
.func b2() { .reg .b64 p; mov.u64 p, a1; st.volatile.global.u32 [p], 5; ret; }\n";

pub const NAMES: [&str; 12] = [
    "a", "a0", "a1", "a01", "b0", "b1", "b2", "f", "%q0", "%q1", "%envreg1", "%envreg2",
];
pub const STEMS: [&str; 4] = ["a", "b", "%q", "%envreg"];

/// The lines of a body, some of them braces.
#[derive(Clone)]
pub struct Kernel(pub Vec<String>);

impl Kernel {
    pub fn module(&self) -> String {
        format!(
            "{PRELUDE}.visible .entry k(.param .u64 p) {{\n.reg .b64 out; .reg .b32 x; .reg .pred go;
ld.param.u64 out, [p]; ld.volatile.u32 x, [out]; setp.eq.u32 go, x, 1;\n{}\nret;\n}}\n",
            self.0.join("\n")
        )
    }

    pub fn passes_check(&self) -> bool {
        let findings = check::check(&Module::parse(self.module()), &Default::default());
        findings.iter().all(|it| it.code == check::Code::HiddenName)
    }

    pub fn hides_global(&self) -> bool {
        (Module::parse(self.module()).declarations()).any(hides_global)
    }

    /// One that passes, and those on the way that did not.
    pub fn generate(random: &mut Rng) -> (Self, Vec<Self>) {
        let (mut kernel, mut refused) = (Self(Vec::new()), Vec::new());
        for _ in 0..3 {
            let mut places = [0, 1].map(|_| random.usize(..=kernel.0.len()));
            places.sort_unstable();
            kernel.0.insert(places[1], "}".into());
            kernel.0.insert(places[0], "{".into());
        }
        let may_hide = random.bool();
        for step in 0..50 {
            let mut longer = kernel.clone();
            for line in lines(random, 10 * (step + 1)) {
                longer.0.insert(random.usize(..=longer.0.len()), line);
            }
            match longer.passes_check() {
                true if !may_hide && longer.hides_global() => {}
                true => kernel = longer,
                false => refused.push(longer),
            }
        }
        (kernel, refused)
    }

    /// The same with a line moved past its neighbours, or with another name in one line.
    pub fn changed(&self, random: &mut Rng) -> Self {
        let mut lines = self.0.clone();
        let at = random.usize(..lines.len());
        if random.bool() {
            let line = lines.remove(at);
            lines.insert(
                (at + random.usize(..7)).saturating_sub(3).min(lines.len()),
                line,
            );
        } else {
            let (old, new) = (pick(random, &NAMES), pick(random, &NAMES));
            let word = format!(" {old}");
            let mut users = lines[at..].iter_mut().filter(|line| line.contains(&word));
            if let Some(line) = users.next() {
                *line = line.replace(&word, &format!(" {new}"));
            }
        }
        Self(lines)
    }
}

/// ptxas confuses such a local with the global, so its code changes if either goes.
pub fn hides_global(declaration: Declaration<'_>) -> bool {
    matches!(declaration, Declaration::Variable(it) if it.hides_global())
}

pub fn pick<'a>(random: &mut Rng, all: &[&'a str]) -> &'a str {
    all[random.usize(..all.len())]
}

/// Every line leaves a mark in the machine code that shows what its name means.
fn lines(random: &mut Rng, mark: usize) -> Vec<String> {
    let (name, stem) = (pick(random, &NAMES), pick(random, &STEMS));
    let shown = format!("st.volatile.u32 [out+{}], x;", 4 * mark);
    // An unused label, which `diff` ignores, changes how ptxas lays code out.
    let label =
        |name: &str, mark| format!(" {name}: st.volatile.u32 [out], {mark}; @go bra {name};");
    let set = |name: &str, mark| format!("mov.u32 {name}, {mark};");
    // ptxas crashes on memory that has a special register's name.
    let is_special = [name, stem].iter().any(|it| it.starts_with("%envreg"));
    let kind = if is_special {
        [0, 1, 11][random.usize(..3)]
    } else {
        random.usize(..12)
    };
    match kind {
        0 => vec![format!(".reg .b32 {name}; {}", set(name, mark))],
        1 => {
            let sets = (0..2).map(|index| set(&format!("{stem}{index}"), mark + index));
            vec![format!(".reg .b32 {stem}<2>; {}", String::from_iter(sets))]
        }
        2 => vec![format!(".shared .u32 {name};")],
        3 => vec![format!(".shared .u32 {stem}<2>;")],
        4 => vec![label(name, mark)],
        5 => vec![label(name, mark), format!("@go bra {name}; {shown}")],
        6 => vec![
            format!("{{ t: .branchtargets {stem}<2>; @go brx.idx x, t; }}"),
            label(&format!("{stem}0"), mark) + &label(&format!("{stem}1"), mark + 1),
        ],
        7 => vec![format!("call {name};")],
        8 => vec![format!("ld.volatile.global.u32 x, [ {name}]; {shown}")],
        9 => vec![format!("st.volatile.shared.u32 [ {name}], {mark};")],
        _ => vec![format!("mov.u32 x, {name}; {shown}")],
    }
}
