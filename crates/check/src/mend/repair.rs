//! Tries small edits on a damaged statement until the grammar takes it.

use super::braces::Event;
use super::cut::{Class, Statement};
use super::lexer::{Kind, Token};
use super::words;
use crate::finding::quoted;
use crate::{Code, Finding, Fix};
use ptx_isa_table::{Opcode, Type, nearest_spelling};
use ptx_tree_records::{Parser, Span};
use ptx_tree_syntax::{self as syntax, Budget, parse_within};

/// In a longer statement, edits are tried only near the place that tree-sitter blames.
const SHORT_STATEMENT: usize = 48;
const NEAR: usize = 3;
/// What all trials may parse, beyond the length of the text.
const TRIAL_BYTES: usize = 2 << 20;
const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("<", ">")];

pub struct Diagnosis {
    pub findings: Vec<Finding>,
    /// What makes the statement parse; nothing if it has to be dropped.
    pub edits: Option<Vec<Fix>>,
    /// Whether the mended statement is surely what was meant.
    pub is_certain: bool,
}

pub struct Grammar {
    parser: tree_sitter::Parser,
    records: Parser,
    trial_bytes: usize,
}

impl Grammar {
    pub fn new(text: &str) -> Self {
        Self {
            parser: syntax::parser(),
            records: Parser::new(),
            trial_bytes: TRIAL_BYTES + text.len(),
        }
    }

    pub fn parses(&mut self, text: &str) -> bool {
        let tree = parse_within(&mut self.parser, text.as_bytes(), &mut Budget::default());
        tree.is_ok_and(|tree| !tree.root_node().has_error())
    }

    /// Whether the statement parses after `edits`, which are in order.
    pub fn takes(&mut self, statement: &Statement<'_>, edits: &[Fix]) -> bool {
        self.parses(&edited(statement, edits))
    }

    /// Whether the edited statement is also an instruction that the ISA table has a form for.
    fn knows(&mut self, statement: &Statement<'_>, edits: &[Fix]) -> bool {
        let module = self.records.parse(edited(statement, edits));
        module
            .instructions()
            .all(|instruction| instruction.form().is_some())
    }

    /// The index of the token at which tree-sitter's first error starts.
    fn blame(&mut self, statement: &Statement<'_>) -> usize {
        let text = edited(statement, &[]);
        let offset =
            parse_within(&mut self.parser, text.as_bytes(), &mut Budget::default()).map(|tree| {
                let mut node = tree.root_node();
                while let Some(child) = node
                    .children(&mut node.walk())
                    .find(|it| it.has_error() || it.is_error())
                {
                    node = child;
                }
                node.start_byte()
            });
        let offset = statement.span().start + offset.unwrap_or_else(|offset| offset) as u32;
        statement
            .tokens
            .partition_point(|it| it.span.end <= offset)
            .min(statement.tokens.len() - 1)
    }
}

fn edited(statement: &Statement<'_>, edits: &[Fix]) -> String {
    let body = if statement.event() == Event::Header {
        "\n{}"
    } else {
        ""
    };
    apply(statement.text, statement.span(), edits) + body
}

/// The text at `span` after `edits`, which are in order.
pub fn apply(text: &str, span: Span, edits: &[Fix]) -> String {
    let mut result = String::with_capacity(span.range().len() + edits.len());
    let mut done = span.start as usize;
    for edit in edits {
        result += &text[done..done.max(edit.span.start as usize)];
        result += &edit.replacement;
        done = done.max(edit.span.end as usize);
    }
    result + &text[done..span.end as usize]
}

/// A possible mistake, and the edits that would undo it.
struct Trial {
    finding: Finding,
    edits: Vec<Fix>,
}

impl Trial {
    fn new(span: Span, replacement: &str, message: String) -> Self {
        let mut finding = Finding::new(Code::Syntax, span, message);
        finding.fix(span, replacement);
        Self {
            edits: Vec::from_iter(finding.fix.clone()),
            finding,
        }
    }

    fn after(token: Token<'_>, insertion: &str, message: String) -> Self {
        Self::new(Span::at(token.span.end), insertion, message)
    }

    /// The edit only stands in for what the author must write.
    fn without_fix(mut self) -> Self {
        self.finding.fix = None;
        self
    }
}

