//! What statements share: the names that one declares for others, and braces that one opens and
//! another closes.

use super::unit::{Declared, Inherited, Recipe, Unit};
use crate::doubts::stem;
use crate::finding::{Code, Finding};
use foldhash::{HashMap, HashSet};
use ptx_tree_hosts::{Assembly, Braces, GuardId, Obstacle, Statement, Variant};
use ptx_tree_records::{Declaration, Module, Span};
use ptx_tree_syntax::Field;

/// A declaration that outlives its statement.
pub(super) struct Export {
    name: String,
    declared: Declared,
    /// How many braces were open around it.
    depth: usize,
    /// Statements of one block and one `#if` branch are compiled together or not at all.
    company: (u32, Option<GuardId>),
    is_label: bool,
}

/// A brace that its function does not pair, and the statement that has it.
struct Brace<'a> {
    statement: &'a Statement,
    span: Span,
    /// For a `{`, the end of its statement's text.
    missing_at: Option<Span>,
    /// A comment on that statement's last line that has a `}` in it.
    comment: Option<Span>,
}

pub(super) struct Neighbours<'a> {
    assembly: &'a Assembly<'a>,
    function: Option<usize>,
    /// By name, in this function; the last is the innermost.
    visible: HashMap<String, Vec<Export>>,
    open: Vec<Brace<'a>>,
    unpaired: Vec<Brace<'a>>,
    /// The functions whose braces are paired across `#if` branches.
    branched: HashSet<Option<usize>>,
    last_guard: Option<Option<GuardId>>,
    /// By name: each function that exports it, and whether all of that function may use it.
    exporters: HashMap<String, HashSet<(Option<usize>, bool)>>,
    /// What statements that were unread or damaged may declare, by function; a macro has none.
    doubtful: HashSet<(Option<usize>, &'a str)>,
    /// By function: where its first statement with unknown text is.
    first_hole: HashMap<Option<usize>, u32>,
}

impl<'a> Neighbours<'a> {
    pub fn new(assembly: &'a Assembly<'a>) -> Self {
        let unread = assembly.unread.iter();
        let holes = unread
            .clone()
            .rev()
            .filter(|it| it.obstacle == Obstacle::UnknownText);
        Self {
            assembly,
            function: None,
            visible: HashMap::default(),
            open: Vec::new(),
            unpaired: Vec::new(),
            branched: HashSet::default(),
            last_guard: None,
            exporters: HashMap::default(),
            doubtful: unread
                .flat_map(|it| declared_words(it.known.text()).map(|word| (it.function, word)))
                .collect(),
            first_hole: holes.map(|it| (it.function, it.span.start)).collect(),
        }
    }

    /// Takes each statement before it is judged.
    pub fn enter(&mut self, statement: &Statement) {
        if std::mem::replace(&mut self.function, statement.function) != statement.function {
            self.visible = HashMap::default();
            self.unpaired.append(&mut self.open);
            self.last_guard = None;
        }
    }

