//! Pairs the modules of two files, folders or compiled inputs.

use super::compiled::Opened;
use super::files::{self, InputFile};
use super::host;
use super::pass::SOURCES_REFUSED;
use super::{FileType, Input, Inputs, Run, label, ordered};
use crate::output::{Output, Printer};
use crate::{Global, Purpose};
use anyhow::{Context, bail, ensure};
use ptx_tree::container::Member;
use ptx_tree::{Parser, Source};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The old and the new of something. At least one is there.
pub type Sides<T> = [Option<T>; 2];

type Work<'a, T> =
    dyn Fn(&mut Parser, Sides<&Input<'_>>, &mut Output<'_>) -> anyhow::Result<T> + Sync + 'a;

impl Inputs {
    /// Runs `work` on each module of the first path and its counterpart of the second.
    pub fn for_each_pair<T: Send>(
        &self,
        global: &Global,
        work: &Work<'_, T>,
    ) -> anyhow::Result<Run<T>> {
        let pairs = pair_files(&self.paths, self.narrowing.types())?;
        let printer = Printer::new(global, Purpose::Gate);
        let results = ordered::run(
            &pairs,
            |files| files.iter().flatten().map(InputFile::size).sum(),
            global.threads,
            &printer,
            &Parser::new,
            &|parser, files, out| {
                self.two_files(parser, files, work, out)
                    .inspect_err(|error| out.complain(format_args!("{error:#}")))
                    .unwrap_or_default()
            },
        );
        let gaps = self.narrowing.finish(printer)?;
        ensure!(!results.is_empty() || gaps.trouble, "no PTX was found");
        Ok(Run {
            results,
            gaps,
            purpose: Purpose::Gate,
        })
    }

    fn two_files<T>(
        &self,
        parser: &mut Parser,
        files: &Sides<InputFile>,
        work: &Work<'_, T>,
        out: &mut Output<'_>,
    ) -> anyhow::Result<Vec<T>> {
        let [old, new] = files
            .each_ref()
            .map(|file| file.as_ref().map(InputFile::read));
        let contents = [old.transpose()?, new.transpose()?];
        let [old, new] = [0, 1].map(|side| {
            let (file, bytes) = files[side].as_ref().zip(contents[side].as_ref())?;
            Some(self.narrowing.open(file, bytes))
        });
        let opened = [old.transpose()?, new.transpose()?];
        // Code that is the same on both sides hides no difference.
        let is_same = match &opened {
            [Some(Opened::Compiled(old)), Some(Opened::Compiled(new))] => old.unread == new.unread,
            _ => contents[0].as_deref() == contents[1].as_deref(),
        };
        let mut modules = [Vec::new(), Vec::new()];
        for (side, (opened, modules)) in opened.into_iter().zip(&mut modules).enumerate() {
            let (Some(file), Some(bytes), Some(opened)) = (&files[side], &contents[side], opened)
            else {
                continue;
            };
            if !is_same {
                opened.report_unread(file, out);
            }
            let is_source = |path| host::language_of(path, || &**bytes).is_some();
            let members = match opened {
                Opened::Compiled(container) => container.members.into_iter().map(Some).collect(),
                Opened::Closed(_) => Vec::new(),
                Opened::Text if file.path().is_some_and(is_source) => {
                    bail!("{}: {SOURCES_REFUSED}", file.name())
                }
                Opened::Text => vec![None],
            };
            modules.extend(members.into_iter().map(|member| Stored {
                file,
                bytes,
                member,
            }));
        }
        let mut results = Vec::new();
        for pair in pair_modules(&modules, parser) {
            let [old, new] = pair.map(|module| module.map(Stored::contents).transpose());
            let contents = match (old, new) {
                (Ok(old), Ok(new)) => [old, new],
                (Err(error), _) | (_, Err(error)) => {
                    out.complain(format_args!("{error:#}"));
                    continue;
                }
            };
            let inputs = [0, 1].map(|side| {
                let (module, bytes) = (pair[side]?, contents[side].as_ref()?);
                Some(Input::new(module.file, module.member.as_ref(), bytes))
            });
            results.push(work(parser, inputs.each_ref().map(Option::as_ref), out)?);
        }
        Ok(results)
    }
}

