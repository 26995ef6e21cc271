//! Tree-sitter queries on a module.

use crate::facts::Facts;
use ptx_tree_records::Module;

pub use ptx_tree_query::{Capture, Match, Matches, QueryError};

/// A compiled query.
#[derive(Debug)]
pub struct Query {
    syntax: ptx_tree_query::Query,
}

impl Query {
    /// Compiles `source`.
    pub fn new(source: &str) -> Result<Self, QueryError> {
        let syntax = ptx_tree_query::Query::new(source)?;
        Ok(Self { syntax })
    }

    /// The names of the captures, without their `@`.
    pub fn capture_names(&self) -> &[&str] {
        self.syntax.capture_names()
    }

    /// The matches in `module`, of which `facts` are the facts.
    pub fn search<'a, 'm: 'a>(
        &'a self,
        module: &'m Module<'m>,
        _facts: &mut Facts<'m>,
    ) -> Result<Matches<'a>, QueryError> {
        Ok(self.syntax.searcher().search(module.text()))
    }
}
