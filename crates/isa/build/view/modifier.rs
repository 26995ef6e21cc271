//! Gathers the slots of a view's forms into accessors.

use std::fmt::Write;

use super::{Accessor, View, distinct, paragraphs, presence, snake_case};
use crate::form::FormCompiler;
use crate::output::variant;
use crate::tokens::Cursor;

/// Reads the library's enums for their spellings alone.
macro_rules! spelled {
    ($(#[$attribute:meta])* $name:ident { $($(#[$doc:meta])* $member:ident = $text:literal,)* }) => {
        struct $name;

        impl $name {
            const NAMES: &[&str] = &[$($text,)*];
        }
    };
}

include!("../../src/modifier_kinds.rs");

/// The modifiers that the library has a type for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Type,
    Space,
    Vector,
    Shape,
    Rounding,
    Comparison,
    MemoryOrder,
    Scope,
    CacheOperator,
}

impl Kind {
    /// The accessor of the one slot of this kind, named as on an instruction.
    fn accessor(self) -> String {
        match self {
            Self::Scope => "memory_scope".to_owned(),
            kind => snake_case(&format!("{kind:?}")),
        }
    }
}

struct Member {
    modifier: String,
    meaning: String,
    kind: Option<Kind>,
}

pub struct SlotOutline {
    number: usize,
    /// The name of its set; none for a slot of one literal.
    set: Option<String>,
    meaning: String,
    optional: bool,
    members: Vec<Member>,
}

impl FormCompiler<'_> {
    /// The slots that are not part of the view's name.
    pub(super) fn slot_outlines(&self, name_parts: usize) -> Vec<SlotOutline> {
        let mut outlines = Vec::new();
        for (number, slot) in self.slots.iter().enumerate() {
            let set = slot.name.strip_prefix('$');
            if number < name_parts && set.is_none() && !slot.optional {
                continue;
            }
            // Elsewhere `.lo` and `.hi` pick half of a product.
            let compares = slot.members.iter().any(|it| it.modifier == ".eq");
            let members = slot.members.iter().map(|it| Member {
                modifier: it.modifier.clone(),
                meaning: self.scope.meaning(&it.modifier).to_owned(),
                kind: self
                    .kind(&it.modifier)
                    .filter(|it| compares || *it != Kind::Comparison),
            });
            outlines.push(SlotOutline {
                number,
                set: set.map(str::to_owned),
                meaning: set
                    .map_or("", |_| self.scope.meaning(&slot.name))
                    .to_owned(),
                optional: slot.optional,
                members: members.collect(),
            });
        }
        outlines
    }

    fn kind(&self, modifier: &str) -> Option<Kind> {
        let name = &modifier[1..];
        let letters = name.replace(|letter: char| letter.is_ascii_digit(), "");
        let has_digits = letters.len() < name.len();
        let kinds = [
            (Kind::Type, self.out.is_type(modifier)),
            (Kind::Space, crate::form::is_space(modifier)),
            (Kind::Vector, has_digits && letters == "v"),
            (
                Kind::Shape,
                has_digits && (letters == "mn" || letters == "mnk"),
            ),
            (Kind::Rounding, Rounding::NAMES.contains(&name)),
            (Kind::Comparison, Comparison::NAMES.contains(&name)),
            (Kind::MemoryOrder, MemoryOrder::NAMES.contains(&name)),
            (Kind::Scope, Scope::NAMES.contains(&name)),
            (Kind::CacheOperator, CacheOperator::NAMES.contains(&name)),
        ];
        kinds.into_iter().find_map(|(kind, is)| is.then_some(kind))
    }
}

/// `view $op .exch .cas`: these literals are read as members of the set.
pub fn count_as(set: &str, cursor: &mut Cursor, slots: &mut [SlotOutline]) {
    while let Some(modifier) = cursor.modifier() {
        let mut literals = slots.iter_mut().filter(|slot| slot.set.is_none());
        if let Some(slot) = literals.find(|slot| slot.members[0].modifier == modifier) {
            slot.set = Some(set.to_owned());
        }
    }
}

/// What one accessor reads: at most one slot of each form.
struct Field<'a> {
    name: String,
    kind: Option<Kind>,
    is_flag: bool,
    by_form: Vec<Option<&'a SlotOutline>>,
}

impl View {
    /// Appends the enums that the accessors need to `items`.
    pub(super) fn modifier_accessors(&self, items: &mut String) -> Vec<Accessor> {
        let fields = self.fields();
        let accessors = fields.iter().flat_map(|field| field.accessors(self, items));
        accessors.collect()
    }

    fn slots(&self) -> impl Iterator<Item = (usize, &SlotOutline)> + Clone {
        let forms = self.forms.iter().enumerate();
        forms.flat_map(|(rank, form)| form.slots.iter().map(move |slot| (rank, slot)))
    }

    /// The kind of everything that the slot's set holds in any form.
    fn kind(&self, slot: &SlotOutline) -> Option<Kind> {
        let kin = self
            .slots()
            .filter(|(_, it)| it.set.is_some() && it.set == slot.set);
        let mut members = kin.flat_map(|(_, it)| &it.members).chain(&slot.members);
        let kind = slot.members[0].kind;
        kind.filter(|_| members.all(|it| it.kind == kind))
    }

