//! The predicates that ask about instructions. A captured node stands for the instruction that it
//! is, or is part of; any other node fails.

use crate::facts::Facts;
use crate::find::{Matcher, ParseError, Pattern, Search};
use ptx_tree_analysis::data::{DataFlow, DefId};
use ptx_tree_query::{Call, Meaning, QueryError, Side, Vocabulary};
use ptx_tree_records::{Instruction, Span};
use ptx_tree_syntax::Field;

pub(super) const VOCABULARY: Vocabulary = Vocabulary {
    tests: &["is-a?", "where?"],
    relations: &["feeds?"],
};

#[derive(Debug)]
pub(super) enum Question {
    Matches(Search),
    Feeds,
}

impl Question {
    pub fn read(call: &Call) -> Result<Self, QueryError> {
        let search = || -> Result<Search, ParseError> {
            Ok(match call.name {
                "is-a?" => Search::new(call.argument.parse()?),
                _ => Search::new("*".parse()?).only(call.argument.parse()?),
            })
        };
        match call.name {
            "feeds?" => Ok(Self::Feeds),
            _ => search().map(Self::Matches).map_err(|error| QueryError {
                span: call.span,
                message: error.to_string(),
                help: None,
            }),
        }
    }
}

pub(super) fn doubt(call: &Call) -> Option<QueryError> {
    let pattern = call
        .argument
        .parse::<Pattern>()
        .ok()
        .filter(|_| call.name == "is-a?")?;
    Some(QueryError {
        span: call.span,
        message: pattern.doubt()?,
        help: None,
    })
}

/// Answers a query's questions about one module.
pub(super) struct Answers<'a, 'm> {
    facts: &'a mut Facts<'m>,
    /// By call.
    matchers: Vec<Option<Matcher<'a>>>,
    /// The item that was last asked about.
    latest: u32,
    /// The instruction whose readers were last needed, and those.
    readers: Option<(Instruction<'m>, Vec<usize>)>,
}

impl<'a, 'm> Answers<'a, 'm> {
    pub fn new(questions: &'a [Question], facts: &'a mut Facts<'m>) -> Self {
        let matcher = |question: &'a Question| match question {
            Question::Matches(search) => Some(search.matcher(facts.module())),
            Question::Feeds => None,
        };
        Self {
            matchers: questions.iter().map(matcher).collect(),
            facts,
            latest: 0,
            readers: None,
        }
    }

    fn instruction(&mut self, span: Span) -> Option<Instruction<'m>> {
        let module = self.facts.module();
        // Questions come nearly in source order.
        let near = self.latest..module.item_count().min(self.latest + 8);
        let next = module
            .items(near)
            .position(|item| item.start() > span.start);
        self.latest = match next {
            Some(ahead @ 1..) => self.latest + ahead as u32 - 1,
            _ => module.items_before(span.start + 1).checked_sub(1)?,
        };
        Instruction::of(module.item(self.latest)).filter(|it| span.end <= it.span().end)
    }

    /// Those that may read what `writer` wrote, as indices in its function.
    fn readers(&mut self, writer: Instruction<'m>) -> Option<(&DataFlow<'m>, &[usize])> {
        self.facts.move_to(writer);
        if self
            .readers
            .as_ref()
            .is_none_or(|(known, _)| known.span() != writer.span())
        {
            let readers = self.facts.ask(writer, |analysis, index| {
                Some(analysis.data().readers(index))
            })?;
            self.readers = Some((writer, readers));
        }
        Some((
            self.facts.analysis().ok()?.data(),
            &self.readers.as_ref()?.1,
        ))
    }

    fn feeds(&mut self, first: Span, second: Span) -> Option<bool> {
        let (writer, reader) = (self.instruction(first)?, self.instruction(second)?);
        let (data, readers) = self.readers(writer)?;
        let (from, to) = (data.flow().index_of(writer)?, data.flow().index_of(reader)?);
        let is_reader = readers.binary_search(&to).is_ok();
        if !is_reader || (first == writer.span() && second == reader.span()) {
            return Some(is_reader);
        }
        let written =
            Vec::from_iter(mentions_in(writer, first).filter_map(|it| data.written_at(from, it)));
        let is_written = |read: &DefId| {
            written
                .iter()
                .any(|&it| data.register(it) == data.register(*read))
        };
        let read = mentions_in(reader, second).filter_map(|it| data.read_at(to, it));
        Some(
            read.filter(is_written)
                .any(|read| data.sources(read).contains(&from)),
        )
    }

    fn fed_or_feeding(&mut self, known: Span, side: Side) -> Option<Vec<u32>> {
        let instruction = self.instruction(known)?;
        let starts = |data: &DataFlow<'_>, indices: &[usize]| {
            Vec::from_iter(
                indices
                    .iter()
                    .map(|&index| data.flow().instructions()[index].span().start),
            )
        };
        if side == Side::First {
            return self
                .readers(instruction)
                .map(|(data, readers)| starts(data, readers));
        }
        self.facts.move_to(instruction);
        let writers = self.facts.ask(instruction, |analysis, index| {
            let data = analysis.data();
            Some(Vec::from_iter(
                data.reads(index).flat_map(|read| data.sources(read)),
            ))
        })?;
        Some(starts(self.facts.analysis().ok()?.data(), &writers))
    }
}

/// The names that a node holds, by their places among the instruction's; all of them for a node
/// such as the opcode, which is in no operand.
fn mentions_in(instruction: Instruction<'_>, span: Span) -> impl Iterator<Item = usize> {
    let (syntax, mentions) = (instruction.item().node(), instruction.item().mentions());
    let is_word = syntax.children().any(|child| {
        child.span() == span && matches!(child.field(), Field::Opcode | Field::Modifier)
    });
    (0..mentions.len()).filter(move |&index| {
        is_word || span.contains(syntax.at(mentions[index].node).span().start)
    })
}

impl Meaning for Answers<'_, '_> {
    fn passes(&mut self, call: usize, span: Span) -> bool {
        let instruction = self.instruction(span);
        (instruction.zip(self.matchers[call].as_mut()))
            .is_some_and(|(it, matcher)| matcher.matches(it, self.facts))
    }

    fn relates(&mut self, _: usize, first: Span, second: Span) -> bool {
        self.feeds(first, second) == Some(true)
    }

    fn partners(&mut self, _: usize, known: Span, side: Side) -> Vec<u32> {
        self.fed_or_feeding(known, side).unwrap_or_default()
    }
}
