//! Help with the word or the statement at the cursor.

use super::content::Content;
use super::rpc::{Answer, Failure, Parameters, answer};
use super::{Client, Workspace, convert};
use crate::{Completion, CompletionKind, Hint, HintKind, Signature};
use gen_lsp_types as lsp;
use ptx_tree_records::short_name;

/// A longer demangled name stands in the text without its parameters and template arguments.
const LONGEST_INLAID_NAME: usize = 80;

/// The file and the offset that a request is about.
fn place<'w>(
    workspace: &'w mut Workspace,
    request: &Parameters,
) -> Result<(&'w mut dyn Content, u32), Failure> {
    let content = &mut *workspace.file(request)?.content;
    let cursor = convert::cursor(content.lines(), request)?;
    Ok((content, cursor))
}

pub(super) fn hover(workspace: &mut Workspace, client: &Client, request: &Parameters) -> Answer {
    let (content, cursor) = place(workspace, request)?;
    answer(content.hover(cursor).map(|hover| lsp::Hover {
        contents: client.hover_text(hover.markdown).into(),
        range: Some(convert::range(content.lines(), hover.span)),
    }))
}

pub(super) fn completion(
    workspace: &mut Workspace,
    client: &Client,
    request: &Parameters,
) -> Answer {
    let (content, cursor) = place(workspace, request)?;
    let found = content.completions(cursor).ok_or(Failure::Silent)?;
    let replaced = convert::range(content.lines(), found.span);
    let item = |choice: Completion| lsp::CompletionItem {
        kind: Some(client.completion_kind(match choice.kind {
            CompletionKind::Opcode | CompletionKind::Directive => lsp::CompletionItemKind::Keyword,
            CompletionKind::Modifier => lsp::CompletionItemKind::EnumMember,
            CompletionKind::Name => lsp::CompletionItemKind::Variable,
            CompletionKind::Function => lsp::CompletionItemKind::Function,
        })),
        detail: Some(choice.detail).filter(|detail| !detail.is_empty()),
        text_edit: Some(lsp::TextEdit::new(replaced, choice.text.clone()).into()),
        label: choice.text,
        ..lsp::CompletionItem::default()
    };
    answer(lsp::CompletionList {
        // Which registers of a range are offered depends on the digits typed.
        is_incomplete: true,
        items: found.choices.into_iter().map(item).collect(),
        ..lsp::CompletionList::default()
    })
}

pub(super) fn signature_help(
    workspace: &mut Workspace,
    client: &Client,
    request: &Parameters,
) -> Answer {
    let (content, cursor) = place(workspace, request)?;
    let found = content.signatures(cursor).ok_or(Failure::Silent)?;
    let current = |signature: &Signature| Some(lsp::ActiveParameter::Int(signature.current as u32));
    let describe = |signature: &Signature| {
        let column = |offset: u32| signature.label[..offset as usize].encode_utf16().count() as u32;
        let parameters = signature.operands.iter().map(|(span, meaning)| {
            let label = match client.label_offsets {
                true => {
                    lsp::ParameterInformationLabel::Tuple((column(span.start), column(span.end)))
                }
                false => signature.label[span.range()].to_owned().into(),
            };
            lsp::ParameterInformation::new(label, Some(meaning.clone().into()))
        });
        lsp::SignatureInformation {
            label: signature.label.clone(),
            documentation: Some(signature.summary.clone().into()),
            parameters: Some(parameters.collect()),
            active_parameter: current(signature),
        }
    };
    answer(lsp::SignatureHelp {
        signatures: found.choices.iter().map(describe).collect(),
        active_signature: Some(found.likeliest as u32),
        active_parameter: current(&found.choices[found.likeliest]),
    })
}

pub(super) fn inlay_hints(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let snapshot = workspace.document(request)?.snapshot();
    let within = convert::span(&snapshot.lines, request.get("range")?);
    let inlay = |Hint { span, kind, text }| {
        let is_long = kind == HintKind::Name && text.len() > LONGEST_INLAID_NAME;
        let short = is_long.then(|| short_name(&snapshot.module.text()[span.range()]));
        let (label, tooltip) = match (short.flatten(), kind) {
            (Some(short), _) => (format!("{short}(…)"), Some(text.into())),
            (None, HintKind::Offset) => (format!("offset {text}"), None),
            (None, HintKind::Name) => (text, None),
            (None, HintKind::Value | HintKind::Formula) => (format!("= {text}"), None),
        };
        lsp::InlayHint {
            position: convert::position(&snapshot.lines, span.end),
            label: label.into(),
            tooltip,
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        }
    };
    answer(Vec::from_iter(
        crate::hints(&snapshot.module, within).map(inlay),
    ))
}