    pub fn inherited(&self, statement: &Statement, ptx: &str, braces: &Braces) -> Inherited<'_> {
        let mut inherited = Inherited::default();
        if self.visible.is_empty() {
            return inherited;
        }
        let mut seen = HashSet::default();
        let names = words(ptx).flat_map(|word| [word, stem(word)]);
        let exports = names.filter_map(|name| self.visible.get(name)?.last());
        for export in exports.filter(|export| seen.insert(&export.name)) {
            let is_beside = (export.depth, export.company)
                == (self.open.len(), (statement.block, statement.guard));
            match is_beside && !statement.is_conditional && braces.unopened.is_empty() {
                true => inherited.beside.push(&export.declared),
                false => inherited.outer.push(&export.declared),
            }
        }
        inherited
    }

    /// Every earlier declaration that is in scope, in source order.
    pub fn all_visible(&self) -> Inherited<'_> {
        let mut outer = Vec::from_iter(self.visible.values().filter_map(|exports| exports.last()));
        outer.sort_by_key(|export| (export.declared.span, &export.name));
        Inherited {
            outer: outer.into_iter().map(|export| &export.declared).collect(),
            beside: Vec::new(),
        }
    }

    /// What a variant leaves in scope.
    pub fn exports(
        &self,
        statement: &Statement,
        recipe: &Recipe<'_>,
        unit: &Unit,
        module: &Module<'_>,
    ) -> Vec<Export> {
        let Braces { unopened, unclosed } = &recipe.braces;
        let open = Vec::from_iter(
            unclosed
                .iter()
                .map(|&it| recipe.variant.ptx.host_span((it..it + 1).into())),
        );
        let base = self.open.len().saturating_sub(unopened.len());
        let visible = module.scope_at(unit.template.end).declarations();
        let own = visible.filter(|it| unit.template.contains(it.name().span().start));
        let exports = own.map(|declaration| {
            let span = unit.text.host_span(declaration.name().span());
            Export {
                name: declaration.name().as_str().to_owned(),
                declared: Declared {
                    text: restated(declaration, unit),
                    span,
                },
                depth: base + open.partition_point(|brace| brace.start < span.start),
                company: (statement.block, statement.guard),
                is_label: matches!(
                    declaration,
                    Declaration::Label(_) | Declaration::Directive(_)
                ),
            }
        });
        exports.collect()
    }

    /// Takes a statement after it was judged, with its first variant's braces.
    pub fn leave(
        &mut self,
        statement: &'a Statement,
        variant: &Variant,
        braces: &Braces,
        end: Span,
        exports: Vec<Export>,
    ) {
        let brace = |offset: usize, missing_at| Brace {
            statement,
            span: variant.ptx.host_span((offset..offset + 1).into()),
            missing_at,
            comment: comment_with_brace(variant),
        };
        if *braces != Braces::default()
            && self
                .last_guard
                .replace(statement.guard)
                .is_some_and(|it| it != statement.guard)
        {
            self.branched.insert(statement.function);
        }
        for &offset in &braces.unopened {
            if self.open.pop().is_none() {
                self.unpaired.push(brace(offset, None));
            }
        }
        if !braces.unopened.is_empty() {
            let depth = self.open.len();
            self.visible.retain(|_, exports| {
                exports.truncate(exports.partition_point(|export| export.depth <= depth));
                !exports.is_empty()
            });
        }
        self.open.extend(
            braces
                .unclosed
                .iter()
                .map(|&offset| brace(offset, Some(end))),
        );
        for export in exports {
            let exporters = self.exporters.entry(export.name.clone()).or_default();
            exporters.insert((
                statement.function,
                export.is_label || export.declared.text.is_empty(),
            ));
            self.visible
                .entry(export.name.clone())
                .or_default()
                .push(export);
        }
    }

    /// Excuses the names that a damaged statement may have meant to declare.
    pub fn doubt(&mut self, ptx: &'a str) {
        self.doubtful
            .extend(declared_words(ptx).map(|word| (self.function, word)));
    }

    /// Whether one function's code can end up in the other's.
    fn may_meet(&self, a: Option<usize>, b: Option<usize>) -> bool {
        let is_kernel =
            |it: Option<usize>| it.is_some_and(|index| self.assembly.functions[index].is_kernel);
        a != b && !(is_kernel(a) && is_kernel(b))
    }

    /// Whether something that a statement does not see may declare a name. Ask after the last.
    pub fn may_declare(&self, name: &str, user: &Statement) -> bool {
        let is_exported = |name| {
            let mut exporters = self.exporters.get(name).into_iter().flatten();
            exporters.any(|&(function, is_label)| {
                self.may_meet(function, user.function) || is_label && function == user.function
            })
        };
        let is_doubtful = |name| {
            [user.function, None]
                .iter()
                .any(|&it| self.doubtful.contains(&(it, name)))
        };
        // The compiler's own names: mangled, reserved, and those of parameters.
        let is_generated =
            name.starts_with("_Z") || name.starts_with("__") || stem(name).ends_with("_param_");
        is_generated
            || self.assembly.declares(name)
            || self
                .first_hole
                .get(&user.function)
                .is_some_and(|&hole| hole < user.span.start)
            || [name, stem(name)]
                .into_iter()
                .any(|name| is_exported(name) || is_doubtful(name))
    }

    /// By statement: a brace that nothing in the file can pair. Ask after the last.
    pub fn unpaired_braces(&mut self) -> HashMap<Span, Finding> {
        self.unpaired.append(&mut self.open);
        // For `}` and for `{`: whether a macro, a kernel or another function has one to spare.
        let mut spare = [[false; 2]; 2];
        for braces in self
            .assembly
            .unread
            .iter()
            .map(|it| Braces::of(it.known.text()))
        {
            spare[0][0] |= !braces.unopened.is_empty();
            spare[1][0] |= !braces.unclosed.is_empty();
        }
        let is_kernel = |brace: &Brace<'_>| {
            self.assembly
                .function_of(brace.statement)
                .is_some_and(|it| it.is_kernel)
        };
        for brace in &self.unpaired {
            spare[usize::from(brace.missing_at.is_some())][usize::from(is_kernel(brace))] = true;
        }
        let lonely = self.unpaired.iter().filter(|brace| {
            let [elsewhere, in_kernel] = spare[usize::from(brace.missing_at.is_none())];
            !(elsewhere
                || in_kernel && !is_kernel(brace)
                || self.branched.contains(&brace.statement.function))
        });
        lonely
            .map(|brace| (brace.statement.span, brace.finding()))
            .collect()
    }
}

