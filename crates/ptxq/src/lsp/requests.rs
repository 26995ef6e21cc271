//! Answers each request from the library.

use super::{OpenFile, convert, semantic};
use lsp_server::ErrorCode;
use lsp_types::request::{self, Request as _};
use lsp_types::{self as lsp, Location};
use ptx_tree::Span;
use ptx_tree::ide::{self, Reach};
use ptx_tree::isa::Role;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::HashMap;

pub struct Failure(pub ErrorCode, pub String);

type Answer = Result<Value, Failure>;

pub fn capabilities() -> Value {
    let legend = json!({"tokenTypes": semantic::TYPES, "tokenModifiers": semantic::MODIFIERS});
    json!({
        "serverInfo": {"name": "ptxq", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": lsp::PositionEncodingKind::UTF16,
            "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::INCREMENTAL},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": {"prepareProvider": true},
            "documentSymbolProvider": true,
            "completionProvider": {"triggerCharacters": [".", "%", "@"]},
            "foldingRangeProvider": true,
            "semanticTokensProvider": {"legend": legend, "full": true, "range": true},
            "documentFormattingProvider": true,
            "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QUICKFIX]},
        },
    })
}

pub fn answer(files: &mut HashMap<String, OpenFile>, method: &str, parameters: Value) -> Answer {
    let handler: fn(&mut OpenFile, &Value) -> Answer = match method {
        request::HoverRequest::METHOD => hover,
        request::GotoDefinition::METHOD => definition,
        request::References::METHOD => references,
        request::DocumentHighlightRequest::METHOD => highlights,
        request::PrepareRenameRequest::METHOD => prepare_rename,
        request::Rename::METHOD => rename,
        request::DocumentSymbolRequest::METHOD => symbols,
        request::Completion::METHOD => completion,
        request::FoldingRangeRequest::METHOD => folds,
        request::SemanticTokensFullRequest::METHOD
        | request::SemanticTokensRangeRequest::METHOD => semantic_tokens,
        request::Formatting::METHOD => format,
        request::CodeActionRequest::METHOD => quick_fixes,
        _ => {
            return Err(Failure(
                ErrorCode::MethodNotFound,
                format!("unknown method {method}"),
            ));
        }
    };
    let uri = field::<lsp::TextDocumentIdentifier>(&parameters, "textDocument")?.uri;
    let not_open = || {
        Failure(
            ErrorCode::InvalidParams,
            format!("{} is not open", uri.as_str()),
        )
    };
    handler(
        files.get_mut(uri.as_str()).ok_or_else(not_open)?,
        &parameters,
    )
}

fn field<T: DeserializeOwned>(parameters: &Value, name: &str) -> Result<T, Failure> {
    T::deserialize(&parameters[name])
        .map_err(|error| Failure(ErrorCode::InvalidParams, format!("{name}: {error}")))
}

fn failed(reason: impl ToString) -> Failure {
    Failure(ErrorCode::RequestFailed, reason.to_string())
}

impl OpenFile {
    fn cursor(&self, parameters: &Value) -> Result<u32, Failure> {
        Ok(convert::offset(
            self.document.lines(),
            field(parameters, "position")?,
        ))
    }

    fn range(&self, span: Span) -> lsp::Range {
        convert::range(self.document.lines(), span)
    }

    fn location(&self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }
}

fn hover(file: &mut OpenFile, parameters: &Value) -> Answer {
    Ok(json!(file.document.hover(file.cursor(parameters)?).map(
        |hover| {
            let markup = lsp::MarkupContent {
                kind: lsp::MarkupKind::Markdown,
                value: hover.markdown,
            };
            lsp::Hover {
                contents: lsp::HoverContents::Markup(markup),
                range: Some(file.range(hover.span)),
            }
        }
    )))
}

fn definition(file: &mut OpenFile, parameters: &Value) -> Answer {
    Ok(json!(
        file.document
            .definition(file.cursor(parameters)?)
            .map(|span| file.location(span))
    ))
}

fn references(file: &mut OpenFile, parameters: &Value) -> Answer {
    let with_declaration = parameters["context"]["includeDeclaration"] != false;
    let found = ide::occurrences(
        &file.document.snapshot().module,
        file.cursor(parameters)?,
        Reach::Module,
    );
    let wanted = found
        .iter()
        .filter(|occurrence| with_declaration || !occurrence.declares);
    Ok(wanted
        .map(|occurrence| json!(file.location(occurrence.span)))
        .collect())
}

