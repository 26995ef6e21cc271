//! The line of JSON for one instruction: its place, then the library's record of it.

use crate::input::{Input, Places};
use crate::output::Output;
use ptx_tree::facts::Facts;
use ptx_tree::find::Found;
use ptx_tree::wire::MatchWriter;
use ptx_tree::{Function, Module};
use serde_json::json;
use std::io;

pub struct JsonPrinter<'m> {
    input: &'m Input<'m>,
    places: Places<'m>,
    function: Option<Function<'m>>,
    /// From the brace to the key `line`.
    opening: String,
    records: MatchWriter<'m>,
}

impl<'m> JsonPrinter<'m> {
    pub fn new(input: &'m Input<'m>, module: &'m Module<'m>) -> Self {
        Self {
            input,
            places: input.places(),
            function: None,
            opening: opening(input, None),
            records: MatchWriter::new(module),
        }
    }

    pub fn print(
        &mut self,
        found: Found<'m>,
        facts: Option<&mut Facts<'m>>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        if self.function != found.function {
            (self.function, self.opening) = (found.function, opening(self.input, found.function));
        }
        let span = found.instruction.span();
        let position = self.places.position(span.start);
        out.plain(&self.opening).number(position.line);
        out.plain(r#","column":"#).number(position.column);
        out.plain(r#","text":"#)
            .json(&self.input.text()[span.range()])?;
        self.records.write(found.instruction, out);
        if let Some(facts) = facts {
            let mut separator = r#","facts":{""#;
            for (name, value) in facts.analysed(found.instruction) {
                out.plain(separator).plain(name).plain("\":").json(&value)?;
                separator = ",\"";
            }
            out.plain("}");
        }
        out.plain("}").end_line()
    }
}

fn opening(input: &Input<'_>, function: Option<Function<'_>>) -> String {
    let name = json!(function.map(|it| input.shown_name(it.name())));
    format!(
        r#"{}"function":{name},"line":"#,
        input.origin.json_opening()
    )
}
