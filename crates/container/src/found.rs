//! Collects and names what the readers come across.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::cubin::MachineCode;
use super::format::Format;
use super::payload::{Copier, Payload};
use super::{Code, Container, Error, MAX_DEPTH, Member, Unread, text, unread};

/// Every module's name repeats its archive member's, so an endless one is cut.
const MAX_FILE_NAME: usize = 255;

/// The part of a binary that is being read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    /// Code that is ready to load.
    Linked,
    /// Code for a later device link, which programs keep beside the result.
    Relocatable,
    /// Data, among which a program keeps an image for each architecture.
    Embedded,
}

impl Part {
    /// Where the PTX is that machine code without any of its own may have been made from.
    fn source(self) -> Option<Self> {
        match self {
            Self::Linked => Some(Self::Relocatable),
            Self::Relocatable => None,
            Self::Embedded => Some(Self::Embedded),
        }
    }
}

#[derive(Clone, Copy)]
struct Place {
    /// Puts the modules of machine code, which are listed last, back in file order.
    turn: usize,
    part: Part,
}

pub(super) struct Found<'a> {
    archs: Vec<String>,
    place: Place,
    /// The file within archives, such as `lib/k.a:k.o`.
    file: String,
    depth: usize,
    /// How many more bytes may be expanded and kept.
    allowance: u64,
    /// How many modules have had each prefix.
    counts: BTreeMap<&'static str, usize>,
    members: Vec<(Place, Member<'a>)>,
    machine_code: Vec<(Place, String, MachineCode)>,
    unread: Vec<Unread>,
    other_archs: BTreeSet<String>,
}

impl<'a> Found<'a> {
    pub(super) fn new(archs: &[String], allowance: u64) -> Self {
        Self {
            archs: archs.to_vec(),
            place: Place {
                turn: 0,
                part: Part::Linked,
            },
            file: String::new(),
            depth: 0,
            allowance,
            counts: BTreeMap::new(),
            members: Vec::new(),
            machine_code: Vec::new(),
            unread: Vec::new(),
            other_archs: BTreeSet::new(),
        }
    }

    /// What names no architecture may be for any.
    pub(super) fn wants(&self, arch: &str) -> bool {
        self.archs.is_empty() || arch.is_empty() || self.archs.iter().any(|it| it == arch)
    }

    /// A cubin does not always say whether it is for `sm_90` or for `sm_90a`.
    pub(super) fn wants_machine_code(&self, arch: &str) -> bool {
        let is_alike = |wanted: &String| wanted.trim_end_matches(['a', 'f']) == arch;
        self.wants(arch) || self.archs.iter().any(is_alike)
    }

    pub(super) fn allowance(&self) -> u64 {
        self.allowance
    }

    pub(super) fn spend(&mut self, bytes: u64) -> Result<(), Error> {
        self.allowance = (self.allowance.checked_sub(bytes)).ok_or(Error::ArchiveTooLarge)?;
        Ok(())
    }

    pub(super) fn file(&self) -> &str {
        &self.file
    }

    pub(super) fn rename_file(&mut self, outer: &str, name: &[u8]) {
        let name = String::from_utf8_lossy(&name[..name.len().min(MAX_FILE_NAME)]);
        self.file = joined(outer, &name);
    }

    /// Reads a file of an archive. Its failure hides no other file.
    pub(super) fn within_file(
        &mut self,
        name: &[u8],
        read: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) {
        let outer = self.file.clone();
        self.rename_file(&outer, name);
        match read(self) {
            Ok(()) => {}
            Err(Error::OtherFormat(format)) => self.passed_over(Code::Closed(format), name),
            Err(error) => self.damage(error),
        }
        self.file = outer;
    }

