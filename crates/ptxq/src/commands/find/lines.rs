//! Matches as lines of text, with their source lines and facts.

use crate::input::Input;
use crate::output::{LinePrinter, Listing, Output, RowNames};
use ptx_tree::facts::Facts;
use ptx_tree::find::Found;
use ptx_tree::{Function, Location};
use std::cell::OnceCell;
use std::io;

/// What follows each match, as a comment.
#[derive(Clone, Copy)]
pub struct Notes {
    pub loc: bool,
    pub facts: bool,
}

pub struct MatchPrinter<'a, 'm> {
    lines: LinePrinter<'a>,
    notes: Notes,
    /// Filled at the first match on a terminal. Scripts get the mangled name, which has no colons.
    names: &'a OnceCell<RowNames<'m>>,
    function: Option<Function<'m>>,
    name: Option<&'a str>,
    location: Option<Location<'m>>,
    source: Option<String>,
}

impl<'a, 'm: 'a> MatchPrinter<'a, 'm> {
    pub fn new(
        listing: &Listing,
        notes: Notes,
        input: &'a Input<'_>,
        names: &'a OnceCell<RowNames<'m>>,
    ) -> Self {
        Self {
            lines: LinePrinter::new(listing, input),
            notes,
            names,
            function: None,
            name: None,
            location: None,
            source: None,
        }
    }

    pub fn print(
        &mut self,
        found: Found<'m>,
        facts: &mut Facts<'m>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        if self.function != found.function {
            self.function = found.function;
            self.name = found.function.map(Function::name).map(|name| {
                let all = || RowNames::new(facts.module().functions().map(Function::name), true);
                match out.is_terminal() {
                    true => self.names.get_or_init(all).get(name),
                    false => name,
                }
            });
        }
        let instruction = found.instruction;
        if self.notes.loc && self.location != instruction.location() {
            self.location = instruction.location();
            self.source = self.location.map(source_note);
        }
        let with_facts = self.notes.facts.then(|| {
            let known = facts.analysed(instruction).into_iter();
            let known = known.filter_map(|(name, value)| Some(format!(" {name}={}", value?)));
            let start = self
                .source
                .as_ref()
                .map_or("//".into(), |source| format!("{source};"));
            start + &String::from_iter(known)
        });
        let note = with_facts.as_deref().or(self.source.as_deref());
        self.lines
            .print(&[instruction.span()], self.name, note, out)
    }

    pub fn finish(mut self, out: &mut Output<'_>) -> io::Result<()> {
        self.lines.finish(out)
    }
}

pub fn source_note(location: Location<'_>) -> String {
    let place = |location: Location<'_>| {
        format!(
            "{}:{}",
            location.path().unwrap_or("?"),
            location.position.line
        )
    };
    let chain = location.chain().take(Location::LONGEST_CHAIN);
    format!(
        "// {}",
        Vec::from_iter(chain.map(place)).join(", inlined at ")
    )
}
