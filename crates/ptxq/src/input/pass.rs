//! One pass of a command over its inputs.

use super::compiled::Opened;
use super::files::{self, InputFile};
use super::host::{self, HostFile, SourceUse};
use super::{FileType, Input, Inputs, Origin, Run, label, ordered};
use crate::output::{Output, Printer};
use crate::{Global, Purpose};
use anyhow::{bail, ensure};
use ptx_tree::Source;
use ptx_tree::container::{Container, Member};
use std::num::NonZeroUsize;

pub(super) const SOURCES_REFUSED: &str = "only `query`, `find`, `stats` and `check` read CUDA, C++, Python and Rust sources, and none rewrites them; compile it to PTX first";

type Work<'a, S, T> = dyn Fn(&mut S, &Input<'_>, &mut Output<'_>) -> anyhow::Result<T> + Sync + 'a;

impl Inputs {
    /// Runs `work` on every module. Each thread gets a `state`, such as a parser. An error from
    /// `work` is trouble for that input alone. This is for a [`Purpose::Search`].
    pub fn for_each<S, T: Send>(
        &self,
        global: &Global,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &Input<'_>, &mut Output<'_>) -> anyhow::Result<T> + Sync,
    ) -> anyhow::Result<Run<T>> {
        self.for_each_as(Purpose::Search, global, state, work)
    }

    /// As [`Inputs::for_each`], for any purpose.
    pub fn for_each_as<S, T: Send>(
        &self,
        purpose: Purpose,
        global: &Global,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &Input<'_>, &mut Output<'_>) -> anyhow::Result<T> + Sync,
    ) -> anyhow::Result<Run<T>> {
        let reads_sources = self.narrowing.types().contains(&FileType::Source);
        ensure!(
            !reads_sources || self.source_use != SourceUse::Refused,
            SOURCES_REFUSED
        );
        let printer = Printer::new(global, purpose);
        let (files, many) = files::list(&self.paths, self.narrowing.types());
        let pass = Pass {
            inputs: self,
            work: &work,
            many,
            threads: global.threads,
        };
        let results = match &files[..] {
            [] => bail!(self.nothing_found()),
            [only] => pass.lone_file(only, &printer, &state)?,
            _ => ordered::run(
                &files,
                InputFile::size,
                global.threads,
                &printer,
                &state,
                &|state, file, out| {
                    let results = pass.one_of_many_files(state, file, out);
                    results
                        .inspect_err(|error| out.complain(format_args!("{error:#}")))
                        .unwrap_or_default()
                },
            ),
        };
        let gaps = self.narrowing.finish(printer)?;
        ensure!(!results.is_empty() || gaps.trouble, self.nothing_found());
        Ok(Run {
            results,
            gaps,
            purpose,
        })
    }

    fn nothing_found(&self) -> &'static str {
        let is_source = |file: &InputFile| matches!(file, InputFile::InFolder(..));
        match files::list(&self.paths, &[FileType::Source])
            .0
            .iter()
            .any(is_source)
        {
            false => "no PTX was found",
            true if self.source_use == SourceUse::Refused => "no PTX was found, only source files",
            true => {
                "no PTX was found, only source files; `--type source` reads their inline assembly"
            }
        }
    }
}

struct Pass<'a, S, T> {
    inputs: &'a Inputs,
    work: &'a Work<'a, S, T>,
    many: bool,
    threads: Option<NonZeroUsize>,
}

