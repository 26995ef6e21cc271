//! Collects the generated Rust: flat arrays of table entries, one string, and the enums.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

/// A Rust expression.
pub type Code = String;

/// The entry types of `src/table.rs` that lists are made of.
const POOLS: [&str; 18] = [
    "Accept",
    "Alternative",
    "Choice",
    "Clause",
    "EffectRow",
    "Expression",
    "NumberCase",
    "OperandCase",
    "Parameter",
    "Rule",
    "Slot",
    "SpaceSource",
    "Target",
    "Test",
    "Text",
    "ValueRange",
    "Word",
    "Needs",
];

#[derive(Default)]
struct Pool {
    entries: Vec<Code>,
    starts: HashMap<Vec<Code>, usize>,
}

pub struct TypeRow {
    pub bits: i64,
    pub class: String,
    pub meaning: String,
}

#[derive(Default)]
pub struct Output {
    pools: BTreeMap<&'static str, Pool>,
    text: String,
    text_starts: HashMap<String, usize>,
    /// Every modifier, numbered in order of appearance.
    words: BTreeMap<String, usize>,
    /// The modifiers that some form offers.
    pub offered: BTreeSet<String>,
    /// The modifiers that conditions test, each with the error to give if no form offers it.
    pub tested: BTreeMap<String, String>,
    pub repeatable: BTreeSet<String>,
    pub ignored: BTreeSet<String>,
    /// The words that an opcode lets pass when it is the whole name.
    pub ignored_by: BTreeMap<String, Vec<Code>>,
    pub types: Vec<(String, TypeRow)>,
    pub keywords: Vec<Entry>,
    pub features: Vec<Entry>,
    pub views: Vec<crate::view::View>,
    pub families: BTreeSet<String>,
    /// Each target's name, expression and lowest version.
    pub targets: Vec<(String, Code, Code)>,
    /// The entries of the special registers, by name.
    pub special_registers: BTreeMap<String, Code>,
    /// Each opcode's forms, with their summaries.
    pub forms: BTreeMap<String, Vec<(Code, String)>>,
}

/// A member of a generated enum, with its entry in the array that the enum indexes.
pub struct Entry {
    name: String,
    summary: String,
    row: Code,
}

impl Entry {
    pub fn new(name: &str, summary: &str, row: Code) -> Self {
        let (name, summary) = (name.to_owned(), summary.to_owned());
        Self { name, summary, row }
    }
}

/// `b6x16_p32` as `B6x16P32`, `.L2::128B` as `L2_128B` and `.2d` as `_2d`.
pub fn variant(name: &str) -> String {
    let mut variant = String::new();
    for part in name.split(['.', '_', ':']).filter(|part| !part.is_empty()) {
        let is_digit = |letter: char| letter.is_ascii_digit();
        if part.starts_with(is_digit) && variant.chars().last().is_none_or(is_digit) {
            variant.push('_');
        }
        variant += &(part[..1].to_uppercase() + &part[1..]);
    }
    variant
}

fn declare_enum(out: &mut String, doc: &str, name: &str, members: Vec<(&str, String)>) {
    writeln!(
        out,
        "spelled! {{ #[doc = {doc:?}] #[non_exhaustive] {name} {{"
    )
    .unwrap();
    for (member, doc) in members {
        writeln!(out, "#[doc = {doc:?}] {} = {member:?},", variant(member)).unwrap();
    }
    out.push_str("} }\n");
}

impl Output {
    /// Stores `items` in the array of `pool` entries, sharing an equal list.
    pub fn list(&mut self, pool: &'static str, items: Vec<Code>) -> Code {
        assert!(POOLS.contains(&pool), "{pool} has no array");
        let Pool { entries, starts } = self.pools.entry(pool).or_default();
        let length = items.len();
        let start = starts.entry(items).or_insert_with_key(|items| {
            entries.extend_from_slice(items);
            entries.len() - length
        });
        format!("List({start},{length},P)")
    }

    pub fn text(&mut self, text: &str) -> Code {
        let start = self.text_starts.entry(text.to_owned()).or_insert_with(|| {
            self.text.push_str(text);
            self.text.len() - text.len()
        });
        format!("Text({start},{})", text.len())
    }

    pub fn word(&mut self, modifier: &str) -> Code {
        let next = self.words.len();
        format!(
            "Word({})",
            self.words.entry(modifier.to_owned()).or_insert(next)
        )
    }

    pub fn target(&self, name: &str) -> Result<Code, String> {
        let known = self.targets.iter().find(|(known, ..)| known == name);
        Ok(known.ok_or(format!("no target `{name}`"))?.1.clone())
    }

    pub fn is_type(&self, modifier: &str) -> bool {
        self.types.iter().any(|(name, _)| name == modifier)
    }

