//! The open files, and the other modules in the client's folders.

use super::module::is_xml;
use super::rpc::{Failure, Parameters};
use super::sync::OpenFile;
use super::{convert, uri};
use crate::{Document, Snapshot};
use foldhash::{HashMap, HashSet};
use gen_lsp_types::{Range, SymbolKind};
use ptx_tree_records::{Declaration, Source, short_name};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// The saved files, by URI, as whoever runs the server can reach them.
pub trait Files {
    /// The paths of the `.ptx` files below a folder, relative to it and with `/` between names.
    fn modules(&mut self, folder: &str) -> Result<Vec<String>, Pending>;

    /// Text that changes when the file does, such as its time and size; none if there is no file.
    fn stamp(&mut self, uri: &str) -> Result<Option<String>, Pending>;

    /// The file's bytes, if it can be read.
    fn read(&mut self, uri: &str) -> Result<Option<Vec<u8>>, Pending>;
}

/// An answer of [`Files`] that is on its way. The server asks again after
/// [`Event::FilesArrived`](super::Event::FilesArrived).
#[derive(Clone, Copy, Debug)]
pub struct Pending;

/// Puts every question before it gives up, so that the answers can arrive together.
pub(super) fn gather<T>(
    answers: impl Iterator<Item = Result<T, Pending>>,
) -> Result<Vec<T>, Pending> {
    Vec::from_iter(answers).into_iter().collect()
}

/// A function or variable of a module's own scope.
#[derive(Clone)]
pub(super) struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    pub range: Range,
    pub name_range: Range,
    pub is_defined: bool,
    /// Whether other modules can name it.
    pub is_linked: bool,
    short_name: OnceLock<Option<String>>,
}

impl Symbol {
    pub fn of(snapshot: &Snapshot, declaration: Declaration<'_>) -> Option<Self> {
        let (kind, span, linkage) = match declaration {
            Declaration::Function(it) => (SymbolKind::Function, it.span(), it.linkage()),
            Declaration::Variable(it) => (SymbolKind::Variable, it.span(), it.linkage()),
            _ => return None,
        };
        let name = Some(declaration.name()).filter(|name| !name.as_str().is_empty())?;
        Some(Self {
            name: name.as_str().to_owned(),
            kind,
            range: convert::range(&snapshot.lines, span),
            name_range: convert::range(&snapshot.lines, name.span()),
            is_defined: !crate::document::is_external(declaration),
            is_linked: linkage.is_some(),
            short_name: OnceLock::new(),
        })
    }

    /// Each name once: at its definition, if the module has one.
    fn all(snapshot: &Snapshot) -> Symbols {
        let module = &snapshot.module;
        let functions = module.functions().map(Declaration::Function);
        let all = functions.chain(module.variables().map(Declaration::Variable));
        all.filter(|it| {
            module
                .scope()
                .resolve(it.name().as_str())
                .is_none_or(|first| first == *it)
        })
        .filter_map(|declaration| Self::of(snapshot, declaration))
        .collect()
    }

    pub fn short_name(&self) -> Option<&str> {
        self.short_name
            .get_or_init(|| short_name(&self.name))
            .as_deref()
    }
}

pub(super) type Symbols = Arc<[Symbol]>;

pub(super) struct Workspace {
    pub open: BTreeMap<String, OpenFile>,
    pub folders: Vec<String>,
    pub files: Box<dyn Files>,
    /// The stamp and the symbols of each saved module that has been read.
    index: HashMap<String, (Option<String>, Symbols)>,
}

impl Workspace {
    pub fn new(files: Box<dyn Files>) -> Self {
        Self {
            open: BTreeMap::new(),
            folders: Vec::new(),
            files,
            index: HashMap::default(),
        }
    }

    /// The open file that a message is about.
    pub fn file(&mut self, message: &Parameters) -> Result<&mut OpenFile, Failure> {
        let uri = message.uri()?;
        self.open.get_mut(uri).ok_or_else(|| Failure::not_open(uri))
    }

    /// The same, for a request that only a whole module can answer.
    pub fn document(&mut self, request: &Parameters) -> Result<&mut Document, Failure> {
        self.file(request)?.content.module().ok_or(Failure::Silent)
    }

    /// The module at `uri`: as it is in the editor, or else as it is saved.
    pub fn snapshot(&mut self, uri: &str) -> Result<Option<Arc<Snapshot>>, Pending> {
        let identity = uri::identity(uri);
        if let Some((_, file)) = self
            .open
            .iter_mut()
            .find(|it| uri::identity(it.0) == identity)
        {
            return Ok(file.content.module().map(Document::snapshot));
        }
        Ok(self.files.read(uri)?.and_then(|bytes| {
            let text = Source::decode(&bytes).text;
            (!is_xml(text.chars())).then(|| Document::new(text.into_owned()).snapshot())
        }))
    }

    /// Every module's URI and symbols, those of the open ones first.
    pub fn symbols(&mut self) -> Result<Vec<(String, Symbols)>, Pending> {
        let mut seen: HashSet<_> = self.open.keys().map(|uri| uri::identity(uri)).collect();
        let listed = gather(self.folders.iter().map(|folder| self.files.modules(folder)))?;
        let uris = self
            .folders
            .iter()
            .zip(&listed)
            .flat_map(|(folder, paths)| {
                paths
                    .iter()
                    .map(move |path| uri::join(folder, path.split('/')))
            });
        let mut saved: Vec<_> = uris.filter(|uri| seen.insert(uri::identity(uri))).collect();
        saved.sort();
        self.index.retain(|uri, _| saved.binary_search(uri).is_ok());
        let saved = gather(
            saved
                .into_iter()
                .map(|uri| Ok((uri.clone(), self.saved_symbols(uri)?))),
        )?;
        let open = self.open.iter_mut().filter_map(|(uri, file)| {
            let document = file.content.module()?;
            let symbols = file
                .symbols
                .get_or_insert_with(|| Symbol::all(&document.snapshot()));
            Some((uri.clone(), Arc::clone(symbols)))
        });
        Ok(open.chain(saved).collect())
    }

    fn saved_symbols(&mut self, uri: String) -> Result<Symbols, Pending> {
        let stamp = self.files.stamp(&uri)?;
        if let Some((_, symbols)) = self.index.get(&uri).filter(|known| known.0 == stamp) {
            return Ok(Arc::clone(symbols));
        }
        let symbols = self
            .snapshot(&uri)?
            .map(|it| Symbol::all(&it))
            .unwrap_or_default();
        self.index.insert(uri, (stamp, Arc::clone(&symbols)));
        Ok(symbols)
    }

    /// What the linker could take for the `.extern` name of the module at `user`, nearest first.
    pub fn definitions(
        &mut self,
        name: &str,
        user: &str,
    ) -> Result<Vec<(String, Symbol)>, Pending> {
        Ok(definitions_among(&self.symbols()?, name, user))
    }
}

pub(super) fn definitions_among(
    modules: &[(String, Symbols)],
    name: &str,
    user: &str,
) -> Vec<(String, Symbol)> {
    let mut found = Vec::from_iter(modules.iter().filter_map(|(uri, symbols)| {
        let symbol = symbols
            .iter()
            .find(|it| it.is_defined && it.is_linked && it.name == name)?;
        Some((uri.clone(), symbol.clone()))
    }));
    found.sort_by_key(|(uri, _)| {
        uri::folders(user)
            .position(|folder| uri::folders(uri).any(|own| own == folder))
            .unwrap_or(usize::MAX)
    });
    found
}
