//! `find` and `query`. A search that cannot be trusted raises, since its caller may be an assert.

use crate::call::{UnreadError, error, json, parsed};
use crate::document::Document;
use crate::instruction::Instructions;
use ptx_tree::facts::Facts;
use ptx_tree::find::Search;
use ptx_tree::flow::CallGraph;
use ptx_tree::query::{Capture, Query};
use ptx_tree::{Locator, Module};
use pyo3::prelude::*;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Find {
    pattern: String,
    conditions: Vec<String>,
    kernels: Vec<String>,
    callees: bool,
    block: Option<String>,
}

impl Find {
    pub fn run(&self, document: &Document) -> PyResult<Instructions> {
        let (module, block) = (&document.module, parsed("block", self.block.as_deref())?);
        let mut search = Search::new(self.pattern.parse().map_err(error)?).for_block(block);
        for condition in &self.conditions {
            search = search.only(condition.parse().map_err(error)?);
        }
        let functions = document
            .selected(&self.kernels)?
            .map(|roots| match self.callees {
                true => CallGraph::of(module).reachable(roots),
                false => roots,
            });
        let survey = search.survey();
        survey
            .add(module, functions.as_deref())
            .and_then(|()| survey.finish())
            .map_err(error)?;
        let mut matches = search.matches_in(module, functions.as_deref());
        let items = matches
            .by_ref()
            .map(|found| found.instruction.item().index)
            .collect();
        require_whole(matches.facts())?;
        Ok(Instructions { items, block })
    }
}

pub fn query(module: &Module<'_>, source: &str, block: Option<&str>) -> PyResult<String> {
    let query = Query::new(source).map_err(error)?;
    query.doubt().map_or(Ok(()), |doubt| Err(error(doubt)))?;
    let mut facts = Facts::new(module);
    facts.set_block(parsed("block", block)?);
    let matches = query.search(module, &mut facts).map_err(error)?.to_vec();
    require_whole(&facts)?;
    let (text, mut locator) = (module.text(), Locator::new(module.text()));
    let mut capture = |capture: &Capture| {
        let position = locator.position(capture.span.start);
        serde_json::json!({
            "name": query.capture_names()[capture.index as usize],
            "kind": capture.kind,
            "text": &text[capture.span.range()],
            "start_byte": capture.span.start,
            "end_byte": capture.span.end,
            "line": position.line,
            "column": position.column,
        })
    };
    let records = matches.iter().map(|found| {
        let captures = Vec::from_iter(found.captures.iter().map(&mut capture));
        serde_json::json!({"pattern": found.pattern, "captures": captures})
    });
    json(&Vec::from_iter(records))
}

fn require_whole(facts: &Facts<'_>) -> PyResult<()> {
    match facts.given_up().first() {
        None => Ok(()),
        Some(function) => {
            let name = function.map_or("the fragment", |it| it.name());
            Err(UnreadError::new_err(format!(
                "{name} is too complex to analyse"
            )))
        }
    }
}