impl Brace<'_> {
    fn finding(&self) -> Finding {
        let Some(end) = self.missing_at else {
            return Finding::new(Code::Syntax, self.span, "this `}` closes nothing");
        };
        let mut finding = Finding::new(Code::Syntax, end, "missing `}`");
        if let Some(comment) = self.comment {
            finding = Finding::new(Code::Syntax, comment, "this comment hides the `}` after it");
            finding.help("end it with `\\n`");
        }
        finding.related(self.span, "no statement closes this");
        finding
    }
}

fn comment_with_brace(variant: &Variant) -> Option<Span> {
    let text = variant.ptx.text().trim_end();
    let line = text.rfind('\n').unwrap_or(0);
    let start = line + text[line..].find("//")?;
    text[start..]
        .contains('}')
        .then(|| variant.ptx.host_span((start..start + 2).into()))
}

/// A declaration as a statement of its own; nothing for one that cannot be said again.
fn restated(declaration: Declaration<'_>, unit: &Unit) -> String {
    match declaration {
        Declaration::Variable(variable) if unit.uses_in(variable.span()).is_empty() => {
            let whole = variable.declaration();
            let first = whole.child(Field::Declarator).unwrap_or(whole).span().start;
            let storage = &whole.source()[whole.span().start as usize..first as usize];
            format!("{storage}{};\n", variable.text())
        }
        Declaration::Label(label) => format!("{}\n", label.text()),
        _ => String::new(),
    }
}

fn words(ptx: &str) -> impl Iterator<Item = &str> {
    let words = ptx.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c));
    words.filter(|word| !word.is_empty()).map(|word| {
        word.strip_prefix('%')
            .filter(|it| it.starts_with('%'))
            .unwrap_or(word)
    })
}

/// The words of the directives and labels of text that cannot be parsed.
fn declared_words(ptx: &str) -> impl Iterator<Item = &str> {
    let declares = |statement: &&str| {
        statement
            .trim_start_matches(|c: char| c.is_whitespace() || c == '{')
            .starts_with('.')
    };
    let directives = ptx.split([';', '\n']).filter(declares).flat_map(words);
    let labels = ptx.match_indices(':').filter_map(|(colon, _)| {
        ptx[..colon]
            .rsplit(|c: char| c.is_whitespace() || ";{:".contains(c))
            .next()
    });
    directives.chain(labels)
}
