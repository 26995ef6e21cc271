//! Derives a typed view for each instruction from its forms, as calls of the macros that
//! `src/view.rs` describes.

mod modifier;

use std::fmt::Write;

use crate::form::{FormCompiler, Head};
use crate::operand::{Mention, mentions};
use crate::output::{Code, variant};
use crate::tokens::{Cursor, Line, Result, Token};
use modifier::SlotOutline;

/// The forms that share a name, such as `cp.async.bulk`.
pub struct View {
    name: String,
    forms: Vec<FormOutline>,
}

struct FormOutline {
    /// An item of a Markdown list.
    doc: String,
    slots: Vec<SlotOutline>,
    operands: Vec<OperandOutline>,
}

/// An operand, a side of its pair or an item in its brackets.
struct OperandOutline {
    name: String,
    meaning: String,
    always_given: bool,
    /// A `Path`.
    path: Code,
}

/// A method of a view.
struct Accessor {
    name: String,
    doc: String,
    /// What follows the name in the macro's call.
    definition: Code,
}

impl FormCompiler<'_> {
    /// Files the form under its view; gives that view's number and the form's rank in it.
    pub fn add_to_view(
        &mut self,
        opcode: &str,
        name_parts: usize,
        head: &Head,
        syntax: &str,
    ) -> Result<Code> {
        let parts = self.slots[..name_parts]
            .iter()
            .filter(|it| !it.optional && it.name.starts_with('.'));
        let mut name: String = [opcode]
            .into_iter()
            .chain(parts.map(|it| &*it.name))
            .collect();
        let mut slots = self.slot_outlines(name_parts);
        for line in self.scope.view_lines() {
            line.read(|cursor| {
                cursor.expect("view")?;
                match cursor.slot() {
                    Some(set) => modifier::count_as(set, cursor, &mut slots),
                    None => name = format!("{name}_{}", cursor.word()?),
                }
                Ok(())
            })?;
        }
        let form = FormOutline {
            doc: format!("- `{syntax}`: {}", head.summary),
            slots,
            operands: self.operand_outlines()?,
        };
        let views = &mut self.out.views;
        let number = views
            .iter()
            .position(|view| view.name == name)
            .unwrap_or_else(|| {
                views.push(View {
                    name,
                    forms: Vec::new(),
                });
                views.len() - 1
            });
        views[number].forms.push(form);
        Ok(format!("({number},{})", views[number].forms.len() - 1))
    }

    fn operand_outlines(&self) -> Result<Vec<OperandOutline>> {
        let mut all = Vec::new();
        let mut add = |name: &str, is_required: bool, path: String| -> Result<bool> {
            let is_unconditional = |case: &Line| match case.guard() {
                [] => true,
                [Token::Modifier(name)] => {
                    self.slots.iter().any(|it| !it.optional && it.name == *name)
                }
                _ => false,
            };
            let always_given =
                is_required && self.scope.operand(name)?.iter().any(is_unconditional);
            let (name, meaning) = (name.to_owned(), self.scope.meaning(name).to_owned());
            all.push(OperandOutline {
                name,
                meaning,
                always_given,
                path,
            });
            Ok(always_given)
        };
        for (
            number,
            Mention {
                name,
                optional,
                partner,
            },
        ) in self.operands.iter().enumerate()
        {
            let is_given = add(name, !optional, format!("Main({number})"))?;
            if let Some((name, optional)) = partner {
                add(name, is_given && !optional, format!("Partner({number})"))?;
            }
            let mut first_case = Cursor(&self.scope.operand(name)?[0].tokens);
            let items = if first_case.take("[") {
                mentions(&mut first_case)?
            } else {
                Vec::new()
            };
            // Brackets around one item are an address, which has no parts.
            for (index, item) in items.iter().enumerate().filter(|_| items.len() > 1) {
                add(
                    &item.name,
                    is_given && !item.optional,
                    format!("Item({number},{index})"),
                )?;
            }
        }
        Ok(all)
    }
}

/// `cp-size` as `cp_size`, `ctaMask` as `cta_mask` and `.L2::cache_hint` as `l2_cache_hint`.
fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    for letter in name.replace("NaN", "nan").chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push('_');
        }
        spaced.push(letter);
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty()))
        .join("_")
        .to_lowercase()
}

/// Each item once, in the order of first appearance.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// A paragraph for each meaning that the forms give one thing.
fn paragraphs<'a>(meanings: impl Iterator<Item = &'a str>) -> String {
    distinct(meanings.filter(|it| !it.is_empty())).join("\n\nOr: ")
}

impl View {
    fn operand_accessors(&self) -> Vec<Accessor> {
        let names = self
            .forms
            .iter()
            .flat_map(|form| &form.operands)
            .map(|it| &it.name);
        let accessor = |name: &String| {
            let by_form = self
                .forms
                .iter()
                .map(|form| form.operands.iter().find(|it| it.name == *name));
            let is_required = by_form
                .clone()
                .all(|it| it.is_some_and(|it| it.always_given));
            let paths =
                Vec::from_iter(by_form.clone().map(|it| it.map_or("Absent", |it| &it.path)));
            Accessor {
                name: snake_case(name),
                doc: paragraphs(by_form.flatten().map(|it| &*it.meaning)),
                definition: format!("{} operand [{}]", presence(is_required), paths.join(",")),
            }
        };
        distinct(names).into_iter().map(accessor).collect()
    }
}

fn presence(is_required: bool) -> &'static str {
    if is_required { "required" } else { "optional" }
}

/// The macro `typed_views`.
pub fn generate(views: &[View]) -> Result<String> {
    let (mut list, mut items) = (Vec::new(), String::new());
    for (number, view) in views.iter().enumerate() {
        let name = variant(&view.name);
        let docs = Vec::from_iter(view.forms.iter().map(|form| &*form.doc)).join("\n");
        let doc = format!("`{}`\n\n{docs}", view.name);
        list.push(format!("#[doc = {doc:?}] {name} = {number},\n"));
        let operands = view.operand_accessors();
        let mut accessors = view.modifier_accessors(&mut items);
        for modifier in &mut accessors {
            if operands.iter().any(|operand| operand.name == modifier.name) {
                modifier.name += "_modifier";
            }
        }
        accessors.extend(operands);
        if distinct(accessors.iter().map(|it| &it.name)).len() < accessors.len() {
            return Err(format!(
                "two parts of `{}` have one name in Rust",
                view.name
            ));
        }
        writeln!(items, "accessors! {{ {name}").unwrap();
        for Accessor {
            name,
            doc,
            definition,
        } in accessors
        {
            writeln!(items, "[{doc:?} {name}: {definition}]").unwrap();
        }
        items += "}\n";
    }
    list.sort_by_key(|line| line.to_lowercase());
    Ok(format!(
        "#[doc(hidden)] #[macro_export] macro_rules! typed_views {{ () => {{\n\
         views! {{\n{}}}\n{items}}} }}\n",
        list.concat()
    ))
}
