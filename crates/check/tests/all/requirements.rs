//! The versions and targets that the tables name, against the checker and against ptxas.

use super::{errors, table};
use ptx_isa_table::directive::{Availability, Feature, Keyword};
use ptx_isa_table::{Target, Version};
use ptx_testing::ptxas;
use std::collections::BTreeMap;

/// A function that declares only what `example` names, since declarations have requirements too.
fn function(number: usize, example: &str) -> String {
    let declarations = [
        ("%p", ".reg .pred %p<9>;"),
        ("%rc", ".reg .b8 %rc<999>;"),
        ("%rs", ".reg .b16 %rs<999>;"),
        ("%r", ".reg .b32 %r<999>;"),
        ("%rd", ".reg .b64 %rd<999>;"),
        ("%rq", ".reg .b128 %rq<9>;"),
        ("%f", ".reg .f32 %f<999>;"),
        ("%fd", ".reg .f64 %fd<999>;"),
        ("prototype", "prototype: .callprototype _ ();"),
        ("labels", "labels: .branchtargets label;"),
        ("label", "label:"),
    ];
    let (_, operands) = example.split_once(' ').unwrap_or_default();
    let used = declarations
        .iter()
        .filter(|(name, _)| operands.contains(name));
    let used: String = used.map(|(_, declaration)| *declaration).collect();
    format!(".entry k{number} {{ {used} {example} }}\n")
}

/// For each header that `explain` names, the examples that it names it for.
fn examples_by_header() -> BTreeMap<(Version, Target), Vec<String>> {
    let mut examples = BTreeMap::<_, Vec<_>>::new();
    for form in table::explanations() {
        let example = form.example.unwrap();
        // These are for the other address size, and for parameters that a kernel lacks.
        if example.starts_with("cvta") && example.contains(".u32")
            || example.contains(".param::func")
        {
            continue;
        }
        // ptxas 13.5 expands this one wrongly when its address has 32 bits.
        if example.starts_with("tensormap.query") && example.contains(".shared") {
            continue;
        }
        for header in form.requirement.headers() {
            for target in header.targets {
                let known = examples.entry((header.version, target)).or_default();
                known.extend((!known.contains(&example)).then(|| example.clone()));
            }
        }
    }
    examples
}

fn module((version, target): (Version, Target), examples: &[String]) -> String {
    let mut text = format!(".version {version}\n.target {target}\n");
    if version >= Version::new(2, 3) {
        text += ".address_size 64\n";
    }
    text += if version < Version::new(1, 5) {
        ".tex .u32 texref;\n"
    } else {
        ".global .texref texref;\n"
    };
    text += ".func callee { ret; }\n";
    text.extend(
        examples
            .iter()
            .enumerate()
            .map(|(number, it)| function(number, it)),
    );
    text
}

/// Halves a batch that ptxas refuses, since a crash blames no line.
fn refusals(header: (Version, Target), examples: &[String]) -> Vec<String> {
    let Some(refusal) = ptxas::refusal(&module(header, examples), header.0, header.1) else {
        return Vec::new();
    };
    if let [example] = examples {
        return vec![format!("{} {} {example} {refusal}", header.0, header.1)];
    }
    let (first, second) = examples.split_at(examples.len() / 2);
    [refusals(header, first), refusals(header, second)].concat()
}

#[test]
fn what_explain_says_checks() {
    let mut refused = Vec::new();
    for (header, examples) in examples_by_header() {
        let findings = errors(module(header, &examples));
        refused.extend(
            findings
                .iter()
                .map(|it| format!("{} {}: {}", header.0, header.1, it.message)),
        );
    }
    assert_eq!(refused, [""; 0]);
}

#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn what_explain_says_assembles() {
    let batches = examples_by_header();
    let refused = Vec::from_iter(
        batches
            .iter()
            .flat_map(|(header, it)| refusals(*header, it)),
    );
    assert!(refused.is_empty(), "{refused:#?}");
}