fn highlights(file: &mut OpenFile, parameters: &Value) -> Answer {
    let found = ide::occurrences(
        &file.document.snapshot().module,
        file.cursor(parameters)?,
        Reach::Scope,
    );
    let highlight = |occurrence: &ide::Occurrence| {
        let kind = match occurrence.role {
            None => lsp::DocumentHighlightKind::TEXT,
            Some(Role::Read) => lsp::DocumentHighlightKind::READ,
            Some(Role::Write | Role::ReadWrite) => lsp::DocumentHighlightKind::WRITE,
        };
        json!(lsp::DocumentHighlight {
            range: file.range(occurrence.span),
            kind: Some(kind)
        })
    };
    Ok(found.iter().map(highlight).collect())
}

fn prepare_rename(file: &mut OpenFile, parameters: &Value) -> Answer {
    let name = ide::renamable(&file.document.snapshot().module, file.cursor(parameters)?);
    Ok(json!(name.map(|span| file.range(span))))
}

fn rename(file: &mut OpenFile, parameters: &Value) -> Answer {
    let (snapshot, new_name) = (
        file.document.snapshot(),
        field::<String>(parameters, "newName")?,
    );
    let edits =
        ide::rename(&snapshot.module, file.cursor(parameters)?, &new_name).map_err(failed)?;
    Ok(json!(convert::edits(&file.uri, &snapshot.lines, &edits)))
}

fn symbols(file: &mut OpenFile, _: &Value) -> Answer {
    let snapshot = file.document.snapshot();
    let entries = ide::outline(&snapshot.module).into_iter();
    Ok(entries
        .map(|entry| json!(convert::symbol(&snapshot.lines, entry)))
        .collect())
}

fn completion(file: &mut OpenFile, parameters: &Value) -> Answer {
    let found = file.document.completions(file.cursor(parameters)?);
    let replaced = file.range(found.span);
    let items = found
        .choices
        .into_iter()
        .map(|choice| convert::completion(choice, replaced))
        .collect();
    // Which registers of a range are offered depends on the digits typed.
    Ok(json!(lsp::CompletionList {
        is_incomplete: true,
        items
    }))
}

fn folds(file: &mut OpenFile, _: &Value) -> Answer {
    let folds = ide::folds(&file.document.snapshot().module);
    let fold = |fold: &ide::Fold| {
        let lsp::Range { start, end } = file.range(fold.span);
        let kind = fold.is_comment.then_some(lsp::FoldingRangeKind::Comment);
        json!(lsp::FoldingRange {
            start_line: start.line,
            end_line: end.line,
            kind,
            ..lsp::FoldingRange::default()
        })
    };
    Ok(folds.iter().map(fold).collect())
}

fn semantic_tokens(file: &mut OpenFile, parameters: &Value) -> Answer {
    let range = field::<Option<lsp::Range>>(parameters, "range")?;
    let within = range.map_or(
        Span {
            start: 0,
            end: u32::MAX,
        },
        |range| convert::span(file.document.lines(), range),
    );
    Ok(json!(semantic::tokens(&file.document.snapshot(), within)))
}

fn format(file: &mut OpenFile, _: &Value) -> Answer {
    let module = &file.document.snapshot().module;
    let formatted = ptx_tree::format(module).map_err(|error| {
        failed(format_args!(
            "line {} does not parse: {error}",
            file.range(error.span).start.line + 1
        ))
    })?;
    let whole = file.range((0..module.text().len()).into());
    Ok(json!(Vec::from_iter(
        (formatted != module.text()).then(|| lsp::TextEdit::new(whole, formatted))
    )))
}

/// Offers the fixes of the findings on the lines of the range.
fn quick_fixes(file: &mut OpenFile, parameters: &Value) -> Answer {
    let snapshot = file.document.snapshot();
    let (lines, range) = (&snapshot.lines, field::<lsp::Range>(parameters, "range")?);
    let (start, end) = (
        lines.offset(range.start.line, 0),
        lines.offset(range.end.line, u32::MAX),
    );
    let near = snapshot
        .findings()
        .iter()
        .filter(|found| found.span.start <= end && start <= found.span.end);
    let actions = near.filter_map(|finding| {
        let fix = finding.fix.as_ref()?;
        let title = match (
            &snapshot.module.text()[fix.span.range()],
            fix.replacement.trim(),
        ) {
            ("", new) => format!("Insert `{new}`"),
            (old, "") => format!("Remove `{}`", old.trim()),
            (old, new) => format!("Replace `{old}` with `{new}`"),
        };
        Some(json!(lsp::CodeAction {
            title,
            kind: Some(lsp::CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![convert::diagnostic(&file.uri, lines, finding)]),
            edit: Some(convert::edits(&file.uri, lines, std::slice::from_ref(fix))),
            is_preferred: Some(true),
            ..lsp::CodeAction::default()
        }))
    });
    Ok(actions.collect())
}