    fn fields(&self) -> Vec<Field<'_>> {
        let mut fields: Vec<Field> = Vec::new();
        // Sets come first, so that a literal can join the set that has it in another form.
        let (sets, literals): (Vec<_>, Vec<_>) = self.slots().partition(|(_, it)| it.set.is_some());
        for (rank, slot) in sets.into_iter().chain(literals) {
            let (kind, first) = (self.kind(slot), &slot.members[0].modifier);
            let is_single = |kind| {
                let count = |slots: &[SlotOutline]| {
                    slots
                        .iter()
                        .filter(|it| self.kind(it) == Some(kind))
                        .count()
                };
                kind != Kind::Type && self.forms.iter().all(|form| count(&form.slots) < 2)
            };
            let has_room = |field: &&Field| {
                field.by_form[rank].is_none() && field.members().any(|it| it.modifier == *first)
            };
            let host = fields.iter().filter(|it| !it.is_flag).find(has_room);
            let (name, is_flag) = match (&slot.set, kind, host) {
                (None, _, Some(host)) => (host.name.clone(), false),
                (_, Some(kind), _) if is_single(kind) => (kind.accessor(), false),
                (Some(set), Some(Kind::Space), _) => (format!("{set}_space"), false),
                (Some(set), ..) if set == "type" => ("ty".to_owned(), false),
                (Some(set), ..) => (snake_case(set), false),
                (None, ..) => (format!("has_{}", snake_case(first)), true),
            };
            let position = fields
                .iter()
                .position(|it| it.name == name)
                .unwrap_or_else(|| {
                    let by_form = vec![None; self.forms.len()];
                    fields.push(Field {
                        name,
                        kind,
                        is_flag,
                        by_form,
                    });
                    fields.len() - 1
                });
            fields[position].by_form[rank] = Some(slot);
        }
        fields
    }
}

/// The `.kind::` of `.kind::f16` and `.kind::tf32`, which their enum's name already says.
fn shared_prefix<'a>(spellings: &[&'a str]) -> &'a str {
    let prefixes = spellings[0]
        .rmatch_indices("::")
        .map(|(at, _)| &spellings[0][..at + 2]);
    let mut shared = prefixes.filter(|prefix| spellings.iter().all(|it| it.starts_with(prefix)));
    shared.next().unwrap_or_default()
}

impl Field<'_> {
    fn members(&self) -> impl Iterator<Item = &Member> + Clone {
        self.by_form.iter().flatten().flat_map(|slot| &slot.members)
    }

    fn accessors(&self, view: &View, items: &mut String) -> Vec<Accessor> {
        let is_required = self
            .by_form
            .iter()
            .all(|it| it.is_some_and(|it| !it.optional));
        let slots = self
            .by_form
            .iter()
            .map(|it| it.map_or(u8::MAX, |it| it.number as u8));
        let (slots, spellings) = (
            Vec::from_iter(slots),
            distinct(self.members().map(|it| &*it.modifier)),
        );
        let meaning_of = |modifier: &str| {
            let members = self.members().filter(|it| it.modifier == modifier);
            format!(
                "`{modifier}` {}",
                paragraphs(members.map(|it| &*it.meaning))
            )
        };
        if self.is_flag {
            let (name, doc) = (self.name.clone(), meaning_of(spellings[0]));
            let flag = Accessor {
                name,
                doc,
                definition: format!("flag {slots:?}"),
            };
            return Vec::from_iter((!is_required).then_some(flag));
        }
        let ty = match self.kind {
            Some(Kind::Space) => "StateSpace".to_owned(),
            Some(Kind::Vector) => "u8".to_owned(),
            Some(kind) => format!("{kind:?}"),
            None => {
                let name = variant(&view.name) + &variant(&self.name);
                let doc = format!("What [`{}::{}`] gives.", variant(&view.name), self.name);
                writeln!(items, "modifiers! {{ {doc:?} {name}").unwrap();
                let shared = shared_prefix(&spellings).len();
                for modifier in &spellings {
                    writeln!(
                        items,
                        "{:?} {} = {modifier:?},",
                        meaning_of(modifier),
                        variant(&modifier[shared..])
                    )
                    .unwrap();
                }
                *items += "}\n";
                name
            }
        };
        let purpose = paragraphs(self.by_form.iter().flatten().map(|it| &*it.meaning));
        let mut accessors = vec![Accessor {
            name: self.name.clone(),
            doc: format!("{purpose} One of `{}`.", spellings.join("`, `"))
                .trim_start()
                .to_owned(),
            definition: format!("{} {ty} {slots:?}", presence(is_required)),
        }];
        if self.kind == Some(Kind::Space) && spellings.iter().any(|it| it.contains("::")) {
            accessors.push(Accessor {
                name: self.name.replace("space", "subspace"),
                doc: format!("What follows the `::` of [`Self::{}`].", self.name),
                definition: format!("optional Subspace {slots:?}"),
            });
        }
        accessors
    }
}
