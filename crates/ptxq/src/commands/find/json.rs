//! The record of one instruction.

use crate::input::Input;
use crate::output::Output;
use ptx_tree::find::Found;
use ptx_tree::syntax::Kind;
use ptx_tree::{Function, Instruction, Location, Locator, Module, OperandKind};
use serde_json::json;
use std::collections::HashMap;
use std::fmt::Write;
use std::io;

/// Keeps what does not change from line to line as ready text, since matches come by the million.
pub struct JsonPrinter<'m> {
    input: &'m Input<'m>,
    locator: Locator<'m>,
    function: Option<Function<'m>>,
    /// From the brace to the key `line`.
    opening: String,
    shapes: Vec<Option<ShapeText>>,
    has_locations: bool,
    location: Option<Location<'m>>,
    source: String,
    guard: String,
    /// By file index, as JSON.
    paths: HashMap<u64, String>,
}

struct ShapeText {
    /// From `opcode` to the key `width`.
    keys: String,
    width: Option<Option<u32>>,
    /// For each operand, from the brace to the key `kind`.
    operands: Vec<String>,
}

impl ShapeText {
    fn of(instruction: Instruction<'_>) -> Self {
        let operand = |index| {
            format!(
                r#"{}{{"name":{},"role":"{}","kind":""#,
                if index > 0 { "," } else { "" },
                json!(instruction.operand_name(index)),
                instruction.operand_role(index)
            )
        };
        Self {
            keys: format!(
                r#","opcode":{},"modifiers":{},"space":{},"width":"#,
                json!(instruction.opcode_name()),
                json!(instruction.modifiers()),
                json!(instruction.space_name()),
            ),
            width: instruction.width_is_fixed().then(|| instruction.width()),
            operands: (0..instruction.operands().len()).map(operand).collect(),
        }
    }
}

impl<'m> JsonPrinter<'m> {
    pub fn new(input: &'m Input<'m>, module: &Module<'_>) -> Self {
        Self {
            input,
            locator: Locator::new(input.text()),
            function: None,
            opening: opening(input, None),
            shapes: Vec::from_iter((0..module.shape_count()).map(|_| None)),
            has_locations: module.has_locations(),
            location: None,
            source: "null".into(),
            guard: String::new(),
            paths: HashMap::new(),
        }
    }

    pub fn print(&mut self, found: Found<'m>, out: &mut Output<'_>) -> io::Result<()> {
        let instruction = found.instruction;
        if self.function != found.function {
            (self.function, self.opening) = (found.function, opening(self.input, found.function));
        }
        if self.has_locations {
            self.move_to(instruction.location());
        }
        let shape = &mut self.shapes[instruction.shape_id()];
        let shape = shape.get_or_insert_with(|| ShapeText::of(instruction));
        let span = instruction.span();
        let position = self.locator.position(span.start);

        out.plain(&self.opening).number(position.line);
        out.plain(r#","column":"#).number(position.column);
        out.plain(r#","text":"#)
            .json(&self.input.text()[span.range()])?;
        out.plain(&shape.keys)
            .json(&shape.width.unwrap_or_else(|| instruction.width()))?;
        match instruction.guard() {
            Some(guard) => {
                let sign = if guard.negated { "!" } else { "" };
                self.guard.clear();
                self.guard.extend([sign, guard.predicate.as_str()]);
                out.plain(r#","guard":"#).json(&self.guard)?;
                out.plain(r#","source":"#)
            }
            None => out.plain(r#","guard":null,"source":"#),
        };
        out.plain(&self.source).plain(r#","operands":["#);
        for (operand, opening) in instruction.operands().zip(&shape.operands) {
            let (kind, node) = (operand.kind(), operand.syntax());
            out.plain(opening).plain(kind.name());
            match node.kind() {
                // These hold nothing that JSON escapes.
                Kind::Register | Kind::Identifier | Kind::Integer => {
                    out.plain(r#"","text":""#).plain(node.text()).plain("\"");
                }
                _ => out.plain(r#"","text":"#).json(node.text())?,
            }
            if let OperandKind::Constant(constant) = kind
                && let Some(value) = constant.as_integer()
            {
                out.plain(r#","value":""#).number(value).plain("\"");
            }
            out.plain("}");
        }
        out.plain("]}").end_line()
    }

    fn move_to(&mut self, location: Option<Location<'m>>) {
        if std::mem::replace(&mut self.location, location) == location {
            return;
        }
        self.source.clear();
        let Some(location) = location else {
            return self.source.push_str("null");
        };
        self.open_place(location);
        self.source.push_str(r#","inlined_at":["#);
        for (index, site) in location
            .chain()
            .take(Location::LONGEST_CHAIN)
            .skip(1)
            .enumerate()
        {
            self.source.push_str(if index > 0 { "," } else { "" });
            self.open_place(site);
            self.source.push('}');
        }
        self.source.push_str("]}");
    }

    fn open_place(&mut self, location: Location<'_>) {
        let position = location.position;
        let path = self.paths.entry(position.file);
        let path =
            path.or_insert_with(|| json!(location.file().map(|it| it.full_path())).to_string());
        let (line, column) = (position.line, position.column);
        // Writing to a string cannot fail.
        let _ = write!(
            self.source,
            r#"{{"file":{path},"line":{line},"column":{column}"#
        );
    }
}

fn opening(input: &Input<'_>, function: Option<Function<'_>>) -> String {
    let name = json!(function.map(Function::name));
    format!(
        r#"{}"function":{name},"line":"#,
        input.origin.json_opening()
    )
}
