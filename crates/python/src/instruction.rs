//! An instruction as Python sees it: a place in a document, read when an attribute is asked for.

use crate::call::{error, guarded, json, released, to_python};
use crate::document::Document;
use ptx_tree::BlockShape;
use ptx_tree::facts::Facts;
use ptx_tree::wire::{JsonSink, MatchWriter};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyString;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

/// Some instructions of a document, by item.
pub struct Instructions {
    pub items: Vec<u32>,
    pub block: Option<BlockShape>,
}

/// What the instructions of one result share.
struct Shared {
    document: Py<Document>,
    found: Instructions,
    /// By item, as JSON. An analysis serves all of a function's instructions at once.
    facts: Mutex<HashMap<u32, String>>,
}

impl Instructions {
    pub fn of<'py>(
        self,
        document: &Bound<'py, Document>,
    ) -> PyResult<Vec<Bound<'py, Instruction>>> {
        let shared = Arc::new(Shared {
            document: document.clone().unbind(),
            found: self,
            facts: Mutex::default(),
        });
        let instruction = |&item| {
            let shared = Arc::clone(&shared);
            let object = Bound::new(document.py(), Instruction { shared, item })?;
            // An instruction is in no cycle, and the collector's visits would double a loop's time.
            // SAFETY: the object is alive and ours, and only a tracked one is untracked.
            unsafe {
                if pyo3::ffi::PyObject_GC_IsTracked(object.as_ptr()) == 1 {
                    pyo3::ffi::PyObject_GC_UnTrack(object.as_ptr().cast());
                }
            }
            Ok(object)
        };
        shared.found.items.iter().map(instruction).collect()
    }
}

/// One instruction. Its attributes are the keys of `ptxq find --json`.
#[pyclass(frozen, eq, hash, module = "ptxq")]
pub struct Instruction {
    shared: Arc<Shared>,
    item: u32,
}

impl Instruction {
    fn document(&self) -> &Document {
        self.shared.document.get()
    }

    fn record(&self) -> ptx_tree::Instruction<'_> {
        let item = self.document().module.item(self.item);
        ptx_tree::Instruction::of(item).expect("it was made from an instruction")
    }

    /// Evaluating an operand takes stack for each level of nesting, of which only a long one has many.
    fn read<T: Send>(&self, py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        const SHORT: usize = 128;
        match self.record().text().len() {
            ..SHORT => guarded(work),
            _ => released(py, || Ok(work())),
        }
    }

    fn key<'py>(&self, py: Python<'py>, key: &str) -> PyResult<Bound<'py, PyAny>> {
        let mut text = Text(br#"{"":0"#.into());
        self.read(py, || {
            MatchWriter::new(&self.document().module).write(self.record(), &mut text)
        })?;
        text.raw(b"}");
        to_python(py, str::from_utf8(&text.0).map_err(error)?)?.get_item(key)
    }

    fn analyse(&self) -> PyResult<String> {
        let (module, found) = (&self.document().module, &self.shared.found);
        let mut known = self
            .shared
            .facts
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let extent = self
            .record()
            .function()
            .map_or(0..module.item_count(), |it| it.item().extent());
        let mut facts = Facts::new(module);
        facts.set_block(found.block);
        let [start, end] =
            [extent.start, extent.end].map(|item| found.items.partition_point(|&it| it < item));
        // Each start reads the whole module's outline, so each takes as much as all before it.
        let items = found.items[start..end.max(start + known.len()).min(found.items.len())]
            .iter()
            .map(|&item| module.item(item));
        for instruction in items.filter_map(ptx_tree::Instruction::of) {
            if let Entry::Vacant(place) = known.entry(instruction.item().index) {
                place.insert(json(&BTreeMap::from_iter(facts.analysed(instruction)))?);
            }
        }
        Ok(known[&self.item].clone())
    }
}

#[pymethods]
impl Instruction {
    /// The first word: `"ld"`.
    #[getter]
    fn opcode(&self, py: Python<'_>) -> Py<PyString> {
        let (record, opcodes) = (self.record(), self.document().opcodes.lock_py_attached(py));
        let mut opcodes = opcodes.unwrap_or_else(PoisonError::into_inner);
        opcodes
            .get(record, || PyString::new(py, record.opcode_name()).unbind())
            .clone_ref(py)
    }

    /// The opcode with its modifiers: `"ld.global.f32"`.
    #[getter]
    fn mnemonic(&self) -> &str {
        self.record().mnemonic()
    }

    /// The modifiers as written, each with its dot.
    #[getter]
    fn modifiers(&self) -> Vec<String> {
        self.record()
            .modifiers()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// The instruction as written.
    #[getter]
    fn text(&self) -> &str {
        self.record().text()
    }

    /// The mangled name of its function; None in a fragment.
    #[getter]
    fn function(&self) -> Option<&str> {
        self.record().function().map(|function| function.name())
    }

    /// Its line in the PTX, from 1.
    #[getter]
    fn line(&self) -> u32 {
        self.document().position(self.item).line
    }

    /// Its column in the PTX, from 1.
    #[getter]
    fn column(&self) -> u32 {
        self.document().position(self.item).column
    }

    /// Its first state space, `"generic"` or None.
    #[getter]
    fn space(&self) -> Option<&'static str> {
        self.record().space_name()
    }

    /// The bits that one thread moves, or None.
    #[getter]
    fn width(&self, py: Python<'_>) -> PyResult<Option<u32>> {
        self.read(py, || self.record().width())
    }

    /// `"%p1"`, `"!%p1"` or None.
    #[getter]
    fn guard<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.key(py, "guard")
    }

    /// Its operands, each with `name`, `role`, `kind` and `text`.
    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.key(py, "operands")
    }

    /// The `file`, `line`, `column` and `inlined_at` that it was compiled from, or None.
    #[getter]
    fn source<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.key(py, "source")
    }

    /// What the analysis knows: `sectors`, `bank_ways`, `stride`, `divergent`, `live` and `loop`,
    /// each None where it is unknown.
    #[getter]
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let known = self.shared.facts.lock_py_attached(py);
        let known = known
            .unwrap_or_else(PoisonError::into_inner)
            .get(&self.item)
            .cloned();
        to_python(
            py,
            &known.map_or_else(|| released(py, || self.analyse()), Ok)?,
        )
    }

    fn __repr__(&self) -> PyResult<String> {
        guarded(|| {
            let record = self.record();
            let words = Vec::from_iter(record.text().split_whitespace()).join(" ");
            let outermost = record.location().and_then(|it| it.chain().last());
            let source = outermost.and_then(|it| {
                let file = it.path()?.rsplit(['/', '\\']).next()?;
                Some(format!(" // {file}:{}", it.position.line))
            });
            let text = format!("<{}: {words}{}>", self.line(), source.unwrap_or_default());
            text.replace(char::is_control, "\u{FFFD}")
        })
    }
}

impl PartialEq for Instruction {
    fn eq(&self, other: &Self) -> bool {
        self.record() == other.record()
    }
}

impl std::hash::Hash for Instruction {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.item.hash(state);
    }
}

struct Text(Vec<u8>);

impl JsonSink for Text {
    fn raw(&mut self, json: &[u8]) {
        self.0.extend_from_slice(json);
    }

    fn value(&mut self, value: &(impl serde::Serialize + ?Sized)) {
        serde_json::to_writer(&mut self.0, value).expect("a record's keys are strings");
    }

    fn written(&self) -> &[u8] {
        &self.0
    }
}