/// What follows `.target sm_N` in a module that needs one thing.
#[rustfmt::skip]
fn uses() -> Vec<(Availability, &'static str)> {
    use Feature::*;
    use Keyword::*;
    let keywords = [
        (AddressSize, ".address_size 64"),
        (Debug, ", debug .section .debug_info { .b8 0 }"),
        (TexmodeIndependent, ", texmode_independent"),
        (Weak, ".weak .global .u32 g;"),
        (Common, ".common .global .u32 g;"),
        (Alias, ".visible .func f { ret; } .visible .func g; .alias g, f;"),
        (Pragma, ".pragma \"nounroll\";"),
        (UsedBytesMask, ".entry k { .pragma \"used_bytes_mask 1\"; }"),
        (MmaThroughput, ".entry k { .pragma \"mma_throughput\"; }"),
        (Frequency, ".entry k { .pragma \"frequency 1\"; }"),
        (Maxnreg, ".entry k .maxnreg 32 {}"),
        (Maxntid, ".entry k .maxntid 32 {}"),
        (Reqntid, ".entry k .reqntid 32 {}"),
        (Minnctapersm, ".entry k .minnctapersm 1 {}"),
        (Maxnctapersm, ".entry k .maxnctapersm 1 {}"),
        (Reqnctapercluster, ".entry k .reqnctapercluster 2 {}"),
        (Explicitcluster, ".entry k .explicitcluster {}"),
        (Maxclusterrank, ".entry k .maxclusterrank 2 {}"),
        (Blocksareclusters, ".entry k .blocksareclusters .reqntid 32 .reqnctapercluster 2 {}"),
        (Minperctamemory, ".entry k .minperctamemory 2048 {}"),
        (Noreturn, ".func f .noreturn { trap; }"),
        (AbiPreserve, ".func f .abi_preserve 4 {}"),
        (AbiPreserveControl, ".func f .abi_preserve_control 4 {}"),
        (LocalMaxnreg, ".func f .local_maxnreg 32 {}"),
        (Language, ".entry k .language \"ptx\" {}"),
        (Tex, ".tex .u32 t;"),
        (Ptr, ".entry k(.param .u64 .ptr .global p) {}"),
        (Managed, ".global .attribute(.managed) .u32 g;"),
        (Unified, ".global .attribute(.unified(1, 2)) .u32 g;"),
        (Generic, ".global .u32 g; .global .u64 p = generic(g);"),
        (Branchtargets, ".entry k { t: .branchtargets l; l: }"),
        (Calltargets, ".func f { ret; } .entry k { t: .calltargets f; }"),
        (Callprototype, ".entry k { t: .callprototype _ (); }"),
        (Section, ".section .debug_info { .b8 0 }"),
        (NvIntermediateSourceSection, ".nv_intermediate_source_section {}"),
        (MetadataDomain, ".metadata_section { .metadata_domain 1 }"),
    ];
    let features = [
        (KernelParameterList, ".entry k(.param .u32 n) {}"),
        (LargeParameterList, ".entry k(.param .b8 n[5000]) {}"),
        (ParamParameter, ".func f(.param .u32 n) {}"),
        (ParamVariable, ".func f { .param .u32 n; }"),
        (UnsizedParameter, ".func f(.param .b8 n[]) {}"),
        (B128Variable, ".global .b128 g;"),
        (F16x2Variable, ".entry k { .reg .f16x2 r; }"),
        (OpaqueVariable, ".global .texref t;"),
        (ConstantBank, ".extern .const[2] .u32 c[];"),
        (InitializerMask, ".global .u32 g; .global .u8 b[] = {0xFF(g)};"),
        (FunctionAddress, ".func f { ret; } .global .u64 p = f;"),
        (KernelAddress, ".entry k {} .global .u64 p = k;"),
        (FileTimestamp, ".file 1 \"k.cu\", 1, 2"),
        (DwarfLine, "@@DWARF .section .debug_info, \"\", @progbits"),
        (SectionLabel, ".section .debug_info { l: .b8 0 }"),
        (SectionOffset, ".section .debug_info { .b32 .debug_info+4 }"),
        (NegativeDatum, ".section .debug_info { .b8 -1 }"),
        (LabelDifference, ".section .debug_info { a: .b8 0 b: .b32 b-a }"),
    ];
    let keywords = keywords.map(|(keyword, text)| (keyword.into(), text));
    keywords.into_iter().chain(features.map(|(feature, text)| (feature.into(), text))).collect()
}

/// Tries each use just inside and just outside its requirement.
fn assert_boundaries(accepts: impl Fn(&str, Version, Target) -> bool) {
    let previous = |version| Version::all().take_while(|it| !it.provides(version)).last();
    let mut wrong = Vec::new();
    for (availability, rest) in uses() {
        let oldest = Target::all().next().unwrap();
        let (version, target) = (availability.version, availability.target.unwrap_or(oldest));
        let mut headers = vec![(version, target)];
        headers.extend(previous(version).map(|version| (version, target)));
        headers.extend(
            Target::all()
                .take_while(|it| *it < target)
                .filter(|it| !it.provides(target))
                .last()
                .map(|it| (Version::LATEST, it)),
        );
        if let Some((removal, _)) = availability.removal() {
            headers.extend([removal, previous(removal).unwrap()].map(|version| (version, target)));
        }
        for (version, target) in headers {
            let text = format!(".version {version}\n.target {target}\n{rest}\n");
            let is_allowed = availability.requirement().allows(version, target)
                && version >= target.lowest_version();
            if accepts(&text, version, target) != is_allowed {
                wrong.push(format!("allowed: {is_allowed}: {text}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_checker_draws_each_directive_s_line_where_the_table_does() {
    assert_boundaries(|text, _, _| errors(text).is_empty());
}

#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn ptxas_draws_each_directive_s_line_where_the_table_does() {
    assert_boundaries(|text, version, target| ptxas::refusal(text, version, target).is_none());
}
