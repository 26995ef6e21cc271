//! Derives the TextMate grammar from its template, the grammar's tokens and the ISA table, and
//! checks that the committed copy is current. `UPDATE_EDITORS=1` rewrites it.

use ptx_isa_table::directive::{Keyword, Place};
use ptx_isa_table::{Decoded, Opcode, OperandShape, StateSpace};
use ptx_testing::{read, repository};
use serde_json::Value;

const TEMPLATE: &str = "editors/vscode/syntaxes/ptx.template.json";
const DERIVED: &str = "editors/vscode/syntaxes/ptx.tmLanguage.json";

struct Sources {
    variables: Value,
    rules: Value,
}

impl Sources {
    fn fill(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.expand(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.fill(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.fill(member)),
            _ => {}
        }
    }

    /// Replaces each `{{name}}`.
    fn expand(&self, text: &str) -> String {
        let Some((before, rest)) = text.split_once("{{") else {
            return text.to_owned();
        };
        let (name, after) = rest.split_once("}}").unwrap();
        [before, &self.meaning(name), &self.expand(after)].concat()
    }

    fn meaning(&self, name: &str) -> String {
        let opcodes = Opcode::ALL
            .iter()
            .filter(|&&it| it != Opcode::Unknown)
            .map(|it| it.name());
        let transfers_control = |opcode: &&str| {
            let names = [&[][..], &[OperandShape::Name]];
            names
                .iter()
                .any(|operands| Decoded::new(opcode, &[], operands).control().is_some())
        };
        let keywords = Keyword::ALL.iter().filter(|it| it.name().starts_with('.'));
        let sections = keywords.clone().filter(|it| it.name().ends_with("section"));
        match name {
            "opcodes" => one_of(opcodes),
            "control_opcodes" => one_of(opcodes.filter(transfers_control)),
            "sections" => one_of(sections.map(|it| it.name())),
            "directives" => one_of(keywords.filter(|it| is_directive(**it)).map(|it| it.name())),
            _ => match self.variables[name].as_str() {
                Some(text) => self.expand(text),
                None => self.token(&self.rules[name]),
            },
        }
    }

    /// A token of `grammar.json` as one group that captures nothing.
    fn token(&self, rule: &Value) -> String {
        let text = |key: &str| rule[key].as_str().unwrap();
        let joined = |separator| {
            let members = rule["members"].as_array().unwrap().iter();
            let parts = Vec::from_iter(members.map(|it| self.token(it)));
            format!("(?:{})", parts.join(separator))
        };
        match rule["type"].as_str() {
            Some("STRING") => one_of([text("value")].into_iter()),
            Some("PATTERN") => format!("(?:{})", text("value").replace('(', "(?:")),
            Some("SYMBOL") => self.token(&self.rules[text("name")]),
            Some("TOKEN" | "PREC") => self.token(&rule["content"]),
            Some("CHOICE") => joined("|"),
            Some("SEQ") => joined(""),
            _ => panic!("no token: {rule}"),
        }
    }
}

/// The other keywords are coloured as types, state spaces and modifiers are.
fn is_directive(keyword: Keyword) -> bool {
    let is_space = StateSpace::ALL
        .iter()
        .any(|space| space.name() == &keyword.name()[1..]);
    let is_inner = [Place::Declaration, Place::Section].map(|place| keyword.stands_in(place));
    !is_space && !is_inner.contains(&true)
}

fn one_of<'a>(words: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(words.map(|word| word.replace('.', r"\."))).join("|")
}

#[test]
fn the_textmate_grammar_for_editors_is_current() {
    let json = |path| serde_json::from_str::<Value>(&read(repository().join(path))).unwrap();
    let mut grammar = json(TEMPLATE);
    let sources = Sources {
        variables: grammar
            .as_object_mut()
            .unwrap()
            .remove("variables")
            .unwrap(),
        rules: json("src/grammar.json")["rules"].take(),
    };
    sources.fill(&mut grammar);
    grammar["comment"] = format!("Derived from {TEMPLATE}. Do not edit.").into();
    if std::env::var_os("UPDATE_EDITORS").is_some() {
        std::fs::write(repository().join(DERIVED), format!("{grammar:#}\n")).unwrap();
    }
    assert!(
        json(DERIVED) == grammar,
        "{DERIVED} is stale: run `UPDATE_EDITORS=1 cargo test --workspace editors`"
    );
}
