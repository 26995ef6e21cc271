//! `ptxq check --requires`

use crate::input::{Input, Origin};
use crate::output::{Output, style};
use ptx_tree::Locator;
use ptx_tree::check::{Cause, Requirements};
use ptx_tree::isa::{Target, Version};
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    version: Version,
    targets: Vec<Target>,
    version_cause: Option<Place<'a>>,
    target_causes: Vec<Place<'a>>,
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
    let place = |cause: &Cause| {
        let position = Locator::new(input.text()).position(cause.span.start);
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
            version: needs.version,
            targets: needs.requirement.lowest_targets(),
            version_cause: needs.version_cause.as_ref().map(place),
            target_causes: needs.target_causes.iter().map(place).collect(),
        })?;
        return out.end_line();
    }
    out.styled(style::PATH, &input.label);
    write!(
        out,
        ": PTX {} and {}",
        needs.version,
        needs.requirement.describe_targets()
    )?;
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
