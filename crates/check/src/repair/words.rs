//! What a word of a damaged statement may be, by the ISA table.

use ptx_isa_table::directive::{Ending, Keyword, Place};
use ptx_isa_table::{Opcode, StateSpace, Type};

/// What people write who take PTX for C.
pub const C_STATEMENTS: [&str; 6] = ["if", "else", "for", "while", "do", "switch"];

fn keyword_is(word: &str, test: impl FnOnce(Keyword) -> bool) -> bool {
    Keyword::from_name(word).is_some_and(test)
}

/// The dotted words of declarations and directives, types aside.
pub fn all() -> impl Iterator<Item = &'static str> {
    let outside_braces = Keyword::ALL
        .iter()
        .filter(|it| !it.stands_in(Place::Braces));
    outside_braces
        .map(|it| it.name())
        .filter(|name| name.starts_with('.'))
}

/// Whether it is a dotted word of declarations and directives.
pub fn is_known(word: &str) -> bool {
    (word.starts_with('.') && Keyword::from_name(word).is_some())
        || is_type(word)
        || StateSpace::from_modifier(word).is_some_and(|space| space != StateSpace::Sreg)
}

pub fn is_type(word: &str) -> bool {
    Type::from_modifier(word).is_some()
}

pub fn is_opcode(word: &str) -> bool {
    Opcode::from_name(word) != Opcode::Unknown
}

pub fn is_linkage(word: &str) -> bool {
    keyword_is(word, |it| it.stands_in(Place::Linkage))
}

pub fn is_list(word: &str) -> bool {
    keyword_is(word, |it| it.stands_in(Place::List))
}

pub fn is_function_directive(word: &str) -> bool {
    keyword_is(word, Keyword::is_function_directive)
}

pub fn starts_statement(word: &str) -> bool {
    keyword_is(word, Keyword::starts_statement)
}

pub fn is_braced(word: &str) -> bool {
    keyword_is(word, |it| it.ending() == Ending::Braces)
}

pub fn is_unterminated(word: &str) -> bool {
    keyword_is(word, |it| {
        it.ending() == Ending::Line || it.is_function_directive()
    })
}

/// Whether a statement that starts so is one that follows a `{`.
pub fn is_for_bodies(first: &str) -> bool {
    !first.starts_with(['.', '#', ';'])
        || keyword_is(first, |it| {
            it.starts_statement() && !it.stands_in(Place::Module)
        })
}
