//! Tries small edits on a damaged statement until the grammar takes it.

use super::diagnosis::Diagnosis;
use super::grammar::{Effort, Grammar};
use super::statement::{Class, Event, Statement};
use super::{mistakes, words};
use crate::edited::Edited;
use crate::finding::{Code, Finding, Fix};
use crate::wording::quoted;
use ptx_isa_table::{Type, nearest_spelling};
use ptx_tree_records::Span;
use ptx_tree_syntax::{Token, TokenKind};

/// In a longer statement, edits are tried only [`NEAR`] its end and the token that tree-sitter blames.
const SHORT_STATEMENT: usize = 48;
const NEAR: usize = 6;
const MOST_REPAIRS: usize = 6;
const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("<", ">")];
/// What a directive may lack, and text that stands in for it.
const PARTS: [(&str, &str); 6] = [
    ("a type", " .b32 "),
    ("a name", " $unnamed "),
    ("a number", " 1 "),
    ("a string", " \"\" "),
    ("`=`", " = "),
    ("`,`", ", "),
];

pub(super) fn diagnose(statement: &Statement<'_>, grammar: &mut Grammar) -> Diagnosis {
    let known = mistakes::find(statement, grammar).into_iter();
    let mut found = Vec::from_iter(known.map(Diagnosis::from));
    let ending = ending(statement);
    if let Some(first) = found.first_mut() {
        let Some(edits) = &first.edits else {
            return found.swap_remove(0);
        };
        if !grammar.takes(statement, edits) {
            first.edits = None;
        }
    } else if ending
        .as_ref()
        .is_some_and(|it| grammar.takes(statement, it.edits()))
    {
        found.extend(ending.map(|it| Diagnosis {
            is_guess: false,
            ..it
        }));
        return found.swap_remove(0);
    }
    let blamed = grammar.blame(statement);
    if found.is_empty() || grammar.effort == Effort::Alternatives {
        found.extend(repairs(statement, blamed, &[], grammar));
    }
    if let Some(ending) = ending.filter(|_| found.is_empty()) {
        found = repairs(statement, blamed, ending.edits(), grammar);
        if let Some(first) = found.first_mut() {
            first.edits = Some([first.edits(), ending.edits()].concat());
            first.findings.extend(ending.findings);
        }
    }
    let mut found = found.into_iter();
    let mut best = found
        .next()
        .unwrap_or_else(|| unexplained(statement, blamed).into());
    let others = found
        .flat_map(|it| it.findings)
        .filter(|it| it.fix.is_some());
    best.findings[0].alternatives.extend(others);
    best
}

fn unexplained(statement: &Statement<'_>, blamed: usize) -> Finding {
    let (token, first) = (statement.tokens[blamed], statement.first());
    let message = match (first.text, statement.class) {
        (".param" | ")", Class::Header) => {
            "this list of parameters has no `.entry name(` or `.func name(` before it".to_owned()
        }
        _ if blamed > 0 => unexpected(token, statement),
        (word, Class::Instruction) if word != "@" && !words::is_opcode(word) => {
            format!("no statement starts with {}", quoted(word))
        }
        _ => format!("this {} is malformed", statement.noun()),
    };
    Finding::new(Code::Syntax, token.span, message)
}

fn unexpected(token: Token<'_>, statement: &Statement<'_>) -> String {
    format!(
        "unexpected {} in this {}",
        quoted(token.text),
        statement.noun()
    )
}

/// The trials that parse together with `others`; first those that give a known instruction.
fn repairs(
    statement: &Statement<'_>,
    blamed: usize,
    others: &[Fix],
    grammar: &mut Grammar,
) -> Vec<Diagnosis> {
    let wanted = match grammar.effort {
        Effort::FirstRepair => 1,
        Effort::Alternatives => MOST_REPAIRS,
    };
    let (mut known, mut unknown) = (Vec::new(), Vec::new());
    for (earlier, trial) in Trials::of(statement, blamed).into_iter().enumerate() {
        if known.len() == wanted || !grammar.may_try(statement, earlier) {
            break;
        }
        let edits = [trial.edits(), others].concat();
        match grammar.takes(statement, &edits) {
            true if grammar.knows(statement, &edits) => known.push(trial),
            true => unknown.push(trial),
            false => {}
        }
    }
    known.into_iter().chain(unknown).take(wanted).collect()
}

