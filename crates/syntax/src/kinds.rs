//! The grammar's node and field names as enums.

use std::sync::LazyLock;

macro_rules! names {
    ($(#[$doc:meta])* $name:ident, else $(#[$other_doc:meta])* $other:ident:
     $($variant:ident = $text:literal,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
            $(#[$other_doc])*
            $other,
        }

        impl $name {
            /// The name in the grammar, or nothing for the catch-all variant.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::$other => "",
                }
            }

            /// The one that the grammar calls `name`.
            pub fn from_name(name: &str) -> Self {
                match name {
                    $($text => Self::$variant,)*
                    _ => Self::$other,
                }
            }
        }
    };
}

names! {
    /// The kind of a [`Node`](super::Node).
    Kind, else
    /// A keyword or punctuation; its text says which.
    Token:
    Error = "ERROR",
    OpenBrace = "{",
    CloseBrace = "}",
    Address = "address",
    AddressSizeDirective = "address_size_directive",
    AliasDirective = "alias_directive",
    Alignment = "alignment",
    ArgumentList = "argument_list",
    ArrayElement = "array_element",
    AsmOperand = "asm_operand",
    Attribute = "attribute",
    AttributeList = "attribute_list",
    BinaryExpression = "binary_expression",
    Block = "block",
    BranchTargets = "branch_targets",
    CallPrototype = "call_prototype",
    CallTargets = "call_targets",
    CastExpression = "cast_expression",
    CodeBlock = "code_block",
    Comment = "comment",
    Component = "component",
    ConditionalExpression = "conditional_expression",
    DataDirective = "data_directive",
    Declarator = "declarator",
    Dimension = "dimension",
    DirectiveName = "directive_name",
    DwarfDirective = "dwarf_directive",
    EscapeSequence = "escape_sequence",
    EscapedRegister = "escaped_register",
    FieldInitializer = "field_initializer",
    FileDirective = "file_directive",
    Float = "float",
    Function = "function",
    FunctionDirective = "function_directive",
    GenericAddress = "generic_address",
    Guard = "guard",
    HandleAddress = "handle_address",
    Identifier = "identifier",
    InitializerList = "initializer_list",
    InlinedAt = "inlined_at",
    Instruction = "instruction",
    Integer = "integer",
    IntegerRun = "integer_run",
    Label = "label",
    LabelDifference = "label_difference",
    LabelRange = "label_range",
    LineMarker = "line_marker",
    Linkage = "linkage",
    LocDirective = "loc_directive",
    Mask = "mask",
    Metadata = "metadata",
    MetadataDomain = "metadata_domain",
    MetadataSection = "metadata_section",
    MetadataValue = "metadata_value",
    Modifier = "modifier",
    Module = "module",
    Negation = "negation",
    OffsetExpression = "offset_expression",
    Opcode = "opcode",
    Pair = "pair",
    Parameter = "parameter",
    ParameterList = "parameter_list",
    ParenthesizedExpression = "parenthesized_expression",
    PointerAttribute = "pointer_attribute",
    PragmaDirective = "pragma_directive",
    Register = "register",
    Section = "section",
    SectionBody = "section_body",
    SectionName = "section_name",
    Selector = "selector",
    Sink = "sink",
    SourceSection = "source_section",
    SourceText = "source_text",
    SpecialRegister = "special_register",
    StateSpace = "state_space",
    String = "string",
    TargetDirective = "target_directive",
    Type = "type",
    UnaryExpression = "unary_expression",
    VariableDeclaration = "variable_declaration",
    Vector = "vector",
    VectorSize = "vector_size",
    VersionDirective = "version_directive",
    VersionNumber = "version_number",
    WarpSize = "warp_size",
}

