//! A parsed module that Python's objects share, and the ways to get one.

use crate::call::{DamageError, UnreadError, error, json, released};
use crate::instruction::{Instruction, Instructions};
use ptx_tree::container::Container;
use ptx_tree::{ByShape, Function, Locator, Module, Position, Selector, Source, check};
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

#[pyclass(frozen, module = "ptxq._native")]
pub struct Document {
    pub module: Module<'static>,
    pub byte_order_mark: Option<&'static str>,
    #[pyo3(get)]
    member: Option<String>,
    #[pyo3(get)]
    arch: Option<String>,
    pub opcodes: Mutex<ByShape<Py<PyString>>>,
    /// By item.
    positions: OnceLock<Vec<Position>>,
}

/// What a caller is ready to go without.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    name: String,
    archs: Vec<String>,
    allow_damage: bool,
    allow_unread: bool,
}

#[pyfunction]
pub fn read_text(py: Python<'_>, text: &str, how: Reading) -> PyResult<Vec<Document>> {
    released(py, || {
        Ok(vec![
            how.document(Cow::Borrowed(text.as_bytes()), &how.name)?,
        ])
    })
}

#[pyfunction]
pub fn read_bytes(py: Python<'_>, data: &[u8], how: Reading) -> PyResult<Vec<Document>> {
    released(py, || how.documents(data.into()))
}

#[pyfunction]
pub fn read_file(py: Python<'_>, path: PathBuf, how: Reading) -> PyResult<Vec<Document>> {
    let named =
        |fault: std::io::Error| std::io::Error::new(fault.kind(), format!("{}: {fault}", how.name));
    released(py, || {
        how.documents(std::fs::read(&path).map_err(named)?.into())
    })
}

impl Reading {
    fn documents(&self, bytes: Cow<'_, [u8]>) -> PyResult<Vec<Document>> {
        let damage = |name: &str, fault| DamageError::new_err(format!("{name}: {fault}"));
        let opened =
            Container::open(&bytes, &self.archs).map_err(|fault| damage(&self.name, fault))?;
        let Some(container) = opened else {
            drop(opened);
            return Ok(vec![self.document(bytes, &self.name)?]);
        };
        (container.require_ptx()).map_err(|fault| error(format_args!("{}: {fault}", self.name)))?;
        if let Some(unread) = container.unread.first().filter(|_| !self.allow_unread) {
            let advice = "pass allow_unread=True to read the rest";
            return Err(UnreadError::new_err(format!(
                "{}: {unread}; {advice}",
                self.name
            )));
        }
        let mut documents = Vec::new();
        for member in &container.members {
            let name = format!("{}({})", self.name, member.name());
            match member.contents() {
                Ok(text) => documents.push(Document {
                    member: Some(member.name().into()),
                    arch: Some(member.arch().into()),
                    ..self.document(text, &name)?
                }),
                Err(_) if self.allow_damage => {}
                Err(fault) => return Err(damage(&name, fault)),
            }
        }
        Ok(documents)
    }

    fn document(&self, bytes: Cow<'_, [u8]>, name: &str) -> PyResult<Document> {
        let source = Source::decode(&bytes);
        let byte_order_mark = source.byte_order_mark;
        let is_hidden = source.is_hidden_by_comment();
        let text = match source.text {
            // Clean text is kept, not copied.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes.into_owned()).map_err(error)?
            }
            text => text.into_owned(),
        };
        let module = Module::parse(text);
        if let Some(damage) = (!self.allow_damage)
            .then(|| damage(&module, is_hidden))
            .flatten()
        {
            let advice = "pass allow_damage=True to read what survives";
            return Err(DamageError::new_err(format!("{name}{damage}; {advice}")));
        }
        Ok(Document {
            opcodes: Mutex::new(ByShape::new(&module)),
            module,
            byte_order_mark,
            member: None,
            arch: None,
            positions: OnceLock::new(),
        })
    }
}

/// What follows the input's name in a message, if a test of `module` could pass by accident.
fn damage(module: &Module<'_>, is_hidden: bool) -> Option<String> {
    let place = |offset| Locator::new(module.text()).position(offset);
    if let Some((first, _)) = check::first_syntax_error(module) {
        return Some(format!(
            ":{}: syntax error: {}",
            place(first.span.start),
            first.message
        ));
    }
    if let Some(first) = module.errors().first() {
        return Some(format!(":{}: {first}", place(first.span.start)));
    }
    if is_hidden {
        return Some(": lines end in CR alone, so a `//` comment hides all after it".into());
    }
    module.is_blank().then(|| ": there is no PTX".into())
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

impl Document {
    pub fn function(&self, item: u32) -> PyResult<Function<'_>> {
        let found = (item < self.module.item_count()).then(|| self.module.item(item).function());
        found
            .flatten()
            .ok_or_else(|| error("there is no such function"))
    }
}
