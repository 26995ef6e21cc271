//! A parsed module that Python's objects share.

use crate::call::{error, json, released};
use crate::instruction::{Instruction, Instructions};
use ptx_tree::{ByShape, Function, Locator, Module, Position, Selector};
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::sync::{Mutex, OnceLock};

#[pyclass(frozen, module = "ptxq._native")]
pub struct Document {
    pub module: Module<'static>,
    pub byte_order_mark: Option<&'static str>,
    #[pyo3(get)]
    pub member: Option<String>,
    #[pyo3(get)]
    pub arch: Option<String>,
    pub opcodes: Mutex<ByShape<Py<PyString>>>,
    /// By item.
    pub positions: OnceLock<Vec<Position>>,
}

impl Document {
    pub fn position(&self, item: u32) -> Position {
        let all = self.positions.get_or_init(|| {
            let mut locator = Locator::new(self.module.text());
            self.module
                .all_items()
                .map(|item| locator.position(item.start()))
                .collect()
        });
        all[item as usize]
    }

    pub fn defined(&self) -> impl Iterator<Item = Function<'_>> {
        self.module.functions().filter(|it| it.body().is_some())
    }

    /// The functions that these names select, in source order; nothing if there are no names.
    pub fn selected(&self, names: &[String]) -> PyResult<Option<Vec<Function<'_>>>> {
        let mut all = Vec::new();
        for selector in names.iter().map(|name| Selector::new(name)) {
            match selector.select(&self.module) {
                none if none.is_empty() => {
                    return Err(error(selector.no_match(self.defined().map(Function::name))));
                }
                some => all.extend(some),
            }
        }
        all.sort_by_key(|function| function.span());
        all.dedup();
        Ok(Some(all).filter(|_| !names.is_empty()))
    }

    pub fn selected_or_all(&self, names: &[String]) -> PyResult<Vec<Function<'_>>> {
        Ok(self
            .selected(names)?
            .unwrap_or_else(|| self.defined().collect()))
    }

    pub fn function(&self, item: u32) -> PyResult<Function<'_>> {
        let found = (item < self.module.item_count()).then(|| self.module.item(item).function());
        found
            .flatten()
            .ok_or_else(|| error("there is no such function"))
    }
}

#[pymethods]
impl Document {
    #[getter]
    fn text(&self) -> &str {
        self.module.text()
    }

    fn header(&self, py: Python<'_>) -> PyResult<String> {
        released(py, || json(&self.module.header()))
    }

    fn variables(&self, py: Python<'_>) -> PyResult<String> {
        released(py, || json(&Vec::from_iter(self.module.variables())))
    }

    /// The name, kind and item of each function with a body.
    fn functions(&self) -> Vec<(&str, String, u32)> {
        self.defined()
            .map(|it| (it.name(), it.kind().to_string(), it.item().index))
            .collect()
    }

    /// The item of the one function that `name` selects.
    fn select(&self, py: Python<'_>, name: &str) -> PyResult<u32> {
        released(py, || {
            Ok(Selector::new(name)
                .select_one(&self.module)
                .map_err(error)?
                .item()
                .index)
        })
    }

    fn signature(&self, py: Python<'_>, item: u32) -> PyResult<String> {
        released(py, || json(&self.function(item)?.signature()))
    }

    fn demangled(&self, py: Python<'_>, item: u32) -> PyResult<Option<String>> {
        released(py, || Ok(ptx_tree::demangle(self.function(item)?.name())))
    }

    /// Those of the function at `item`, or all.
    fn instructions<'py>(
        this: &Bound<'py, Self>,
        item: Option<u32>,
    ) -> PyResult<Vec<Bound<'py, Instruction>>> {
        let document = this.get();
        let index = |it: ptx_tree::Instruction<'_>| it.item().index;
        let items = match item {
            Some(item) => document.function(item)?.instructions().map(index).collect(),
            None => document.module.instructions().map(index).collect(),
        };
        Instructions { items, block: None }.of(this)
    }

    fn find<'py>(
        this: &Bound<'py, Self>,
        search: crate::search::Find,
    ) -> PyResult<Vec<Bound<'py, Instruction>>> {
        let document = this.get();
        released(this.py(), || search.run(document))?.of(this)
    }

    fn query(&self, py: Python<'_>, source: &str, block: Option<&str>) -> PyResult<String> {
        released(py, || crate::search::query(&self.module, source, block))
    }

    fn check(&self, py: Python<'_>, options: crate::judge::Check) -> PyResult<String> {
        released(py, || options.run(self))
    }

    fn lint(&self, py: Python<'_>, options: crate::judge::Lint) -> PyResult<String> {
        released(py, || options.run(self))
    }

    fn stats(&self, py: Python<'_>, options: crate::judge::Stats) -> PyResult<String> {
        released(py, || options.run(self))
    }

    fn diff(&self, py: Python<'_>, new: &Self, options: crate::judge::Diff) -> PyResult<String> {
        released(py, || options.run(self, new))
    }
}