    pub(super) fn within_part<T>(&mut self, part: Part, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place.part, part);
        let result = read(self);
        self.place.part = outer;
        result
    }

    /// Reads a file that was unpacked or decoded, and keeps only its modules of its bytes.
    pub(super) fn unpacked(&mut self, bytes: Cow<'_, [u8]>) -> Result<(), Error> {
        let format = Format::of(&bytes);
        if format == Format::Text {
            self.whole_file(bytes.into_owned().into());
            return Ok(());
        }
        if self.depth == MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let mut inner = Found {
            file: self.file.clone(),
            depth: self.depth + 1,
            ..Found::new(&self.archs, self.allowance)
        };
        let result = format.read(&bytes, &mut inner);
        self.allowance = inner.allowance;
        let (inner, mut copier) = (inner.finish(), Copier::default());
        for Member {
            name,
            arch,
            payload,
        } in inner.members
        {
            let payload = payload.map(|payload| copier.copy(payload));
            // It is a file of its own, which no machine code outside it was linked from.
            let part = Part::Linked;
            self.members.push((
                Place { part, ..self.place },
                Member {
                    name,
                    arch,
                    payload,
                },
            ));
        }
        self.unread.extend(inner.unread);
        self.other_archs.extend(inner.other_archs);
        result
    }

    pub(super) fn module(&mut self, arch: String, payload: Payload<'a>) {
        let prefix = match self.place.part {
            Part::Embedded => "embedded.",
            Part::Linked | Part::Relocatable => "",
        };
        self.numbered(prefix, arch, payload);
    }

    /// A module that is all of the current file.
    pub(super) fn whole_file(&mut self, text: Cow<'a, [u8]>) {
        let arch = text::header(&text).unwrap_or_default();
        self.add(self.file.clone(), arch, Ok(Payload::Plain(text)));
    }

    pub(super) fn damage(&mut self, error: Error) {
        self.add(joined(&self.file, "damaged"), String::new(), Err(error));
    }

    pub(super) fn passed_over(&mut self, code: Code, bytes: &[u8]) {
        self.add_unread(Unread::new(&self.file, code, unread::digest(bytes)));
    }

    /// Whether its PTX is elsewhere in the file is known only at the end.
    pub(super) fn machine_code(&mut self, code: MachineCode) {
        if !code.modules.is_empty() || code.unread.is_some() {
            self.place.turn += 1;
            self.machine_code
                .push((self.place, self.file.clone(), code));
            self.place.turn += 1;
        }
    }

    pub(super) fn finish(mut self) -> Container<'a> {
        let machine_code = std::mem::take(&mut self.machine_code);
        let (relocatable, rest): (Vec<_>, _) =
            (machine_code.into_iter()).partition(|(place, ..)| place.part == Part::Relocatable);
        let mut seen = HashSet::new();
        for (place, file, code) in relocatable {
            seen.extend(code.modules.iter().map(|text| unread::digest(text)));
            self.settle(place, file, code);
        }
        let mut lacking = BTreeMap::new();
        for source in [Part::Relocatable, Part::Embedded] {
            let made_from = rest
                .iter()
                .filter(|(place, ..)| place.part.source() == Some(source));
            let mut names =
                BTreeSet::from_iter(made_from.flat_map(|(.., code)| functions(code)).cloned());
            for (_, member) in self
                .members
                .iter()
                .filter(|(place, _)| place.part == source)
            {
                if !names.is_empty() {
                    strike_out(&mut names, &member.contents().unwrap_or_default());
                }
            }
            lacking.insert(Some(source), names);
        }
        for (place, file, mut code) in rest {
            let lacking = &lacking[&place.part.source()];
            let has_source = functions(&code).next().is_some()
                && functions(&code).all(|name| !lacking.contains(name));
            if !has_source {
                code.modules
                    .retain(|text| !seen.contains(&unread::digest(text)));
                if let Some(names) = code.unread.as_mut().and_then(|it| it.functions.as_mut()) {
                    names.retain(|name| lacking.contains(name));
                }
                self.settle(place, file, code);
            }
        }
        self.members.sort_by_key(|(place, _)| place.turn);
        Container {
            members: self.members.into_iter().map(|(_, member)| member).collect(),
            unread: self.unread,
            other_archs: self.other_archs.into_iter().collect(),
        }
    }

    /// Lists the modules in its debug information, and the functions that those lack.
    fn settle(&mut self, place: Place, file: String, mut code: MachineCode) {
        (self.place, self.file) = (place, file);
        let mut names = code.unread.as_mut().and_then(|it| it.functions.as_mut());
        for text in code.modules {
            let arch = text::header(&text).unwrap_or_default();
            if let Some(names) = names.as_mut().filter(|_| self.wants(&arch)) {
                strike_out(names, &text);
            }
            self.numbered("debug.", arch, Payload::Plain(text.into()));
        }
        // The stub that a device link leaves has no functions.
        if names.is_none_or(|names| !names.is_empty())
            && let Some(unread) = code.unread
        {
            self.add_unread(unread);
        }
    }

    fn add_unread(&mut self, unread: Unread) {
        let of_this_file = self.unread.iter_mut().rev();
        let mut of_this_file = of_this_file.take_while(|it| it.file == unread.file);
        match of_this_file.find(|it| it.code == unread.code) {
            Some(earlier) => earlier.absorb(unread),
            None => self.unread.push(unread),
        }
    }

    fn numbered(&mut self, prefix: &'static str, arch: String, payload: Payload<'a>) {
        let count = self.counts.entry(prefix).or_default();
        *count += 1;
        let name = format!("{prefix}{count}.{arch}");
        self.add(
            joined(&self.file, name.trim_end_matches('.')),
            arch,
            Ok(payload),
        );
    }

    fn add(&mut self, name: String, arch: String, payload: Result<Payload<'a>, Error>) {
        if self.wants(&arch) {
            self.members.push((
                self.place,
                Member {
                    name,
                    arch,
                    payload,
                },
            ));
        } else {
            self.other_archs.insert(arch);
        }
    }
}

fn joined(outer: &str, inner: &str) -> String {
    match (outer, inner) {
        ("", name) | (name, "") => name.to_owned(),
        _ => format!("{outer}:{inner}"),
    }
}

fn functions(code: &MachineCode) -> impl Iterator<Item = &String> {
    code.unread
        .iter()
        .flat_map(|it| it.functions.iter().flatten())
}

/// Removes the names that `module` defines. A function that is only declared starts with `.extern`.
fn strike_out(names: &mut BTreeSet<String>, module: &[u8]) {
    for keyword in [&b".entry"[..], b".func"] {
        for at in memchr::memmem::find_iter(module, keyword) {
            if !module[..at].trim_ascii_end().ends_with(b".extern") {
                names.remove(text::function_name(&module[at + keyword.len()..]));
            }
        }
    }
}
