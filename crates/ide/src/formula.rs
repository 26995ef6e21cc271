//! The shortest way to write a truth table of three inputs.

use std::sync::LazyLock;

/// The tables of the inputs themselves, by `lop3`'s definition.
const INPUTS: [u8; 3] = [0xF0, 0xCC, 0xAA];

/// Each with its price. The prices make `a & b | ~a & c` win over `c ^ a & (b ^ c)`.
type Operator = (char, u32, fn(u8, u8) -> u8);
const OPERATORS: [Operator; 3] = [
    ('&', 3, |a, b| a & b),
    ('|', 3, |a, b| a | b),
    ('^', 4, |a, b| a ^ b),
];
const PRICE_OF_NOT: u32 = 1;

/// The last step to a table. Its operands are tables too.
#[derive(Clone, Copy)]
enum Step {
    Input(usize),
    Not(u8),
    Binary(u8, char, u8),
}

/// For each table, the price and the last step of its cheapest formula.
static CHEAPEST: LazyLock<[Option<(u32, Step)>; 256]> = LazyLock::new(|| {
    let mut cheapest = [None; 256];
    for (input, table) in INPUTS.into_iter().enumerate() {
        cheapest[usize::from(table)] = Some((0, Step::Input(input)));
    }
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        let known = (0..=u8::MAX).filter_map(|it| Some((it, cheapest[usize::from(it)]?.0)));
        let known = Vec::from_iter(known);
        let mut offer = |table: u8, price, step| {
            if cheapest[usize::from(table)].is_none_or(|(best, _)| price < best) {
                cheapest[usize::from(table)] = Some((price, step));
                has_improved = true;
            }
        };
        for (index, &(left, left_price)) in known.iter().enumerate() {
            offer(!left, left_price + PRICE_OF_NOT, Step::Not(left));
            for &(right, right_price) in &known[..index] {
                for (symbol, price, apply) in OPERATORS {
                    let step = Step::Binary(left, symbol, right);
                    offer(apply(left, right), left_price + right_price + price, step);
                }
            }
        }
    }
    cheapest
});

/// `table` as a C expression over `inputs`.
pub(crate) fn formula(table: u8, inputs: &[String; 3]) -> String {
    match table {
        0 => "0".into(),
        u8::MAX => "~0".into(),
        _ => spell(table, None, inputs),
    }
}

fn step(table: u8) -> Step {
    CHEAPEST[usize::from(table)]
        .expect("the operators reach every table")
        .1
}

fn spell(table: u8, within: Option<char>, inputs: &[String; 3]) -> String {
    match step(table) {
        Step::Input(input) => inputs[input].clone(),
        Step::Not(operand) => format!("~{}", spell(operand, Some('~'), inputs)),
        Step::Binary(_, symbol, _) => {
            let mut terms = terms(table, symbol);
            terms.sort_by_key(|&term| inputs_of(term));
            let terms = terms
                .into_iter()
                .map(|term| spell(term, Some(symbol), inputs));
            let text = Vec::from_iter(terms).join(&format!(" {symbol} "));
            if within.is_some() {
                format!("({text})")
            } else {
                text
            }
        }
    }
}

/// The operands of a chain of one operator.
fn terms(table: u8, operator: char) -> Vec<u8> {
    match step(table) {
        Step::Binary(left, symbol, right) if symbol == operator => {
            [terms(left, operator), terms(right, operator)].concat()
        }
        _ => vec![table],
    }
}

/// The inputs that a table depends on, in order.
fn inputs_of(table: u8) -> Vec<usize> {
    let depends_on =
        |&input: &usize| (table & INPUTS[input]) >> (4 >> input) != table & !INPUTS[input];
    (0..INPUTS.len()).filter(depends_on).collect()
}