pub fn diagnose(statement: &Statement<'_>, grammar: &mut Grammar) -> Diagnosis {
    let ending = ending(statement);
    if let Some(trial) = ending
        .as_ref()
        .filter(|trial| grammar.takes(statement, &trial.edits))
    {
        return Diagnosis {
            findings: vec![trial.finding.clone()],
            edits: Some(trial.edits.clone()),
            is_certain: true,
        };
    }
    let count = statement.tokens.len();
    let blamed = grammar.blame(statement);
    let is_near = |index: &usize| index.abs_diff(blamed) <= NEAR || count - index <= NEAR;
    let places = (0..count)
        .rev()
        .filter(|index| count <= SHORT_STATEMENT || is_near(index));
    let places = Vec::from_iter(places);
    for ending in std::iter::once(None).chain(ending.as_ref().map(Some)) {
        if let Some(mut trial) = best(trials(statement, &places), ending, statement, grammar) {
            let mut findings = vec![trial.finding];
            if let Some(ending) = ending {
                findings.push(ending.finding.clone());
                trial.edits.extend(ending.edits.clone());
            }
            return Diagnosis {
                findings,
                edits: Some(trial.edits),
                is_certain: false,
            };
        }
    }
    let token = statement.tokens[blamed];
    let message = match (blamed, statement.class) {
        (0, Class::Instruction)
            if token.text != "@" && Opcode::from_name(token.text) == Opcode::Unknown =>
        {
            format!("no statement starts with {}", quoted(token.text))
        }
        (0, _) => format!("this {} is malformed", statement.noun()),
        _ => format!(
            "unexpected {} in this {}",
            quoted(token.text),
            statement.noun()
        ),
    };
    Diagnosis {
        findings: vec![Finding::new(Code::Syntax, token.span, message)],
        edits: None,
        is_certain: false,
    }
}

/// The first trial that gives a known instruction, or else the first that parses.
fn best(
    trials: Vec<Trial>,
    ending: Option<&Trial>,
    statement: &Statement<'_>,
    grammar: &mut Grammar,
) -> Option<Trial> {
    let mut first = None;
    for trial in trials {
        let Some(left) = grammar
            .trial_bytes
            .checked_sub(statement.span().range().len())
        else {
            break;
        };
        grammar.trial_bytes = left;
        let edits = [&trial.edits[..], ending.map_or(&[], |it| &it.edits)].concat();
        if grammar.takes(statement, &edits) {
            if grammar.knows(statement, &edits) {
                return Some(trial);
            }
            first.get_or_insert(trial);
        }
    }
    first
}

/// The end that the statement lacks, if it does.
fn ending(statement: &Statement<'_>) -> Option<Trial> {
    let (last, noun) = (statement.last(), statement.noun());
    let is_unknown_word =
        last.kind == Kind::Word && Opcode::from_name(last.text) == Opcode::Unknown;
    Some(match (statement.class, last.text) {
        (Class::Unterminated, ";") => Trial::new(
            last.span,
            "",
            format!("{} takes no `;`", quoted(statement.first().text)),
        ),
        (Class::Unterminated | Class::Braced, _) | (_, ";") => return None,
        _ if statement.event() == Event::Header => return None,
        _ if statement.tokens.len() == 1 && is_unknown_word => {
            Trial::after(last, ":", "missing `:` after this label".to_owned())
        }
        (_, ":" | "," | ".") => Trial::new(
            last.span,
            ";",
            format!("this {noun} ends in `{}`, not `;`", last.text),
        ),
        (Class::Header, _) => Trial::after(
            last,
            ";",
            "missing a body or `;` after this header".to_owned(),
        ),
        _ => Trial::after(last, ";", format!("missing `;` after this {noun}")),
    })
}

