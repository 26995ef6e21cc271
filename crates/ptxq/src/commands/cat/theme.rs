//! How each highlight looks, on a terminal and in a page.

use anstyle::AnsiColor::{Blue, BrightBlack, Cyan, Green, Magenta, Red, Yellow};
use anstyle::Style;
use ptx_tree::view::Highlight;
use std::fmt::Write;

/// A highlight's name, its terminal style, and its colours on a light and a dark page.
/// A name also stands for those that extend it, and the first that fits counts.
#[rustfmt::skip]
const THEME: [(&str, Style, &str, &str); 14] = [
    ("comment", BrightBlack.on_default(), "#6e7781", "#8b949e"),
    ("function.builtin", Blue.on_default().bold(), "#0550ae", "#79c0ff"),
    ("function", Yellow.on_default().bold(), "#953800", "#ffa657"),
    ("keyword.conditional", Red.on_default(), "#cf222e", "#ff7b72"),
    ("keyword.control", Red.on_default().bold(), "#cf222e", "#ff7b72"),
    ("keyword", Magenta.on_default(), "#8250df", "#d2a8ff"),
    ("type", Green.on_default(), "#116329", "#7ee787"),
    ("attribute", Blue.on_default(), "#0969da", "#58a6ff"),
    ("label", Yellow.on_default(), "#9a6700", "#e3b341"),
    ("variable.builtin", Cyan.on_default().bold(), "#1b7c83", "#56d4dd"),
    ("variable.parameter", Style::new().italic(), "#57606a", "#b1bac4"),
    ("number", Cyan.on_default(), "#1b7c83", "#56d4dd"),
    ("constant", Cyan.on_default(), "#1b7c83", "#56d4dd"),
    ("string", Green.on_default(), "#0a3069", "#a5d6ff"),
];

/// For `--source`: each source line on the left of its PTX, and findings among the PTX.
const SOURCE_STYLE: &str = "\
.beside { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); column-gap: 1em }
.beside > * { margin: 0; border-top: 1px solid #8884; font-family: monospace; white-space: pre-wrap }
.beside > pre { grid-column: 2 }
.line small { opacity: .6 }
.finding { display: block; margin: .3em 0; padding: .3em .6em; border-left: 3px solid #d29922; background: #d2992222 }
.finding.error { border-color: #f85149; background: #f8514922 }
";

/// What to print before and after the tokens of each highlight.
pub struct Markup {
    openings: Vec<Option<String>>,
    pub closing: &'static str,
}

impl Markup {
    pub fn terminal() -> Self {
        Self::new("\x1b[0m", |_, style| style.to_string())
    }

    pub fn html() -> Self {
        Self::new("</span>", |name, _| {
            format!("<span class=\"{}\">", class(name))
        })
    }

    fn new(closing: &'static str, opening: fn(&str, Style) -> String) -> Self {
        let opening = |highlight: Highlight| {
            let name = highlight.name();
            let (name, style, ..) = THEME.iter().find(|entry| name.starts_with(entry.0))?;
            Some(opening(name, *style))
        };
        let openings = Highlight::all().map(opening).collect();
        Self { openings, closing }
    }

    /// The highlights that do not look like plain text.
    pub fn styled(&self) -> Vec<Highlight> {
        Highlight::all()
            .filter(|&it| self.opening(it).is_some())
            .collect()
    }

    pub fn opening(&self, highlight: Highlight) -> Option<&str> {
        self.openings[highlight.index()].as_deref()
    }
}

fn class(name: &str) -> String {
    name.replace('.', "-")
}

/// The start of a page. HTML lets it end without closing tags.
pub fn page_head() -> String {
    let mut head = String::from(
        "<!doctype html>\n<meta charset=\"utf-8\">\n<title>PTX</title>\n\
         <style>\n:root { color-scheme: light dark }\n",
    );
    for (name, _, light, dark) in THEME {
        let _ = writeln!(
            head,
            ".{} {{ color: light-dark({light}, {dark}) }}",
            class(name)
        );
    }
    head + SOURCE_STYLE + "</style>\n"
}
