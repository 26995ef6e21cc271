//! Whether a search can match at all, so that finding nothing means something.

use super::Search;
use super::pattern::Suspect;
use crate::facts::{Facts, SourcePlace};
use ptx_tree_records::{ByShape, Function, Module};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Why a search may have missed what it was meant to find.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Doubt(String);

/// Gathers, from every module that is searched, whether the search makes sense for them. Modules
/// may be added on many threads, in any order.
///
/// ```
/// # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
/// use ptx_tree::{Module, find::Search};
///
/// let search = Search::new("ld.locl".parse()?);
/// let survey = search.survey();
/// assert!(survey.add(&Module::parse("ld.local.u32 a, [b];"), None).is_ok());
/// let doubt = survey.finish().unwrap_err();
/// assert_eq!(doubt.to_string(), "`.locl` is no known modifier; did you mean `.local`?");
/// # Ok::<(), ptx_tree::find::ParseError>(())
/// ```
pub struct Survey<'s> {
    search: &'s Search,
    /// Each with whether some module has had it.
    suspects: Vec<(Suspect<'s>, AtomicBool)>,
    places: Vec<(&'s SourcePlace, AtomicBool)>,
    lacked_lines: AtomicBool,
}

impl Search {
    /// Starts a [`Survey`].
    pub fn survey(&self) -> Survey<'_> {
        let conditions = self.filters.iter().flat_map(|filter| filter.conditions());
        let places = conditions.flat_map(|condition| condition.source_places());
        let suspects = self.pattern.suspects().into_iter();
        Survey {
            search: self,
            suspects: suspects.map(|it| (it, false.into())).collect(),
            places: places.map(|it| (it, false.into())).collect(),
            lacked_lines: false.into(),
        }
    }
}

impl Survey<'_> {
    /// Takes in a module, of which `functions` are searched if they are given. It fails if the
    /// search turns on source lines that the module lacks.
    pub fn add<'m>(
        &self,
        module: &'m Module<'m>,
        functions: Option<&[Function<'m>]>,
    ) -> Result<(), Doubt> {
        for (suspect, is_seen) in &self.suspects {
            let mut by_shape = ByShape::new(module);
            let mut instructions = module.instructions();
            if !is_seen.load(Relaxed)
                && instructions.any(|it| *by_shape.get(it, || suspect.is_in(&it)))
            {
                is_seen.store(true, Relaxed);
            }
        }
        if self.places.is_empty() {
            return Ok(());
        }
        for (place, is_seen) in &self.places {
            if module.files().any(|file| place.is_in(&file.full_path())) {
                is_seen.store(true, Relaxed);
            }
        }
        if module.has_locations() || !self.has_candidates(module, functions) {
            return Ok(());
        }
        self.lacked_lines.store(true, Relaxed);
        Err(Doubt(NO_LINES.into()))
    }

    fn has_candidates<'m>(
        &self,
        module: &'m Module<'m>,
        functions: Option<&[Function<'m>]>,
    ) -> bool {
        let (mut matcher, mut facts) = (self.search.matcher(module), Facts::new(module));
        let is_candidate = |instruction| matcher.may_match(instruction, &mut facts);
        match functions {
            Some(functions) => {
                (functions.iter().flat_map(|it| it.instructions())).any(is_candidate)
            }
            None => module.instructions().any(is_candidate),
        }
    }

    /// Fails if the search names a word or a source file that is in no module, nor the word in
    /// the instruction set.
    pub fn finish(&self) -> Result<(), Doubt> {
        if let Some((suspect, _)) = self
            .suspects
            .iter()
            .find(|(_, is_seen)| !is_seen.load(Relaxed))
        {
            return Err(Doubt(suspect.to_string()));
        }
        match self
            .places
            .iter()
            .find(|(_, is_seen)| !is_seen.load(Relaxed))
        {
            Some((place, _)) if !self.lacked_lines.load(Relaxed) => Err(Doubt(format!(
                "the line information of no module names a file `{}`",
                place.file()
            ))),
            _ => Ok(()),
        }
    }
}

const NO_LINES: &str =
    "`source=` needs line information, and it has none; compile with -lineinfo or -g";
