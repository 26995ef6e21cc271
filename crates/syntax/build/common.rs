//! The phrases that compilers write. One that is missing here is only slower.

use crate::table::Place::{self, *};
use ptx_isa_table::Modifier;

/// A phrase takes one choice from each part. Blanks part its words.
type Parts = &'static [&'static [&'static str]];

const GUARD: &[&str] = &["", "@ %r", "@ ! %r", "@ N", "@ ! N"];
const MODIFIERS: &[&str] = &["", "<modifiers>"];
const NAME: &[&str] = &["%r", "N", "%0"];
const LINKAGE: &[&str] = &["", ".visible", ".extern", ".weak"];
const PARAMETERS: &[&str] = &["", "( )", "( <parameters> )"];
const OFFSET: &[&str] = &["", "+ 0", "+ - 0"];
const NUMBER: Parts = &[&["", "-"], &["0", "0f00000000", "0.0"]];
const AXIS: Parts = &[&["%tid", "%r", "N"], &[".x", ".y", ".z", ".w"]];
const RUN: &[&str] = &["", "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,"];
const SECTION: &[&str] = &[
    ".debug_abbrev",
    ".debug_aranges",
    ".debug_frame",
    ".debug_info",
    ".debug_line",
    ".debug_loc",
    ".debug_macinfo",
    ".debug_pubnames",
    ".debug_pubtypes",
    ".debug_ranges",
    ".debug_str",
];

#[rustfmt::skip]
const PHRASES: &[(Place, Parts)] = &[
    (Statement, &[&["//", "/**/", "N :", "%r :"]]),
    (Statement, &[GUARD, &["op"], MODIFIERS, &[";", "<operands> ;"]]),
    (Statement, &[GUARD, &["bra"], MODIFIERS, &["N ;"]]),
    (Statement, &[
        &["call", "@ %r call"], MODIFIERS, &["", "( <arguments> ) ,"], &["N", "%r"],
        &[";", ", ( ) ;", ", ( ) , N ;", ", ( <arguments> ) ;", ", ( <arguments> ) , N ;"],
    ]),
    (Statement, &[LINKAGE, &[".reg"], &["", ".align 0"], &[".u32 <declarators> ;"]]),
    (Statement, &[&[".common .reg .align 0 .u32 <declarators> ;", ".alias N , N ;"]]),
    (Statement, &[&[".reg"], &[".v2", ".v4"], &[".u32 <declarators> ;"]]),
    (Statement, &[LINKAGE, &[".entry N", ".func N", ".func ( <parameters> ) N"], PARAMETERS, &["{}", ";"]]),
    (Statement, &[
        &["", ".visible", ".weak"], &[".entry N", ".func N", ".func ( <parameters> ) N"],
        &["( )", "( <parameters> )"], &["//", "<directives>", "// <directives>", "<directives> //"], &["{}"],
    ]),
    // Prototypes of PTX 2, which have no `;`.
    (Statement, &[LINKAGE, &[".func"], PARAMETERS, &["N"], &["( )", "( <parameters> )"]]),
    (Statement, &[&[".visible .func ( ) N"], &["( )", "( <parameters> )"], &["{}"]]),
    (Statement, &[&[".extern", ".weak"], &[".func N"], &["( )", "( <parameters> )"], &["<directives> ;"]]),
    (Statement, &[&["N : .callprototype"], PARAMETERS, &["_"], PARAMETERS, &[";"]]),
    (Statement, &[&["N : .branchtargets <targets> ;", ".pragma \"\" ;"]]),
    (Statement, &[&[".version 0.0", ".target N", ".target N , N", ".address_size 0"]]),
    (Statement, &[&[".file 0 \"\""], &["", "\"\"", ", 0 , 0"]]),
    (Statement, &[&[".loc 0 0 0"]]),
    (Statement, &[&[".loc 0 0 0 , function_name N"], &["", "+ 0"], &[", inlined_at 0 0 0"]]),
    (Statement, &[&[".section"], SECTION, &["{}"]]),
    (Statement, &[&[".b8", ".b16", ".b32", ".b64"], &["<data>"]]),

    (Modifiers, &[&[".reg", ".tex", ".texref", ".samplerref", ".surfref"]]),
    (Operands, &[&["%tid", "_", "WARP_SZ", "[ 0 ]", "{ <elements> }"]]),
    (Operands, &[NAME, OFFSET]),
    (Operands, &[&["-", "!"], NAME]),
    (Operands, &[&["%r", "N", "_", "{ <elements> }"], &["|"], &["%r", "N"]]),
    (Operands, &[&["["], NAME, OFFSET, &["]"]]),
    (Operands, &[&["["], NAME, &["", ", %r", ", N"], &[", { <elements> } ]"]]),
    (Operands, NUMBER),
    (Operands, AXIS),
    (Elements, &[&["%r", "N", "%0", "_"]]),
    (Elements, NUMBER),
    (Arguments, &[&["%r", "N", "0", "_"]]),

    (Parameters, &[&[".reg"], &["", ".align 0"], &[".u32"], &["N", "%r", "_"], &["", "[ 0 ]"]]),
    (Parameters, &[&[".reg .u32 .ptr"], &["", ".reg"], &["", ".align 0"], &["N"]]),
    (Directives, &[&[".maxntid", ".reqntid", ".reqnctapercluster"], &["0", "0 , 0", "0 , 0 , 0"]]),
    (Directives, &[&[".minnctapersm 0", ".maxnreg 0", ".maxclusterrank 0", ".explicitcluster", ".noreturn"]]),
    (Declarators, &[&["%r", "N"], &["", "< 0 >", "[ ]", "[ 0 ]", "[ 0 ] [ 0 ]"]]),
    (Declarators, &[&["N"], &["[ ]", "[ 0 ]", "[ 0 ] [ 0 ]"], &["= { <initializers> }"]]),
    (Declarators, &[&["N ="], &["0", "- 0", "0f00000000", "0.0", "N", "generic ( N )", "generic ( N ) + 0"]]),
    (Initializers, &[RUN, &["0", "- 0"]]),
    (Initializers, &[&["0f00000000", "0.0", "- 0.0", "{ <initializers> }"]]),
    (Initializers, &[&["N", "generic ( N )"], &["", "+ 0"]]),
    (Initializers, &[&["0 ("], &["N", "generic ( N )"], &["", "+ 0"], &[")"]]),
    (Targets, &[&["N"]]),
    (Data, &[RUN, &["0", "- 0"]]),
    (Data, &[&["N", "N + 0", "N - N"]]),
    (Data, &[SECTION, &["", "+ 0"]]),
];

pub fn phrases() -> Vec<(Place, String)> {
    let listed = PHRASES.iter().flat_map(|&(place, parts)| {
        let phrases = parts.iter().fold(vec![String::new()], |starts, choices| {
            let extended = |start| choices.iter().map(move |it| format!("{start} {it}"));
            starts.iter().flat_map(extended).collect()
        });
        let tidy = |phrase: String| Vec::from_iter(phrase.split_whitespace()).join(" ");
        phrases.into_iter().map(move |it| (place, tidy(it)))
    });
    let modifiers = Modifier::spellings().map(|word| (Modifiers, word.to_owned()));
    listed.chain(modifiers).collect()
}
