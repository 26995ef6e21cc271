//! `ptxq check --requires`

use crate::input::{Input, Origin};
use crate::output::{Output, style};
use ptx_tree::check::inline::StatementRequirements;
use ptx_tree::check::{Cause, Release, Requirements};
use ptx_tree::isa::{Target, Version};
use ptx_tree::{Locator, Position};
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    statement: Option<Statement<'a>>,
    version: Version,
    targets: Vec<Target>,
    cuda: Option<Release>,
    version_cause: Option<Place<'a>>,
    target_causes: Vec<Place<'a>>,
}

/// Which statement of a source file.
#[derive(Clone, Copy, Serialize)]
struct Statement<'a> {
    #[serde(flatten)]
    position: Position,
    function: Option<&'a str>,
}

#[derive(Serialize)]
struct Place<'a> {
    line: u32,
    column: u32,
    text: &'a str,
}

pub fn print(
    needs: &Requirements,
    as_json: bool,
    input: &Input<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    print_one(
        needs,
        None,
        &mut Locator::new(input.text()),
        as_json,
        input,
        out,
    )
}

/// Prints what each statement of a source file needs, and says whether each has a target.
pub fn print_statements(
    all: &[StatementRequirements],
    as_json: bool,
    input: &Input<'_>,
    out: &mut Output<'_>,
) -> io::Result<bool> {
    let mut locator = Locator::new(input.text());
    for needs in all {
        let statement = Statement {
            position: locator.position(needs.span.start),
            function: needs.function.as_deref(),
        };
        print_one(
            &needs.requirements,
            Some(statement),
            &mut locator,
            as_json,
            input,
            out,
        )?;
    }
    Ok(all
        .iter()
        .all(|it| it.requirements.requirement.targets().next().is_some()))
}

fn print_one(
    needs: &Requirements,
    statement: Option<Statement<'_>>,
    locator: &mut Locator<'_>,
    as_json: bool,
    input: &Input<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let mut place = |cause: &Cause| {
        let position = locator.position(cause.span.start);
        let text = input.text()[cause.span.range()]
            .lines()
            .next()
            .unwrap_or_default();
        Place {
            line: position.line,
            column: position.column,
            text,
        }
    };
    if as_json {
        out.json(&Json {
            origin: &input.origin,
            statement,
            version: needs.version,
            targets: needs.requirement.lowest_targets(),
            cuda: needs.release(),
            version_cause: needs.version_cause.as_ref().map(&mut place),
            target_causes: needs.target_causes.iter().map(place).collect(),
        })?;
        return out.end_line();
    }
    out.styled(style::PATH, &input.label);
    if let Some(Statement { position, function }) = statement {
        write!(out, ":{position}")?;
        function.inspect(|name| _ = out.plain(":").text(name));
    }
    write!(out, ": {}", needs.requirement)?;
    let has_target = needs.requirement.targets().next().is_some();
    if let Some(release) = needs.release().filter(|_| has_target) {
        write!(out, " (from CUDA {release})")?;
    }
    out.end_line()?;
    let for_version = needs
        .version_cause
        .iter()
        .map(|it| (it, format!("PTX {}", needs.version)));
    let for_targets = needs
        .target_causes
        .iter()
        .map(|it| (it, it.requirement.describe_targets()));
    for (cause, need) in for_version.chain(for_targets) {
        let Place { line, column, text } = place(cause);
        out.styled(style::PATH, &input.label);
        write!(out, ":{line}:{column}: {need} for `")?;
        out.text(text).plain("`").end_line()?;
    }
    Ok(())
}
