//! From an alignment to the lines that are shown.

use super::align::{Alignment, Gap};
use super::listing::{Listing, title};
use super::locals::Local;
use super::pairing::OldNames;
use super::skeleton::width_word;
use super::{Line, Options, Side};
use crate::format::Formatter;
use foldhash::HashSet;
use ptx_tree_records::{Module, NameId, Span, Variable};
use ptx_tree_syntax::{Field, Kind};

/// The lines of each gap with `context` lines around it. Hunks that would touch are joined.
pub(super) fn hunks<'m>(
    alignment: &Alignment<'_, '_>,
    context: usize,
    mut changed: impl FnMut(&Gap) -> Vec<Line<'m>>,
    unchanged: impl Fn(usize) -> Line<'m>,
) -> Vec<Vec<Line<'m>>> {
    let whole = alignment.whole();
    let is_change = |gap: &Gap| !gap.old.is_empty() || !gap.new.is_empty();
    let mut gaps = whole.split(&alignment.pairs).filter(is_change).peekable();
    let (mut hunks, mut shown) = (Vec::<Vec<_>>::new(), 0);
    while let Some(gap) = gaps.next() {
        let first = gap.new.start.saturating_sub(context).max(shown);
        let mut hunk = hunks.pop_if(|_| first == shown).unwrap_or_default();
        let next = gaps.peek().map_or(whole.new.end, |next| next.new.start);
        shown = gap.new.end.saturating_add(context).min(next);
        hunk.extend((first..gap.new.start).map(&unchanged));
        hunk.append(&mut changed(&gap));
        hunk.extend((gap.new.end..shown).map(&unchanged));
        hunks.push(hunk);
    }
    hunks
}

/// A listing, with the module that has its text.
#[derive(Clone, Copy)]
pub(super) struct Version<'a, 'm> {
    pub module: &'m Module<'m>,
    pub listing: &'a Listing<'m>,
}

impl<'m> Version<'_, 'm> {
    fn line(self, side: Side, index: usize) -> Line<'m> {
        let line = self.listing.lines[index];
        let statement = self.module.item(line.item).node();
        let node = statement.at(line.node);
        let results = statement.child(Field::Results).filter(|_| line.node != 0);
        let text = match node.kind() {
            Kind::Function => Formatter::one_line(title(node)),
            _ if results.is_some_and(|list| list.span().contains(node.span().start)) => {
                format!("({})", Formatter::one_line([node]))
            }
            _ => Formatter::one_line([node]),
        };
        let span = match node.kind() {
            Kind::Function => title(node).fold(Span::at(node.span().start), |all, part| {
                all.cover(part.span())
            }),
            _ => node.span(),
        };
        Line::new(side, self.module.item(line.item), span, text)
    }

    /// The spelling of each local, where it first stands.
    fn spellings(self) -> Vec<&'m str> {
        let mut spellings = vec![""; self.listing.locals.len()];
        for slot in (0..self.listing.lines.len())
            .rev()
            .flat_map(|line| self.listing.slots(line))
        {
            spellings[slot.local as usize] = &self.module.text()[slot.span.range()];
        }
        spellings
    }
}

/// The hunks of a function, or of the module's own statements.
pub(super) fn of_code<'m>(
    old: Version<'_, 'm>,
    new: Version<'_, 'm>,
    options: Options,
) -> Vec<Vec<Line<'m>>> {
    let alignment = Alignment::of(old.listing, new.listing);
    let mut spellings = None;
    let changed = |gap: &Gap| {
        let added =
            HashSet::from_iter(gap.new.clone().map(|line| new.listing.lines[line].skeleton));
        let removed = gap.old.clone().map(|index| {
            let mut line = old.line(Side::Old, index);
            // Only names differ, and renumbering can make them look the same.
            if added.contains(&old.listing.lines[index].skeleton) {
                let spellings = spellings.get_or_insert_with(|| new.spellings());
                let mut seen = HashSet::default();
                let slots = old
                    .listing
                    .slots(index)
                    .iter()
                    .filter(|slot| seen.insert(slot.local));
                let renamed = slots.filter_map(|slot| {
                    let now = spellings[alignment.partner(slot.local)? as usize];
                    Some((&old.module.text()[slot.span.range()], now))
                        .filter(|(was, now)| was != now)
                });
                line.renamed = renamed.collect();
            }
            line
        });
        let added = gap.new.clone().map(|index| new.line(Side::New, index));
        removed.chain(added).collect()
    };
    let mut all = retyped(
        old.listing,
        new.listing,
        &alignment,
        options.ignore_respelling,
    );
    all.append(&mut hunks(&alignment, options.context, changed, |index| {
        new.line(Side::Both, index)
    }));
    all
}

