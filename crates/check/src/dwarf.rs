//! The structure of `.debug_info`, which ptxas reads when the target is `debug`.

use crate::context::Context;
use crate::debug::plain_data;
use crate::finding::Code;
use foldhash::HashMap;
use gimli::{DebugAbbrev, DebugInfo, LittleEndian};
use ptx_tree_records::{Datum, Directive, DirectiveKind, Label, Module};
use ptx_tree_syntax::Kind;
use std::collections::hash_map::Entry;

/// The bytes of the sections of one name. An address outside them counts as zero.
struct Contents {
    bytes: Vec<u8>,
    /// For each line of data, the offset of its first byte and the index of its item.
    lines: Vec<(u32, u32)>,
}

impl Contents {
    fn of<'m>(module: &'m Module<'m>, name: &str, labels: &mut HashMap<&'m str, u64>) -> Self {
        let (mut bytes, mut lines, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
        let sections = module.sections().filter(|section| section.name() == name);
        for item in sections.flat_map(|section| module.items(section.item().extent())) {
            match item.kind() {
                Kind::Label => _ = labels.insert(Label::from_item(item).name(), bytes.len() as u64),
                Kind::DataDirective => {
                    let start = bytes.len();
                    lines.push((start as u32, item.index));
                    if plain_data(item.node(), |number| bytes.extend(number)) {
                        continue;
                    }
                    bytes.truncate(start);
                    if let DirectiveKind::Data(data) = Directive::from_item(item).kind() {
                        let width = data.bits() as usize / 8;
                        for datum in data.values() {
                            let place = bytes.len()..bytes.len() + width;
                            bytes.extend(&value(datum, labels).to_le_bytes()[..place.len()]);
                            addresses.extend(
                                matches!(datum, Datum::Difference(..)).then_some((place, datum)),
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        // A unit's length refers to a label that comes later.
        for (place, datum) in addresses {
            bytes[place.clone()]
                .copy_from_slice(&value(datum, labels).to_le_bytes()[..place.len()]);
        }
        Self { bytes, lines }
    }
}

fn value(datum: Datum<'_>, labels: &HashMap<&str, u64>) -> u64 {
    let offset = |name: &str| labels.get(name).copied().unwrap_or_default();
    match datum {
        Datum::Constant(constant) => constant.as_u64().unwrap_or_default(),
        Datum::Symbol(symbol) => offset(symbol.name.as_str()).wrapping_add(symbol.offset as u64),
        Datum::Difference(end, start) => offset(end.as_str()).wrapping_sub(offset(start.as_str())),
        Datum::Unevaluated(_) => 0,
    }
}

pub(crate) fn check(context: &mut Context<'_>) {
    let mut labels = HashMap::default();
    let abbreviations = Contents::of(context.module, ".debug_abbrev", &mut labels);
    let info = Contents::of(context.module, ".debug_info", &mut labels);
    if abbreviations.bytes.is_empty() {
        return;
    }
    let mut offset = 0;
    if let Err(error) = read(&info.bytes, &abbreviations.bytes, &mut offset) {
        let line = info
            .lines
            .partition_point(|(start, _)| *start as usize <= offset);
        let Some(&(_, index)) = info.lines[..line].last() else {
            return;
        };
        let item = context.module.item(index);
        context
            .report(Code::InvalidDirective, item.node().span(), "the DWARF data is broken from here on")
            .help("a unit must have the length that it states, and entries that `.debug_abbrev` describes")
            .note("reason", error.to_string());
    }
}

/// Passes over every entry. `offset` is left at the unit or entry that could not be read.
fn read(info: &[u8], abbreviations: &[u8], offset: &mut usize) -> gimli::Result<()> {
    let abbreviations = DebugAbbrev::new(abbreviations, LittleEndian);
    let mut units = DebugInfo::new(info, LittleEndian).units();
    // Units nearly always share one table.
    let mut tables = HashMap::default();
    while let Some(unit) = units.next()? {
        let (start, key) = (*offset, unit.debug_abbrev_offset());
        let table = match tables.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(unit.abbreviations(&abbreviations)?),
        };
        let mut entries = unit.entries_raw(table, None)?;
        while !entries.is_empty() {
            *offset = start + entries.next_offset().0;
            if let Some(abbreviation) = entries.read_abbreviation()? {
                entries.skip_attributes(abbreviation.attributes())?;
            }
        }
        *offset = start + unit.length_including_self();
    }
    Ok(())
}