/// The likeliest mistakes first. `places` are indices of tokens.
fn trials(statement: &Statement<'_>, places: &[usize]) -> Vec<Trial> {
    let tokens = &statement.tokens;
    let mut trials = Vec::new();
    let mut each = |make: &dyn Fn(Token<'_>, Option<Token<'_>>) -> Option<Trial>| {
        trials.extend(
            places
                .iter()
                .filter_map(|&index| make(tokens[index], tokens.get(index + 1).copied())),
        );
    };
    let is_directive = statement.class != Class::Instruction;
    let unexpected = |token: Token<'_>| {
        format!(
            "unexpected {} in this {}",
            quoted(token.text),
            statement.noun()
        )
    };

    each(&|token, _| is_directive.then(|| respelled(token))?);
    each(&|token, _| {
        let dotted = format!(".{}", token.text);
        let message = format!("missing `.` before {}", quoted(token.text));
        words::is_known(&dotted).then(|| Trial::new(token.span, &dotted, message))
    });
    for (open, close) in BRACKETS {
        let count = |text| tokens.iter().filter(|token| token.text == text).count();
        if count(open) > count(close) {
            let is_closer = |token: Token<'_>| {
                BRACKETS
                    .iter()
                    .any(|(_, it)| *it == token.text && *it != close)
            };
            each(&|token, _| {
                is_closer(token).then(|| {
                    Trial::new(
                        token.span,
                        close,
                        format!("expected `{close}`, not `{}`", token.text),
                    )
                })
            });
            each(&|token, _| Some(Trial::after(token, close, format!("missing `{close}`"))));
        } else if count(open) < count(close) {
            each(&|token, _| {
                (token.text == close && open == "(" && !is_directive)
                    .then(|| Trial::new(token.span, "", unexpected(token)))
            });
            each(&|token, next| {
                let at = if is_directive {
                    token.span.end
                } else {
                    next?.span.start
                };
                Some(Trial::new(Span::at(at), open, format!("missing `{open}`")))
            });
        }
    }
    each(&|token, next| {
        let message = match next.map_or("", |next| next.text) {
            "," => "two commas in a row",
            "" | ";" | ")" | "}" | "]" => "no comma may follow the last item",
            _ => return None,
        };
        (token.text == ",").then(|| Trial::new(token.span, "", message.to_owned()))
    });
    let comma = |token: Token<'_>| {
        Trial::after(
            token,
            ",",
            format!("missing `,` after {}", quoted(token.text)),
        )
    };
    let ends_item = |token: Token<'_>| {
        token.is_value()
            || token.kind == Kind::Dotted
            || matches!(token.text, "]" | "}" | ")" | ">")
    };
    each(&|token, _| ends_item(token).then(|| comma(token)));
    each(&|token, _| {
        matches!(token.text, "." | ":" | ";").then(|| {
            Trial::new(
                token.span,
                ",",
                format!("expected `,`, not `{}`", token.text),
            )
        })
    });
    each(&|token, _| {
        ends_item(token).then(|| {
            Trial::after(
                token,
                ";",
                format!("missing `;` after this {}", statement.noun()),
            )
        })
    });
    each(&|token, next| {
        let message = format!("missing a value after `{}`", token.text);
        let is_open = token.kind == Kind::Punctuation && token.text != "," && !next?.is_value();
        is_open.then(|| Trial::after(token, " 0", message).without_fix())
    });
    if is_directive {
        let lacking = [
            (" .b32 ", "a type"),
            (" $unnamed ", "a name"),
            (" 1 ", "a number"),
            (" \"\" ", "a string"),
            (" = ", "`=`"),
        ];
        for (filler, what) in lacking {
            each(&|token, _| {
                Some(
                    Trial::after(
                        token,
                        filler,
                        format!("missing {what} after {}", quoted(token.text)),
                    )
                    .without_fix(),
                )
            });
        }
        each(&|token, next| {
            let (next, span) = (next?, token.span.cover(next?.span));
            let message = format!("{} must precede {}", quoted(next.text), quoted(token.text));
            (token.kind == Kind::Dotted && next.kind == Kind::Dotted)
                .then(|| Trial::new(span, &format!("{} {}", next.text, token.text), message))
        });
        each(&|token, _| {
            let message = format!("missing a state space before {}", quoted(token.text));
            let space = if statement.class == Class::Header {
                ".param "
            } else {
                ".global "
            };
            (token.kind == Kind::Dotted)
                .then(|| Trial::new(Span::at(token.span.start), space, message).without_fix())
        });
    }
    each(&|token, _| {
        (token.kind == Kind::Punctuation).then(|| Trial::new(token.span, "", unexpected(token)))
    });
    each(&|token, _| {
        (token.kind != Kind::Punctuation && token.span != statement.first().span)
            .then(|| Trial::new(token.span, "", unexpected(token)))
    });

    // Operands that blanks part, as in other assembly languages.
    let operands = tokens
        .iter()
        .skip_while(|token| token.kind != Kind::Dotted)
        .collect::<Vec<_>>();
    let gaps = operands
        .windows(2)
        .filter(|pair| pair[0].kind != Kind::Dotted && ends_item(*pair[0]));
    let mut commas = gaps
        .filter(|pair| pair[1].is_value() || pair[1].text == "[")
        .map(|pair| comma(*pair[0]));
    trials.extend(commas.next().map(|mut trial| {
        trial.edits.extend(commas.flat_map(|other| other.edits));
        let span = trial
            .edits
            .iter()
            .fold(trial.finding.span, |span, edit| span.cover(edit.span));
        trial
            .finding
            .fix(span, apply(statement.text, span, &trial.edits));
        trial
    }));
    trials
}

fn respelled(token: Token<'_>) -> Option<Trial> {
    if token.kind != Kind::Dotted || words::is_known(token.text) {
        return None;
    }
    let types = Type::DECLARABLE.map(|ty| format!(".{ty}"));
    let mut known: Vec<&str> = words::all().collect();
    known.extend(types.iter().map(String::as_str));
    let nearest = nearest_spelling(token.text, known)?;
    let noun = if words::is_type(nearest) {
        "type"
    } else {
        "directive"
    };
    let mut trial = Trial::new(
        token.span,
        nearest,
        format!("unknown {noun} {}", quoted(token.text)),
    );
    trial.finding.suggest(Some(nearest));
    Some(trial)
}