/// The end that the statement lacks, if it does.
fn ending(statement: &Statement<'_>) -> Option<Diagnosis> {
    let (last, noun) = (statement.last(), statement.noun());
    let is_label =
        statement.tokens.len() == 1 && last.kind == TokenKind::Word && !words::is_opcode(last.text);
    Some(match (statement.class, last.text) {
        (Class::Unterminated, ";") => Diagnosis::replace(
            last.span,
            "",
            format!("{} takes no `;`", quoted(statement.first().text)),
        ),
        (Class::Unterminated | Class::Braced, _) | (_, ";") => return None,
        (Class::Header, _) if statement.event() != Event::Declaration => return None,
        _ if is_label => Diagnosis::append(last, ":", "missing `:` after this label"),
        (_, end @ (":" | "," | ".")) => Diagnosis::replace(
            last.span,
            ";",
            format!("this {noun} ends in `{end}`, not `;`"),
        ),
        (Class::Header, _) => {
            Diagnosis::append(last, ";", "missing a body or `;` after this header")
        }
        _ => Diagnosis::append(last, ";", format!("missing `;` after this {noun}")),
    })
}

/// Possible mistakes, the likeliest first.
struct Trials<'a> {
    statement: &'a Statement<'a>,
    /// The tokens to edit, from the last, each with the next.
    places: Vec<(Token<'a>, Option<Token<'a>>)>,
    found: Vec<Diagnosis>,
}

impl<'a> Trials<'a> {
    fn of(statement: &'a Statement<'a>, blamed: usize) -> Vec<Diagnosis> {
        let (tokens, count) = (&statement.tokens, statement.tokens.len());
        let is_near = |index: &usize| {
            count <= SHORT_STATEMENT || index.abs_diff(blamed) <= NEAR || count - index <= NEAR
        };
        let places = (0..count).rev().filter(is_near);
        let mut trials = Self {
            statement,
            places: places
                .map(|index| (tokens[index], tokens.get(index + 1).copied()))
                .collect(),
            found: Vec::new(),
        };
        trials.spellings();
        trials.brackets();
        trials.separators();
        if statement.class != Class::Instruction {
            trials.parts_of_directives();
        }
        trials.removals();
        trials.found.extend(all_commas(statement));
        trials.found
    }

    fn each(&mut self, make: impl Fn(Token<'a>, Option<Token<'a>>) -> Option<Diagnosis>) {
        self.found.extend(
            self.places
                .iter()
                .filter_map(|&(token, next)| make(token, next)),
        );
    }

    fn spellings(&mut self) {
        let (statement, is_code) = (self.statement, self.statement.class == Class::Instruction);
        self.each(|token, _| respelled(token).filter(|_| !is_code));
        self.each(|token, _| {
            let dotted = format!(".{}", token.text);
            let message = format!("missing `.` before {}", quoted(token.text));
            words::is_known(&dotted).then(|| Diagnosis::replace(token.span, &dotted, message))
        });
        self.each(|token, _| {
            let gap = blank_after(token, statement).filter(|_| token.text == ".")?;
            Some(Diagnosis::replace(
                gap,
                "",
                "no space may follow a modifier's `.`",
            ))
        });
    }

    fn brackets(&mut self) {
        let statement = self.statement;
        let count = |text| statement.tokens.iter().filter(|it| it.text == text).count();
        for (open, close) in BRACKETS {
            if count(open) > count(close) {
                self.each(|token, next| {
                    let is_doubled = (token.text, next?.text) == (open, open);
                    is_doubled
                        .then(|| Diagnosis::replace(token.span, "", unexpected(token, statement)))
                });
                self.each(|token, _| {
                    let is_other =
                        token.text != close && BRACKETS.iter().any(|(_, it)| *it == token.text);
                    let message = format!("expected `{close}`, not `{}`", token.text);
                    is_other.then(|| Diagnosis::replace(token.span, close, message))
                });
                self.each(|token, _| {
                    Some(Diagnosis::append(
                        token,
                        close,
                        format!("missing `{close}`"),
                    ))
                });
            } else if count(open) < count(close) {
                self.each(|token, next| {
                    // An operand's bracket follows a blank or a comma, and a declaration's its name.
                    let at = match statement.class {
                        Class::Instruction if token.touches(next?) && token.text != "," => {
                            return None;
                        }
                        Class::Instruction => next?.span.start,
                        _ => token.span.end,
                    };
                    Some(Diagnosis::replace(
                        Span::at(at),
                        open,
                        format!("missing `{open}`"),
                    ))
                });
            }
        }
    }

    fn separators(&mut self) {
        let noun = self.statement.noun();
        self.each(|token, next| {
            let message = match next.map_or("", |next| next.text) {
                "," => "two commas in a row",
                "" | ";" | ")" | "}" | "]" => "no comma may follow the last item",
                _ => return None,
            };
            (token.text == ",").then(|| Diagnosis::replace(token.span, "", message))
        });
        self.each(|token, _| ends_item(token).then(|| comma(token)));
        self.each(|token, _| {
            let message = format!("expected `,`, not `{}`", token.text);
            matches!(token.text, "." | ":" | ";")
                .then(|| Diagnosis::replace(token.span, ",", message))
        });
        self.each(|token, _| {
            ends_item(token)
                .then(|| Diagnosis::append(token, ";", format!("missing `;` after this {noun}")))
        });
        self.each(|token, next| {
            let is_open = token.kind == TokenKind::Mark && token.text != "," && !is_value(next?);
            let message = format!("missing a value after `{}`", token.text);
            is_open.then(|| Diagnosis::append(token, " 0", message).without_fix())
        });
    }

