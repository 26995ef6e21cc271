//! The requests that are served, and how the client is told of them.

use super::rpc::{Answer, Failure, Parameters};
use super::{Client, Workspace};
use super::{assistance, diagnostics, hierarchy, links, navigation, semantic, structure};
use gen_lsp_types::{CodeActionKind, ErrorCodes, TextDocumentSyncKind};
use serde_json::{Value, json};

type Handler = fn(&mut Workspace, &Client, &Parameters) -> Answer;

pub(super) fn handler(method: &str) -> Result<Handler, Failure> {
    Ok(match method {
        "textDocument/hover" => assistance::hover,
        "textDocument/completion" => assistance::completion,
        "textDocument/signatureHelp" => assistance::signature_help,
        "textDocument/inlayHint" => assistance::inlay_hints,
        "textDocument/definition" => navigation::definition,
        "textDocument/references" => navigation::references,
        "textDocument/documentHighlight" => navigation::highlights,
        "textDocument/prepareRename" => navigation::prepare_rename,
        "textDocument/rename" => navigation::rename,
        "workspace/symbol" => navigation::workspace_symbols,
        "textDocument/documentSymbol" => structure::symbols,
        "textDocument/foldingRange" => structure::folds,
        "textDocument/formatting" => structure::format,
        "textDocument/semanticTokens/full" | "textDocument/semanticTokens/range" => {
            semantic::tokens
        }
        "textDocument/codeAction" => diagnostics::quick_fixes,
        "textDocument/documentLink" => links::document_links,
        "textDocument/prepareCallHierarchy" => hierarchy::prepare,
        "callHierarchy/incomingCalls" => hierarchy::incoming,
        "callHierarchy/outgoingCalls" => hierarchy::outgoing,
        _ => {
            let message = format!("unknown method {method}");
            return Err(Failure::new(ErrorCodes::MethodNotFound, message));
        }
    })
}

pub(super) fn capabilities(client: &Client) -> Value {
    let legend = json!({"tokenTypes": semantic::TYPES, "tokenModifiers": semantic::MODIFIERS});
    let mut capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": TextDocumentSyncKind::Incremental},
        "hoverProvider": true,
        "completionProvider": {"triggerCharacters": [".", "%", "@"]},
        "signatureHelpProvider": {"triggerCharacters": [" ", ",", "("]},
        "inlayHintProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": true,
        "workspaceSymbolProvider": true,
        "documentSymbolProvider": true,
        "foldingRangeProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": {"legend": legend, "full": true, "range": true},
        "documentLinkProvider": {"resolveProvider": false},
        "callHierarchyProvider": true,
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    });
    if client.prepares_rename {
        capabilities["renameProvider"] = json!({"prepareProvider": true});
    }
    if client.action_literals {
        capabilities["codeActionProvider"] = json!({"codeActionKinds": [CodeActionKind::QuickFix]});
    } else if client.applies_edits {
        capabilities["codeActionProvider"] = json!(true);
        capabilities["executeCommandProvider"] = json!({"commands": [diagnostics::APPLY_FIX]});
    }
    let info = json!({"name": "ptxq", "version": env!("CARGO_PKG_VERSION")});
    json!({"serverInfo": info, "capabilities": capabilities})
}