names! {
    /// The part that a [`Node`](super::Node) plays in its parent.
    Field, else
    /// No named part.
    None:
    Alternative = "alternative",
    Argument = "argument",
    Arguments = "arguments",
    Bank = "bank",
    Base = "base",
    Body = "body",
    Callee = "callee",
    Column = "column",
    Condition = "condition",
    Consequence = "consequence",
    Count = "count",
    Declarator = "declarator",
    Dimension = "dimension",
    Directory = "directory",
    File = "file",
    FunctionName = "function_name",
    Guard = "guard",
    Index = "index",
    InlinedAt = "inlined_at",
    Kind = "kind",
    Language = "language",
    Left = "left",
    Line = "line",
    Linkage = "linkage",
    Mask = "mask",
    Modifier = "modifier",
    Name = "name",
    Offset = "offset",
    Opcode = "opcode",
    Operand = "operand",
    Operator = "operator",
    Parameters = "parameters",
    Path = "path",
    Predicate = "predicate",
    Results = "results",
    Right = "right",
    Selector = "selector",
    Size = "size",
    Source = "source",
    Space = "space",
    Target = "target",
    Targets = "targets",
    Timestamp = "timestamp",
    Type = "type",
    Value = "value",
    Vector = "vector",
    Version = "version",
}

struct Ids {
    kinds: Vec<Kind>,
    fields: Vec<Field>,
}

static IDS: LazyLock<Ids> = LazyLock::new(|| {
    let language = super::language();
    let kind = |id| match Kind::from_name(language.node_kind_for_id(id).unwrap_or_default()) {
        brace @ (Kind::OpenBrace | Kind::CloseBrace) => brace,
        named if language.node_kind_is_named(id) => named,
        _ => Kind::Token,
    };
    let field = |id| Field::from_name(language.field_name_for_id(id).unwrap_or_default());
    Ids {
        kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
        fields: (0..=language.field_count() as u16).map(field).collect(),
    }
});

impl Kind {
    /// The kind of a tree-sitter node.
    pub fn of(node: tree_sitter::Node<'_>) -> Self {
        Self::from_id(node.kind_id())
    }

    pub(super) fn from_id(id: u16) -> Self {
        IDS.kinds
            .get(usize::from(id))
            .copied()
            .unwrap_or(Self::Error)
    }

    /// Whether the node holds a list of statements between braces.
    pub fn is_block(self) -> bool {
        matches!(self, Self::Block | Self::SectionBody)
    }

    /// Whether the node is a name of any spelling.
    #[inline]
    pub fn is_name(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Identifier | Register | SpecialRegister | AsmOperand | EscapedRegister
        )
    }

    /// Whether the node belongs to the grammar's `expression` supertype: a constant.
    pub fn is_expression(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Integer
                | Float
                | WarpSize
                | ParenthesizedExpression
                | UnaryExpression
                | CastExpression
                | BinaryExpression
                | ConditionalExpression
        )
    }

    /// Whether the node may stand between any two tokens.
    pub fn is_trivia(self) -> bool {
        matches!(
            self,
            Self::Comment | Self::LineMarker | Self::EscapeSequence
        )
    }

    /// Whether the node belongs to the grammar's `statement` supertype.
    pub fn is_statement(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Instruction
                | Label
                | Block
                | Function
                | VariableDeclaration
                | VersionDirective
                | TargetDirective
                | AddressSizeDirective
                | PragmaDirective
                | AliasDirective
                | BranchTargets
                | CallTargets
                | CallPrototype
                | FileDirective
                | LocDirective
                | Section
                | DataDirective
                | DwarfDirective
                | SourceSection
                | MetadataSection
        )
    }
}

impl Field {
    /// The field of the node under a tree-sitter cursor.
    pub fn at(cursor: &tree_sitter::TreeCursor<'_>) -> Self {
        cursor
            .field_id()
            .map_or(Self::None, |id| IDS.fields[usize::from(id.get())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_enums_follow_the_grammar() {
        let types: Vec<serde_json::Value> =
            serde_json::from_str(tree_sitter_ptx::NODE_TYPES).unwrap();
        let is_a = |supertype: &str, name: &str| {
            let node = types.iter().find(|node| node["type"] == supertype).unwrap();
            let subtypes = node["subtypes"].as_array().unwrap();
            subtypes.iter().any(|subtype| subtype["type"] == name)
        };
        for node in types
            .iter()
            .filter(|n| n["named"] == true && n["subtypes"].is_null())
        {
            let name = node["type"].as_str().unwrap();
            let kind = Kind::from_name(name);
            assert_eq!(kind.name(), name);
            assert_eq!(kind.is_statement(), is_a("statement", name), "{name}");
            assert_eq!(kind.is_expression(), is_a("expression", name), "{name}");
            for field in node["fields"]
                .as_object()
                .into_iter()
                .flat_map(|fields| fields.keys())
            {
                assert_eq!(Field::from_name(field).name(), field);
            }
        }
    }
}