/// The declarations of paired registers whose types differ.
fn retyped<'m>(
    old: &Listing<'m>,
    new: &Listing<'m>,
    alignment: &Alignment<'_, '_>,
    by_width: bool,
) -> Vec<Vec<Line<'m>>> {
    let ty = |variable: Option<Variable<'_>>| {
        variable.map(|it| {
            (
                it.ty().map(|ty| {
                    if by_width {
                        width_word(ty)
                    } else {
                        ty.name().into()
                    }
                }),
                it.vector(),
            )
        })
    };
    let declaration =
        |listing: &Listing<'m>, local| listing.names.as_ref()?.declaration_number(NameId(local));
    let mut latest = None;
    let (mut hunks, mut seen) = (Vec::new(), HashSet::default());
    for (number, local) in (0..).zip(&old.locals) {
        if let (Some(Local::Register), Some(partner)) = (local, alignment.partner(number))
            && let pair = (declaration(old, number), declaration(new, partner))
            && latest.replace(pair) != Some(pair)
            && seen.insert(pair)
            && let (was, now) = (old.variable(number), new.variable(partner))
            && ty(was) != ty(now)
        {
            let line = |side, variable: Option<Variable<'m>>| {
                variable.map(|it| Line::new(side, it.item(), it.span(), format!("{it};")))
            };
            hunks.push(Vec::from_iter(
                [line(Side::Old, was), line(Side::New, now)]
                    .into_iter()
                    .flatten(),
            ));
        }
    }
    hunks
}

/// The hunks of a module-scope variable: its declaration, then its values in numbered rows.
pub(super) fn of_variable<'m>(
    old: Variable<'m>,
    new: Variable<'m>,
    old_names: &OldNames<'m>,
    context: usize,
) -> Vec<Vec<Line<'m>>> {
    let (old_rows, new_rows) = (rows(old), rows(new));
    let as_of_old = |row: &String| {
        let words = row.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c));
        String::from_iter(words.flat_map(|word| {
            let (name, rest) = word.split_at(
                word.trim_end_matches(|c: char| " ,;[(){}+".contains(c))
                    .len(),
            );
            [old_names.get(name).unwrap_or(&name), rest]
        }))
    };
    let (old_listing, new_listing) = (
        Listing::of_texts(old_rows.iter()),
        Listing::of_texts(new_rows.iter().map(as_of_old)),
    );
    let new_line =
        |side, row: usize| Line::new(side, new.item(), new.span(), new_rows[row].clone());
    let changed = |gap: &Gap| {
        let old_line =
            |row: usize| Line::new(Side::Old, old.item(), old.span(), old_rows[row].clone());
        let added = gap.new.clone().map(|row| new_line(Side::New, row));
        gap.old.clone().map(old_line).chain(added).collect()
    };
    let alignment = Alignment::of(&old_listing, &new_listing);
    hunks(&alignment, context, changed, |row| {
        new_line(Side::Both, row)
    })
}

const ROW_VALUES: usize = 16;

fn rows(variable: Variable<'_>) -> Vec<String> {
    let values = variable.initializer().map(|values| values.to_string());
    let items: Vec<_> = values
        .iter()
        .flat_map(|all| all.split_inclusive(", "))
        .collect();
    if items.len() <= ROW_VALUES {
        return vec![format!("{variable};")];
    }
    let rows = (0..).step_by(ROW_VALUES).zip(items.chunks(ROW_VALUES));
    std::iter::once(format!("{} =", variable.without_initializer()))
        .chain(rows.map(|(first, row)| format!("[{first}] {}", row.concat().trim_end())))
        .collect()
}
