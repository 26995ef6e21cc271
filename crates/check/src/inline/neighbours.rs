//! The names that one statement declares for others.

use super::blocks::Blocks;
use super::unit::{Declared, Inherited, Recipe, Unit};
use crate::doubts::stem;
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

pub(super) struct Neighbours<'a> {
    assembly: &'a Assembly<'a>,
    function: Option<usize>,
    /// By name, in this function; the last is the innermost.
    visible: HashMap<String, Vec<Export>>,
    pub blocks: Blocks<'a>,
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
            blocks: Blocks::default(),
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
            self.blocks.end_function();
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
                == (self.blocks.depth(), (statement.block, statement.guard));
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
        let base = self.blocks.depth().saturating_sub(unopened.len());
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
        self.blocks.close(statement, variant, braces);
        if !braces.unopened.is_empty() {
            let depth = self.blocks.depth();
            self.visible.retain(|_, exports| {
                exports.truncate(exports.partition_point(|export| export.depth <= depth));
                !exports.is_empty()
            });
        }
        self.blocks.open(statement, variant, braces, end);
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
