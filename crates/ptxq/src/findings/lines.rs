//! Findings as a line each: for editors, and for GitHub Actions.

use super::sources::{Sources, from_working_folder};
use crate::input::Input;
use crate::output::{Output, style};
use ptx_tree::Locator;
use ptx_tree::check::{Finding, Severity};
use std::io::{self, Write};

pub fn print_short(
    findings: &[Finding],
    input: &Input<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let mut locator = Locator::new(input.shown_text());
    for finding in findings {
        out.styled(style::PATH, &input.label);
        write!(out, ":{}: ", locator.position(finding.span.start))?;
        match finding.severity {
            Severity::Error => out.styled(style::ERROR, "error"),
            Severity::Warning => out.styled(style::NAME, "warning"),
        }
        write!(out, "[{}]: ", finding.code)?;
        out.text(&finding.message.replace('\n', " "));
        if let Some(help) = &finding.help {
            out.plain(" (").text(&help.replace('\n', " ")).plain(")");
        }
        if let Some(source) = &finding.source {
            out.plain(" [").text(&source.own().to_string()).plain("]");
        }
        out.end_line()?;
    }
    Ok(())
}

/// The annotation goes on the user's own line if that file is here, and else on the PTX.
pub fn print_github(
    findings: &[Finding],
    input: &Input<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let (mut locator, mut sources) = (Locator::new(input.shown_text()), Sources::of(input));
    for finding in findings {
        let position = locator.position(finding.span.start);
        let mut message = super::in_full(finding);
        if let Some(source) = &finding.source {
            message += &format!("\nsource: {source}");
        }
        let own = finding.source.as_ref().map(|source| source.own());
        let own = own.and_then(|frame| Some((sources.path(frame)?, frame.line)));
        let is_text_file = input.file.is_some() || input.host.is_some();
        if own.is_some() || !is_text_file {
            message += &format!("\nptx: {}:{}", input.label, position.line);
        }
        let file = |path: &str| format!("file={},", property(path));
        let place = match (own, is_text_file) {
            (Some((path, line)), _) => format!("{}line={line},", file(&path)),
            (None, true) => format!(
                "{}line={},col={},",
                file(&from_working_folder(input.origin.path.as_ref())),
                position.line,
                position.column
            ),
            (None, false) => String::new(),
        };
        let (severity, title) = (finding.severity, property(finding.code.name()));
        let command = format!("::{severity} {place}title={title}::{}", data(&message));
        out.text(&command).end_line()?;
    }
    Ok(())
}

/// Text that cannot end a workflow command or start another.
fn data(text: &str) -> String {
    (text.replace('%', "%25").replace('\r', "%0D")).replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
