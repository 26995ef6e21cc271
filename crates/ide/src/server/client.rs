//! What the client says that it can do.

use gen_lsp_types::{CompletionItemKind, MarkupContent, MarkupKind, SymbolKind};
use serde_json::Value;

/// The last kind of symbol, and of completion, that every client knows.
const LAST_BASIC_KIND: u32 = 18;

#[derive(Clone, Default)]
pub(super) struct Client {
    pub markdown_hover: bool,
    pub related_information: bool,
    pub action_literals: bool,
    pub preferred_actions: bool,
    pub applies_edits: bool,
    pub watches_files: bool,
    pub prepares_rename: bool,
    pub symbol_trees: bool,
    pub label_offsets: bool,
    pub link_tooltips: bool,
    /// Whether it colours the text itself, and wants only what it cannot tell from the syntax.
    pub has_own_colours: bool,
    pub fold_limit: Option<u64>,
    symbol_kinds: Value,
    completion_kinds: Value,
}

impl Client {
    pub fn new(capabilities: &Value) -> Self {
        let of = &capabilities["textDocument"];
        let formats = of["hover"]["contentFormat"]
            .as_array()
            .into_iter()
            .flatten();
        let mut known_formats = formats.filter(|it| *it == "markdown" || *it == "plaintext");
        let signatures = &of["signatureHelp"]["signatureInformation"];
        Self {
            markdown_hover: known_formats.next().is_some_and(|best| best == "markdown"),
            related_information: of["publishDiagnostics"]["relatedInformation"] == true,
            action_literals: of["codeAction"]["codeActionLiteralSupport"].is_object(),
            preferred_actions: of["codeAction"]["isPreferredSupport"] == true,
            applies_edits: capabilities["workspace"]["applyEdit"] == true,
            watches_files: capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"]
                == true,
            prepares_rename: of["rename"]["prepareSupport"] == true,
            symbol_trees: of["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            label_offsets: signatures["parameterInformation"]["labelOffsetSupport"] == true,
            link_tooltips: of["documentLink"]["tooltipSupport"] == true,
            has_own_colours: of["semanticTokens"]["augmentsSyntaxTokens"] == true,
            fold_limit: of["foldingRange"]["rangeLimit"].as_u64(),
            symbol_kinds: of["documentSymbol"]["symbolKind"]["valueSet"].clone(),
            completion_kinds: of["completion"]["completionItemKind"]["valueSet"].clone(),
        }
    }

    pub fn symbol_kind(&self, kind: SymbolKind) -> SymbolKind {
        match knows(&self.symbol_kinds, kind.into()) {
            true => kind,
            false => SymbolKind::Constant,
        }
    }

    pub fn completion_kind(&self, kind: CompletionItemKind) -> CompletionItemKind {
        match knows(&self.completion_kinds, kind.into()) {
            true => kind,
            false => CompletionItemKind::Value,
        }
    }

    pub fn hover_text(&self, markdown: String) -> MarkupContent {
        let (kind, value) = match self.markdown_hover {
            true => (MarkupKind::Markdown, markdown),
            false => (
                MarkupKind::PlainText,
                crate::markdown::plain_text(&markdown),
            ),
        };
        MarkupContent { kind, value }
    }
}

fn knows(listed: &Value, kind: u32) -> bool {
    kind <= LAST_BASIC_KIND
        || listed
            .as_array()
            .is_some_and(|all| all.contains(&kind.into()))
}
