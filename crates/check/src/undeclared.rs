//! Says why a name resolves to nothing, once for each mistake.

use crate::context::Context;
use crate::doubts::stem;
use crate::finding::Code;
use crate::wording::quoted;
use foldhash::{HashMap, HashSet};
use ptx_isa_table::{SpecialRegister, nearest_spelling};
use ptx_tree_records::{Declaration, Module, Scope, Span};
use ptx_tree_syntax::Field;

/// A suggestion looks through every name in scope, so only so many are made.
const MOST_SUGGESTIONS: usize = 50;

/// What the reports of undeclared names keep between them.
#[derive(Default)]
pub(super) struct Undeclared<'m> {
    /// What this function has been told of.
    pub reported: HashSet<&'m str>,
    /// The first declaration of each name or stem in any scope.
    anywhere: Option<HashMap<&'m str, Declaration<'m>>>,
    suggestions: usize,
}

impl<'m> Undeclared<'m> {
    fn declared_elsewhere(
        &mut self,
        name: &str,
        module: &'m Module<'m>,
    ) -> Option<Declaration<'m>> {
        let anywhere = self.anywhere.get_or_insert_with(|| {
            let mut names = HashMap::default();
            for declaration in module.declarations() {
                names
                    .entry(declaration.name().as_str())
                    .or_insert(declaration);
            }
            names
        });
        let is_range = |found: &&Declaration<'_>| count(**found).is_some();
        let plain = anywhere.get(name).filter(|found| !is_range(found));
        plain
            .or_else(|| anywhere.get(stem(name)).filter(is_range))
            .copied()
    }
}

fn count(declaration: Declaration<'_>) -> Option<u64> {
    match declaration {
        Declaration::Variable(variable) => variable.count(),
        _ => None,
    }
}

/// Reports the name at `span`. `noun` is what it should have been, such as `label`.
#[cold]
pub(super) fn report<'m>(span: Span, noun: &str, scope: Scope<'m>, context: &mut Context<'m>) {
    let name = context.text(span);
    let (subject, stem) = (quoted(name), stem(name));
    let later = scope.with_later_declarations().resolve(name);
    let range = scope
        .resolve(&format!("{stem}0"))
        .filter(|it| count(*it).is_some());
    // One forgotten `.reg` would otherwise be reported for each of its registers.
    let is_series = name.starts_with('%') && stem.len() > 1 && range.is_none();
    if !context
        .undeclared
        .reported
        .insert(if is_series { stem } else { name })
    {
        return;
    }
    if let Some(later) = later {
        let message = match (noun, later) {
            ("label", Declaration::Variable(_)) => {
                format!("{subject} is no label here: a later variable takes its name")
            }
            _ => format!("{subject} is used before its declaration"),
        };
        context
            .report(Code::UndeclaredName, span, message)
            .related(later.name().span(), "declared here");
    } else if let Some(Declaration::Variable(range)) = range {
        let last = range.count().unwrap_or_default().saturating_sub(1);
        let place = if name == stem {
            "is not in"
        } else {
            "is past the end of"
        };
        let message = format!("{subject} {place} {}", quoted(range.text()));
        let finding = context.report(Code::UndeclaredName, span, message);
        finding.related(range.span(), "declared here");
        finding.help(format!(
            "that declares {} to {}",
            quoted(&format!("{stem}0")),
            quoted(&format!("{stem}{last}"))
        ));
        if let (Ok(index), Some(count)) = (
            name[stem.len()..].parse::<u32>(),
            range.syntax().child(Field::Count),
        ) {
            finding.fix(count.span(), (u64::from(index) + 1).to_string());
        }
    } else if let Some(other) = context.undeclared.declared_elsewhere(name, context.module) {
        context
            .report(
                Code::UndeclaredName,
                span,
                format!("{subject} is not declared in this scope"),
            )
            .related(
                other.name().span(),
                "declared here, in another block or function",
            );
    } else {
        unknown(span, noun, scope, context);
    }
}

fn unknown<'m>(span: Span, noun: &str, scope: Scope<'m>, context: &mut Context<'m>) {
    let name = context.text(span);
    if name.starts_with(['%', '$']) && stem(name).len() == 1 {
        let message = format!("{} is not declared", quoted(name));
        context
            .report(Code::UndeclaredName, span, message)
            .help("outside an inline assembly string, it is a name like any other");
        return;
    }
    if name.starts_with('%') && name != stem(name) && noun != "label" {
        let example = quoted(&format!(".reg .b32 {}<N>;", stem(name)));
        let finding = context.report(
            Code::UndeclaredName,
            span,
            format!("{} is not declared", quoted(name)),
        );
        match SpecialRegister::from_name(&format!("{}0", stem(name))) {
            Some(_) => finding.help("the special registers of that name end before it"),
            None => finding.help(format!(
                "declare the series, with its type, as in {example}"
            )),
        };
        return;
    }
    context.undeclared.suggestions += 1;
    let nearest = (context.undeclared.suggestions <= MOST_SUGGESTIONS).then(|| {
        let names = scope
            .declarations()
            .filter(|it| (noun == "label") == matches!(it, Declaration::Label(_)));
        let index = &name[stem(name).len()..];
        let spelled = names.map(|it| {
            let index = if count(it).is_some() { index } else { "" };
            format!("{}{index}", it.name().as_str())
        });
        let mut candidates: Vec<_> = spelled
            .filter(|it| stem(it) != stem(name) && scope.resolve(it).is_some())
            .collect();
        candidates.extend(SpecialRegister::all().map(|it| it.name().to_owned()));
        nearest_spelling(name, candidates.iter().map(String::as_str)).map(str::to_owned)
    });
    let message = match noun {
        "label" => format!("there is no label {}", quoted(name)),
        _ => format!("{} is not declared", quoted(name)),
    };
    // A newer version may have more special registers.
    let finding = match name.starts_with('%') {
        true => context.report_unknown(Code::UndeclaredName, span, message),
        false => context.report(Code::UndeclaredName, span, message),
    };
    finding.suggest(nearest.flatten().as_deref());
}
