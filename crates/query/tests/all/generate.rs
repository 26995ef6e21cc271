//! Queries with every kind of part, in odd combinations.

use fastrand::Rng;

const ROOTS: &[&str] = &[
    "instruction",
    "instruction",
    "instruction",
    "label",
    "comment",
    "function",
    "block",
    "statement",
    "_",
    "module",
    "loc_directive",
    "operand",
    "expression",
    "variable_declaration",
    "statement/label",
    "vector",
    "ERROR",
];

/// What may stand in a node, some of it behind a field.
fn children(kind: &str) -> &'static [&'static str] {
    match kind {
        "instruction" => &[
            "opcode",
            "opcode: opcode",
            "register",
            "guard",
            "guard: guard",
            "type",
            "modifier: _",
            "operand",
            "operand: _",
            "operand: register",
            "address",
            "vector",
            "expression",
            "_",
            "comment",
            "\",\"",
            "\";\"",
            "target: _",
        ],
        "function" => &[
            "identifier",
            "name: _",
            "block",
            "body: block",
            "body: _",
            "_",
            "parameter_list",
            "\".entry\"",
            "linkage",
        ],
        "block" | "module" | "statement" | "ERROR" => &[
            "instruction",
            "instruction",
            "label",
            "block",
            "comment",
            "_",
            "statement",
            "function",
            "loc_directive",
            "pragma_directive",
        ],
        "_" => &[
            "instruction",
            "label",
            "block",
            "comment",
            "_",
            "register",
            "\"{\"",
            "\"}\"",
            "name: identifier",
            "MISSING",
        ],
        "operand" | "vector" | "address" => &["register", "integer", "_", "identifier"],
        "expression" => &["integer", "expression"],
        "guard" => &["predicate: _", "\"!\"", "register"],
        "label" => &["name: identifier", "\":\""],
        "loc_directive" => &["integer", "line: _", "inlined_at", "_"],
        "variable_declaration" => &[
            "declarator",
            "declarator: _",
            "type: type",
            "state_space",
            "\",\"",
        ],
        "declarator" => &["identifier", "name: _", "dimension", "value: _"],
        "parameter_list" => &["parameter", "\",\"", "\")\""],
        _ => &[],
    }
}

pub fn query(rng: &mut Rng) -> String {
    let mut writer = Writer {
        fancy: rng.usize(2..14),
        rng,
        captures: Vec::new(),
    };
    let mut pattern = match writer.rng.usize(..3) {
        0 => format!("({})", writer.siblings(0, ROOTS)),
        _ => writer.part(0, ROOTS),
    };
    while !writer.captures.is_empty() && writer.rng.usize(..3) == 0 {
        pattern = format!("({pattern} {})", writer.predicate());
    }
    pattern
}

struct Writer<'a> {
    rng: &'a mut Rng,
    /// One part in this many is quantified.
    fancy: usize,
    captures: Vec<char>,
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn sometimes(&mut self, one_in: usize, text: &'static str) -> &'static str {
        if self.rng.usize(..one_in) == 0 {
            text
        } else {
            ""
        }
    }

    fn siblings(&mut self, depth: usize, kinds: &[&str]) -> String {
        let mut parts = self.part(depth + 1, kinds);
        for _ in 0..self.pick(&[0, 0, 1, 1, 1, 2]) {
            parts = format!(
                "{parts} {} {}",
                self.sometimes(2, "."),
                self.part(depth + 1, kinds)
            );
        }
        parts
    }

    fn part(&mut self, depth: usize, kinds: &[&str]) -> String {
        let chosen = self.pick(kinds);
        let (field, kind) = chosen.split_at(chosen.find(": ").map_or(0, |colon| colon + 2));
        let is_shallow = depth < 3;
        let body = match self.rng.usize(..12) {
            0 if is_shallow => format!(
                "[{} {}]",
                self.part(depth + 1, kinds),
                self.part(depth + 1, kinds)
            ),
            1 if is_shallow => format!("({})", self.siblings(depth + 1, kinds)),
            _ if kind.starts_with('"') => kind.into(),
            2 | 3 if kind == "_" => format!("{field}_"),
            2 if kind == "instruction" => {
                format!("({kind} !{})", self.pick(&["guard", "operand", "modifier"]))
            }
            4..9 if is_shallow && !children(kind).is_empty() => {
                let (first, last) = (self.sometimes(6, "."), self.sometimes(6, "."));
                format!(
                    "{field}({kind} {first} {} {last})",
                    self.siblings(depth, children(kind))
                )
            }
            _ => format!("{field}({kind})"),
        };
        let quantifier = self.pick(&["?", "+", "*"]);
        let mut part = body + self.sometimes(self.fancy, quantifier);
        while self.rng.usize(..5) < 2 {
            let name = self.pick(&['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']);
            self.captures.push(name);
            part = format!("{part} @{name}");
        }
        part
    }

    fn predicate(&mut self) -> String {
        let captures = self.captures.clone();
        let (a, b) = (self.pick(&captures), self.pick(&captures));
        let not = self.sometimes(3, "not-");
        match self.rng.usize(..4) {
            0 => format!(r#"(#{not}match? @{a} "[0-4a-d].?$")"#),
            1 => format!(r#"(#{not}any-of? @{a} "mov" "add" ".u32" "ret;" ",")"#),
            _ => format!("(#{not}eq? @{a} @{b})"),
        }
    }
}