impl<S, T: Send> Pass<'_, S, T> {
    /// Spreads the threads over the modules of the file.
    fn lone_file(
        &self,
        file: &InputFile,
        printer: &Printer,
        state: &(dyn Fn() -> S + Sync),
    ) -> anyhow::Result<Vec<T>> {
        let bytes = file.read()?;
        let opened = self.inputs.narrowing.open(file, &bytes)?;
        let members = match &opened {
            Opened::Compiled(container) => &container.members[..],
            _ => &[],
        };
        let jobs = Vec::from_iter(0..members.len().max(1));
        let work = |state: &mut S, &job: &usize, out: &mut Output<'_>| {
            if job + 1 == jobs.len() {
                opened.report_unread(file, out);
            }
            match (&opened, members.get(job)) {
                (Opened::Text, _) => self.text(state, file, self.input(file, None, &bytes), out),
                (_, Some(member)) => self.member(state, file, member, members.len(), out),
                (_, None) => Vec::new(),
            }
        };
        Ok(ordered::run(
            &jobs,
            |_| bytes.len() as u64,
            self.threads,
            printer,
            state,
            &work,
        ))
    }

    fn one_of_many_files(
        &self,
        state: &mut S,
        file: &InputFile,
        out: &mut Output<'_>,
    ) -> anyhow::Result<Vec<T>> {
        let bytes = file.read()?;
        let opened = self.inputs.narrowing.open(file, &bytes)?;
        opened.report_unread(file, out);
        Ok(match &opened {
            Opened::Text => self.text(state, file, self.input(file, None, &bytes), out),
            Opened::Compiled(Container { members, .. }) => members
                .iter()
                .flat_map(|member| self.member(state, file, member, members.len(), out))
                .collect(),
            Opened::Closed(_) => Vec::new(),
        })
    }

    /// Works on PTX text, or on the inline assembly of a source file.
    fn text(
        &self,
        state: &mut S,
        file: &InputFile,
        input: Input<'_>,
        out: &mut Output<'_>,
    ) -> Vec<T> {
        let Some(language) = file
            .path()
            .and_then(|path| host::language_of(path, || input.text()))
        else {
            return self.work_on(state, &input, out);
        };
        if self.inputs.source_use == SourceUse::Refused {
            out.trouble(&input.label, SOURCES_REFUSED);
            return Vec::new();
        }
        let source = input.source;
        let host = HostFile::new(&source.text, language, self.inputs.source_use);
        if let Some(message) = host.unread() {
            out.unread(&input.label, message);
        }
        if source.is_hidden_by_comment() {
            out.trouble(
                &input.label,
                "lines end in CR alone; save it with LF or CR LF",
            );
            return Vec::new();
        }
        let text = host.gathered.as_ref();
        let input = Input {
            source: text.map_or_else(
                || source.clone(),
                |ptx| Source::decode(ptx.text().as_bytes()),
            ),
            host: Some(&host),
            ..input
        };
        self.work_on(state, &input, out)
    }

    fn member(
        &self,
        state: &mut S,
        file: &InputFile,
        member: &Member<'_>,
        members: usize,
        out: &mut Output<'_>,
    ) -> Vec<T> {
        match member.contents() {
            Ok(bytes) => {
                let input = Input {
                    is_one_of_many: self.many || members > 1,
                    ..self.input(file, Some(member), &bytes)
                };
                self.work_on(state, &input, out)
            }
            Err(error) => {
                out.trouble(&label(&file.name(), member.name()), error);
                Vec::new()
            }
        }
    }

    fn input<'a>(
        &self,
        file: &InputFile,
        member: Option<&Member<'_>>,
        bytes: &'a [u8],
    ) -> Input<'a> {
        Input {
            is_one_of_many: self.many,
            ..Input::new(file, member, bytes)
        }
    }

    fn work_on(&self, state: &mut S, input: &Input<'_>, out: &mut Output<'_>) -> Vec<T> {
        if input.source.is_hidden_by_comment() {
            out.trouble(
                &input.label,
                "lines end in CR alone, which does not end a `//` comment",
            );
        }
        let result = (self.work)(state, input, out);
        Vec::from_iter(
            result.inspect_err(|error| out.trouble(&input.label, format_args!("{error:#}"))),
        )
    }
}

impl<'a> Input<'a> {
    pub(super) fn new(file: &InputFile, member: Option<&Member<'_>>, bytes: &'a [u8]) -> Self {
        let (name, arch) = member.map_or(("", ""), |member| (member.name(), member.arch()));
        let origin = Origin {
            path: file.name(),
            member: (!name.is_empty()).then(|| name.to_owned()),
            arch: (!name.is_empty()).then(|| arch.to_owned()),
        };
        let (label, source) = (label(&origin.path, name), Source::decode(bytes));
        Input {
            origin,
            label,
            file: file.path().map(Into::into).filter(|_| member.is_none()),
            source,
            host: None,
            is_one_of_many: false,
        }
    }
}