    /// The enums, for `src/names.rs`.
    pub fn enums(&self) -> String {
        let mut out = String::new();
        let mut declare = |doc, name, members| declare_enum(&mut out, doc, name, members);
        let opcodes = self
            .forms
            .iter()
            .map(|(name, forms)| (&**name, forms[0].1.clone()));
        let unknown = ("unknown", "A word that the table does not hold.".to_owned());
        let doc = "The first word of an instruction.";
        declare(doc, "Opcode", opcodes.chain([unknown]).collect());
        let types = self
            .types
            .iter()
            .map(|(name, row)| (&name[1..], row.meaning.clone()));
        declare(
            "The type of an instruction or variable.",
            "Type",
            types.collect(),
        );
        let families = self
            .families
            .iter()
            .map(|name| (&**name, format!("The `{name}` forms.")));
        let unknown = (
            "unknown",
            "An opcode that the table does not hold.".to_owned(),
        );
        declare(
            "A group of related instructions.",
            "Family",
            families.chain([unknown]).collect(),
        );
        out
    }

    /// The enums for `src/directive.rs`.
    pub fn directive_enums(&self) -> String {
        let mut out = String::new();
        let keyword = "A directive or a word within one. Its name has the dot.";
        let feature = "Something that not every version has, and that no one word stands for.";
        for (doc, name, entries) in [
            (keyword, "Keyword", &self.keywords),
            (feature, "Feature", &self.features),
        ] {
            let members = entries.iter().map(|it| (&*it.name, it.summary.clone()));
            declare_enum(&mut out, doc, name, members.collect());
        }
        out
    }

    /// The arrays, for `src/table.rs`.
    pub fn arrays(mut self) -> String {
        let mut out = String::new();
        let mut array = |name: &str, entry: &str, entries: &[Code]| {
            let (length, entries) = (entries.len(), entries.join(",\n"));
            writeln!(
                out,
                "pub(crate) static {name}: [{entry}; {length}] = [\n{entries}];"
            )
            .unwrap();
        };
        let mut by_number = vec![String::new(); self.words.len()];
        let mut by_spelling = Vec::new();
        for (modifier, number) in std::mem::take(&mut self.words) {
            let (text, repeatable) = (self.text(&modifier), self.repeatable.contains(&modifier));
            let ty = match self.is_type(&modifier) {
                true => format!("Some(Type::{})", variant(&modifier)),
                false => "None".to_owned(),
            };
            let ignored = self.ignored.contains(&modifier);
            by_number[number] =
                format!("WordRow{{text:{text},ty:{ty},repeatable:{repeatable},ignored:{ignored}}}");
            by_spelling.push((modifier.len(), format!("Word({number})")));
        }
        by_spelling.sort_by_key(|(length, _)| *length);
        let by_spelling: Vec<_> = by_spelling.into_iter().map(|(_, word)| word).collect();
        array("WORDS", "WordRow", &by_number);
        array("WORDS_BY_SPELLING", "Word", &by_spelling);

        let mut types = Vec::new();
        for (
            _,
            TypeRow {
                bits,
                class,
                meaning,
            },
        ) in std::mem::take(&mut self.types)
        {
            types.push(format!(
                "({bits},TypeClass::{},{})",
                variant(&class),
                self.text(&meaning)
            ));
        }
        array("TYPES", "(u16, TypeClass, Text)", &types);
        let targets = self
            .targets
            .iter()
            .map(|(_, target, since)| format!("({target},{since})"));
        array("TARGETS", "(Target, Version)", &targets.collect::<Vec<_>>());
        let registers = std::mem::take(&mut self.special_registers).into_values();
        array(
            "SPECIAL_REGISTERS",
            "SpecialRow",
            &registers.collect::<Vec<_>>(),
        );

        let rows = |entries: &[Entry]| Vec::from_iter(entries.iter().map(|it| it.row.clone()));
        array("KEYWORDS", "KeywordRow", &rows(&self.keywords));
        array("FEATURES", "Availability", &rows(&self.features));

        let (mut forms, mut ranges) = (Vec::new(), Vec::new());
        for of_opcode in self.forms.values() {
            ranges.push(format!("({},{})", forms.len(), of_opcode.len()));
            forms.extend(of_opcode.iter().map(|(code, _)| code.clone()));
        }
        ranges.push("(0,0)".to_owned());
        array("FORMS", "Form", &forms);
        array("FORMS_OF_OPCODE", "(u16, u16)", &ranges);
        for name in POOLS {
            let entries = self.pools.remove(name).unwrap_or_default().entries;
            array(&format!("{}_POOL", name.to_uppercase()), name, &entries);
        }
        for name in POOLS {
            let pool = format!("{}_POOL", name.to_uppercase());
            let body = format!("#[inline] fn pool() -> &'static [Self] {{ &{pool} }}");
            writeln!(out, "impl Pooled for {name} {{ {body} }}").unwrap();
        }
        writeln!(
            out,
            "pub(crate) const TARGET_COUNT: usize = {};",
            self.targets.len()
        )
        .unwrap();
        writeln!(out, "static TEXT: &str = {:?};", self.text).unwrap();
        out
    }
}