    fn parts_of_directives(&mut self) {
        for (part, stand_in) in PARTS {
            self.each(|token, _| {
                let message = format!("missing {part} after {}", quoted(token.text));
                Some(Diagnosis::append(token, stand_in, message).without_fix())
            });
        }
        self.each(|token, next| {
            let next = next
                .filter(|next| (token.kind, next.kind) == (TokenKind::Dotted, TokenKind::Dotted))?;
            let message = format!("{} must precede {}", quoted(next.text), quoted(token.text));
            Some(Diagnosis::replace(
                token.span.cover(next.span),
                &format!("{} {}", next.text, token.text),
                message,
            ))
        });
        let space = match self.statement.class {
            Class::Header => ".param ",
            _ => ".global ",
        };
        self.each(|token, _| {
            let message = format!("missing a state space before {}", quoted(token.text));
            let trial = Diagnosis::replace(Span::at(token.span.start), space, message);
            (token.kind == TokenKind::Dotted).then(|| trial.without_fix())
        });
    }

    fn removals(&mut self) {
        let statement = self.statement;
        let removal =
            |token: Token<'_>| Diagnosis::replace(token.span, "", unexpected(token, statement));
        self.each(|token, _| (token.kind == TokenKind::Mark).then(|| removal(token)));
        self.each(|token, next| {
            let (gap, both) = (blank_after(token, statement)?, token.span.cover(next?.span));
            let message = format!("a space splits {}", quoted(&statement.text[both.range()]));
            (ends_item(token) && is_value(next?)).then(|| Diagnosis::replace(gap, "", message))
        });
        self.each(|token, _| {
            (token.kind != TokenKind::Mark && token.span != statement.first().span)
                .then(|| removal(token))
        });
        if statement.class != Class::Instruction {
            for (part, stand_in) in PARTS {
                self.each(|token, _| {
                    let message = format!("expected {part}, not {}", quoted(token.text));
                    Some(Diagnosis::replace(token.span, stand_in, message).without_fix())
                });
            }
        }
        // A line that has strayed into a statement of several.
        let lines = statement
            .tokens
            .chunk_by(|_, next| !next.starts_line)
            .skip(1);
        self.found.extend(
            lines
                .take(SHORT_STATEMENT)
                .filter(|line| {
                    words::starts_statement(line[0].text)
                        && !matches!(line[0].text, ".param" | ".reg")
                })
                .map(|line| {
                    let span = line[0].span.cover(line[line.len() - 1].span);
                    let message = format!("this line cannot stand inside the {}", statement.noun());
                    Diagnosis::replace(span, "", message).without_fix()
                }),
        );
    }
}

/// The one space that follows `token`.
fn blank_after(token: Token<'_>, statement: &Statement<'_>) -> Option<Span> {
    let end = token.span.end as usize;
    let is_inside = token.span != statement.last().span;
    (is_inside && statement.text[end..].starts_with(' ')).then(|| Span::from(end..end + 1))
}

fn is_value(token: Token<'_>) -> bool {
    matches!(
        token.kind,
        TokenKind::Word | TokenKind::Number | TokenKind::String
    )
}

fn ends_item(token: Token<'_>) -> bool {
    is_value(token)
        || token.kind == TokenKind::Dotted
        || BRACKETS.iter().any(|(_, close)| *close == token.text)
}

fn comma(token: Token<'_>) -> Diagnosis {
    Diagnosis::append(
        token,
        ",",
        format!("missing `,` after {}", quoted(token.text)),
    )
}

/// For operands that blanks part, as in other assembly languages.
fn all_commas(statement: &Statement<'_>) -> Option<Diagnosis> {
    let pairs = statement
        .tokens
        .windows(2)
        .skip_while(|pair| pair[0].kind != TokenKind::Dotted);
    let gaps = pairs.filter(|pair| {
        pair[0].kind != TokenKind::Dotted
            && ends_item(pair[0])
            && (is_value(pair[1]) || pair[1].text == "[")
    });
    let commas = Vec::from_iter(gaps.map(|pair| comma(pair[0])));
    let mut finding = commas.first()?.findings[0].clone();
    let span = finding.span.cover(commas.last()?.findings[0].span);
    let edits = commas.iter().flat_map(Diagnosis::edits);
    finding.fix(span, Edited::new(statement.text, span, edits).text);
    Some(finding.into())
}

fn respelled(token: Token<'_>) -> Option<Diagnosis> {
    if token.kind != TokenKind::Dotted || words::is_known(token.text) {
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
    let mut finding = Finding::new(
        Code::Syntax,
        token.span,
        format!("unknown {noun} {}", quoted(token.text)),
    );
    finding.suggest(Some(nearest));
    Some(finding.into())
}
