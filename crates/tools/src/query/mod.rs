//! Tree-sitter queries that know what PTX means: `#is-a?` takes a pattern of [`find`](crate::find),
//! `#where?` a condition, and `#feeds?` follows values.
//!
//! ```
//! # mod ptx_tree { pub use ptx_tree_tools::query; }
//! use ptx_tree::query::Query;
//!
//! let query = Query::new(
//!     r#"((instruction) @load (instruction) @user
//!         (#is-a? @load "ld.global") (#where? @load "width<128") (#feeds? @load @user))"#,
//! )?;
//! let text = "ld.global.u32 %r1, [%rd1]; mov.u32 %r2, 1; add.u32 %r3, %r1, %r2;";
//! let found = query.searcher().search(text).complete()?.to_vec();
//! assert_eq!(found.len(), 1);
//! assert_eq!(&text[found[0].captures[1].span.range()], "add.u32 %r3, %r1, %r2;");
//! # Ok::<(), ptx_tree::query::QueryError>(())
//! ```

mod meaning;

pub use ptx_tree_query::{Capture, Count, Match, Matches, QueryError};

use crate::facts::Facts;
use meaning::{Answers, Question, VOCABULARY};
use ptx_tree_records::{Module, Parser};

/// A compiled query.
#[derive(Debug)]
pub struct Query {
    syntax: ptx_tree_query::Query,
    /// By call.
    questions: Vec<Question>,
    doubt: Option<QueryError>,
}

impl Query {
    /// Compiles `source`.
    pub fn new(source: &str) -> Result<Self, QueryError> {
        let syntax = ptx_tree_query::Query::with_vocabulary(source, VOCABULARY)?;
        let questions = syntax
            .calls()
            .iter()
            .map(Question::read)
            .collect::<Result<_, _>>()?;
        let doubt = syntax.calls().iter().find_map(meaning::doubt);
        Ok(Self {
            syntax,
            questions,
            doubt,
        })
    }

    /// The names of the captures, without their `@`.
    pub fn capture_names(&self) -> &[&str] {
        self.syntax.capture_names()
    }

    /// A word of an `#is-a?` that the ISA table lacks, and that is likely misspelled.
    pub fn doubt(&self) -> Option<&QueryError> {
        self.doubt.as_ref()
    }

    /// Whether any predicate asks what an instruction means. If none does, a [`Searcher`] is
    /// quicker than parsing a [`Module`].
    pub fn needs_meaning(&self) -> bool {
        !self.questions.is_empty()
    }

    /// The matches in `module`, of which `facts` are the facts, or the pattern that ran away.
    /// Afterwards [`Facts::given_up`] lists the functions that were too complex to answer for.
    pub fn search<'a, 'm: 'a>(
        &'a self,
        module: &'m Module<'m>,
        facts: &mut Facts<'m>,
    ) -> Result<Matches<'a>, QueryError> {
        self.matches_in(module.text(), facts).complete()
    }

    /// As [`Query::search`], without keeping the matches.
    pub fn count<'m>(
        &self,
        module: &'m Module<'m>,
        facts: &mut Facts<'m>,
    ) -> Result<Count, QueryError> {
        let mut answers = Answers::new(&self.questions, facts);
        self.syntax
            .count_in_tree(module.text(), module.bare_tree(), &mut answers)
    }

    /// Something to search texts with. Keep it: it reuses its work from one text to the next.
    pub fn searcher(&self) -> Searcher<'_> {
        Searcher {
            query: self,
            syntax: self.syntax.searcher(),
            records: self.needs_meaning().then(Parser::new),
        }
    }

    fn matches_in<'a>(&'a self, text: &'a str, facts: &mut Facts<'_>) -> Matches<'a> {
        let tree = facts.module().bare_tree();
        self.syntax
            .search_tree(text, tree, &mut Answers::new(&self.questions, facts))
    }
}

/// Runs one [`Query`] on text after text. To set a block's shape, or to learn which functions
/// were too complex for a fact, use [`Query::search`].
pub struct Searcher<'q> {
    query: &'q Query,
    syntax: ptx_tree_query::Searcher<'q>,
    /// If the query needs them.
    records: Option<Parser>,
}

impl<'q> Searcher<'q> {
    /// Lets one search use rayon's threads. The matches are the same.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.syntax.set_parallel(parallel);
        if let Some(parser) = &mut self.records {
            parser.set_parallel(parallel);
        }
    }

    /// The matches in `text`, which may be damaged: see [`Matches::errors`].
    pub fn search<'a>(&mut self, text: &'a str) -> Matches<'a>
    where
        'q: 'a,
    {
        match &mut self.records {
            Some(parser) => self
                .query
                .matches_in(text, &mut Facts::new(&parser.parse(text))),
            None => self.syntax.search(text),
        }
    }

    /// Counts the matches in `text` without keeping them.
    pub fn count(&mut self, text: &str) -> Result<Count, QueryError> {
        let Some(parser) = &mut self.records else {
            return self.syntax.count(text);
        };
        let module = parser.parse(text);
        self.query.count(&module, &mut Facts::new(&module))
    }
}
