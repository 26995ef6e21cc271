//! The ways to get a module: from text, bytes or a file.

use crate::call::{DamageError, UnreadError, error, released};
use crate::document::Document;
use ptx_tree::container::Container;
use ptx_tree::{ByShape, Locator, Module, Source, check};
use pyo3::prelude::*;
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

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
