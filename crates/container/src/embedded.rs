//! Device code among a binary's data, where `bin2c`, `include_str!` or a string literal put it.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::cubin::{Cubin, is_cubin};
use super::found::Part;
use super::payload::Payload;
use super::{Error, Found, HEAD_BYTES, fatbin, offload, text};

const MAGICS: [&[u8]; 4] = [
    text::VERSION,
    &fatbin::MAGIC,
    &offload::MAGIC,
    &object::elf::ELFMAG,
];

/// How often the data may be read for cubins. Headers that share tables would be quadratic.
const MOST_READINGS: usize = 32;

static STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    // Only this kind of match has the vectorised search.
    builder.match_kind(aho_corasick::MatchKind::LeftmostFirst);
    builder.build(MAGICS).expect("four short patterns fit")
});

/// Whether there was any.
pub(super) fn read<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> bool {
    found.within_part(Part::Embedded, |found| {
        // What has been listed ends at `read`, and what has been searched at `searched`.
        let (mut read, mut searched) = (0, 0);
        let mut read_for_cubins = 0;
        while let Some(hit) = STARTS.find(&bytes[searched..]) {
            let at = searched + hit.start();
            let rest = &bytes[at..];
            let length = match MAGICS[hit.pattern().as_usize()] {
                text::VERSION => read_string(&bytes[read..], at - read, found),
                magic if magic == fatbin::MAGIC => fatbin::read_embedded(rest, found),
                magic if magic == offload::MAGIC => offload::read_binary(rest, found).ok(),
                _ if !is_cubin(rest) => None,
                _ if read_for_cubins / MOST_READINGS > bytes.len() => {
                    found.damage(Error::DamagedHost(
                        "too many of its cubins overlap or are damaged".into(),
                    ));
                    return true;
                }
                _ => {
                    let cubin = Cubin::at(rest);
                    read_for_cubins += cubin.as_ref().map_or(rest.len(), |it| it.bytes_read);
                    cubin.map(|cubin| {
                        let length = cubin.length;
                        cubin.list(rest, found);
                        length
                    })
                }
            };
            searched = at + length.unwrap_or(0).max(hit.len());
            if length.is_some() {
                read = searched;
            }
        }
        read > 0
    })
}

fn header_at(bytes: &[u8], at: usize) -> Option<String> {
    text::header(&bytes[at..bytes.len().min(at + HEAD_BYTES)])
}

/// Lists the module whose `.version` is at `at`, and gives its length from there.
fn read_string<'a>(bytes: &'a [u8], at: usize, found: &mut Found<'a>) -> Option<usize> {
    let arch = header_at(bytes, at)?;
    let is_past = |&offset: &usize| {
        text::is_control(bytes[offset])
            || bytes[offset..].starts_with(text::VERSION) && header_at(bytes, offset).is_some()
    };
    let end = (at + 1..bytes.len()).find(is_past).unwrap_or(bytes.len());
    let run = &bytes[at..end];
    // A program that writes PTX has the header as a string of its own.
    memchr::memchr2(b';', b'{', run)?;
    let end = match bytes.get(end) {
        Some(b'.') => at + text::start_of_banner(run),
        _ => end,
    };
    let length = text::module_length(&bytes[at..end]);
    let start = text::start_of_banner(&bytes[..at]);
    found.module(arch, Payload::Plain(bytes[start..at + length].into()));
    Some(length)
}