/// Files of two folders pair by their paths within them. A file pairs with its namesake in a folder.
fn pair_files(paths: &[PathBuf], types: &[FileType]) -> anyhow::Result<Vec<Sides<InputFile>>> {
    let [old, new] = paths else {
        bail!("give two paths, the old and the new");
    };
    if old.as_os_str() == "-" && new.as_os_str() == "-" {
        bail!("only one of the two can be standard input");
    }
    let list = |path: &Path| files::list(&[path.to_owned()], types).0;
    if !old.is_dir() || !new.is_dir() {
        let file = |path: &Path, other: &Path| match path.is_dir() {
            true => Some(InputFile::Path(
                path.join(other.file_name().unwrap_or_default()),
            )),
            false => list(path).pop(),
        };
        return Ok(vec![[file(old, new), file(new, old)]]);
    }
    let mut pairs = BTreeMap::<_, Sides<_>>::new();
    for (side, folder) in [old, new].into_iter().enumerate() {
        for file in list(folder) {
            let within = file.path().and_then(|path| path.strip_prefix(folder).ok());
            let pair = pairs.entry(within.map(Path::to_owned)).or_default();
            pair[side] = Some(file);
        }
    }
    Ok(pairs.into_values().collect())
}

/// A module that has not been decompressed yet.
struct Stored<'a> {
    file: &'a InputFile,
    bytes: &'a [u8],
    member: Option<Member<'a>>,
}

impl Stored<'_> {
    fn contents(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        match &self.member {
            None => Ok(self.bytes.into()),
            Some(member) => {
                (member.contents()).with_context(|| label(&self.file.name(), member.name()))
            }
        }
    }

    /// Its architecture and the names that it defines. Damage is reported when it is compared.
    fn outline(&self, parser: &mut Parser) -> (String, Vec<String>) {
        let bytes = self.contents().unwrap_or_default();
        let module = parser.parse(Source::decode(&bytes).text);
        let functions = module.functions().filter(|it| it.body().is_some());
        let names = (functions.map(|it| it.name())).chain(module.variables().map(|it| it.name()));
        let arch = module.header().target().map(|target| target.to_string());
        (arch.unwrap_or_default(), names.map(str::to_owned).collect())
    }
}

/// A module's number changes when another is added, so modules pair by the names that they share,
/// and then in order. Architectures must agree, unless neither is on the other side.
fn pair_modules<'a>(
    [old, new]: &'a [Vec<Stored<'a>>; 2],
    parser: &mut Parser,
) -> Vec<Sides<&'a Stored<'a>>> {
    if let ([old], [new]) = (&old[..], &new[..]) {
        return vec![[Some(old), Some(new)]];
    }
    let outlines = [old, new].map(|side| Vec::from_iter(side.iter().map(|it| it.outline(parser))));
    let [old_groups, new_groups] = [0, 1].map(|side| {
        let is_shared = |arch: &&String| outlines[1 - side].iter().any(|(other, _)| other == *arch);
        Vec::from_iter(
            outlines[side]
                .iter()
                .map(|(arch, _)| Some(arch).filter(is_shared)),
        )
    });
    let mut definers = HashMap::<_, Vec<_>>::new();
    for (index, (_, names)) in outlines[0].iter().enumerate() {
        for name in names {
            definers
                .entry((old_groups[index], name))
                .or_default()
                .push(index);
        }
    }
    let mut shared = HashMap::<_, usize>::new();
    for (index, (_, names)) in outlines[1].iter().enumerate() {
        let others = names
            .iter()
            .filter_map(|name| definers.get(&(new_groups[index], name)));
        for &other in others.flatten() {
            *shared.entry((other, index)).or_default() += 1;
        }
    }
    let mut best = Vec::from_iter(shared);
    best.sort_unstable_by_key(|&(pair, names)| (Reverse(names), pair));
    let in_order = (0..old.len()).flat_map(|was| (0..new.len()).map(move |now| (was, now)));
    let mut unpaired = Vec::from_iter(old.iter().map(Some));
    let mut pairs = Vec::from_iter(new.iter().map(|module| [None, Some(module)]));
    for (was, now) in best.into_iter().map(|(pair, _)| pair).chain(in_order) {
        if pairs[now][0].is_none() && old_groups[was] == new_groups[now] {
            pairs[now][0] = unpaired[was].take();
        }
    }
    pairs.extend(
        unpaired
            .into_iter()
            .flatten()
            .map(|module| [Some(module), None]),
    );
    pairs
}
