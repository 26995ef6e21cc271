//! GNU `asm` in CUDA, C and C++.
//!
//! Tree-sitter's C++ grammar is too slow for whole headers, and their macros defeat it. A pass over
//! the tokens therefore proposes small excerpts, and the grammar says what they are: each `asm`,
//! the header of each block around one, and the conditions that a target may decide.

mod condition;
mod excerpt;
mod form;
mod header;
mod lexer;
mod operands;
mod outline;
mod preprocessor;

pub(crate) use condition::Condition;

use crate::allowance::Allowance;
use crate::dialect::{Setting, is_ptx};
use crate::grammar::Grammar;
use crate::statement::Guard;
use crate::template::Template;
use crate::{Assembly, Language, Obstacle, Statement, Unread, Variant};
use excerpt::Excerpt;
use form::Forms;
use header::Header;
use operands::Parts;
use outline::{Outline, Site};
use ptx_tree_syntax::Span;

/// What is known of the code in a block.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    function: Option<usize>,
    is_device: bool,
}

struct Reader<'a, 'o> {
    outline: &'o Outline<'a>,
    grammar: Grammar,
    forms: Forms,
    /// By block, once it is needed.
    surroundings: Vec<Option<Surroundings>>,
    /// The setting of code that may run on the host.
    setting: Setting,
}

pub(crate) fn find(assembly: &mut Assembly<'_>, allowance: &Allowance) {
    let source = assembly.source;
    let outline = Outline::of(source, allowance);
    let clues = ["__device__", "__global__", "_DEVICE", "CUDA", "cuda"];
    let is_cuda = clues.iter().any(|clue| source.contains(clue));
    let mut reader = Reader {
        outline: &outline,
        grammar: Grammar::new(Language::Cpp),
        forms: Forms::default(),
        surroundings: vec![None; outline.blocks.len()],
        setting: if is_cuda {
            Setting::NearDevice
        } else {
            Setting::Anywhere
        },
    };
    for site in &outline.sites {
        if reader.read(site, assembly).is_none() {
            assembly.pass_over(site.keyword, Obstacle::TooMuchWork);
        }
    }
    let guards = &outline.preprocessor.guards;
    for statement in &assembly.statements {
        let branches = statement
            .variants
            .iter()
            .flat_map(|variant| &variant.branches);
        for guard in branches
            .chain(&statement.guard)
            .flat_map(|&id| Guard::chain(guards, id))
        {
            if !assembly.conditions.contains_key(&guard.condition) {
                let condition = Condition::parse(&guard.condition, &mut reader.grammar);
                assembly
                    .conditions
                    .insert(guard.condition.clone(), condition);
            }
        }
    }
    assembly.guards = outline.preprocessor.guards;
    assembly.symbols = outline
        .symbols
        .iter()
        .map(|it| &source[it.range()])
        .collect();
}

impl<'a> Reader<'a, '_> {
    /// Nothing once the work allowed has run out.
    fn may_go_on(&self) -> Option<()> {
        (!self.outline.allowance.is_spent() && !self.grammar.has_given_up).then_some(())
    }

    fn read(&mut self, site: &Site, assembly: &mut Assembly<'_>) -> Option<()> {
        let excerpts = excerpt::all(self.outline, site);
        self.may_go_on()?;
        let Some(end) = excerpts.iter().map(|excerpt| excerpt.end).max() else {
            return Some(());
        };
        let Surroundings {
            function,
            is_device,
        } = self.surroundings_of(site.block, assembly)?;
        let follows_ptx = assembly
            .statements
            .last()
            .is_some_and(|it| it.function == function);
        let setting = match function {
            Some(_) if is_device => Setting::Device,
            Some(_) if follows_ptx => Setting::NearDevice,
            _ => self.setting,
        };
        let obstacle = match site.macro_end {
            Some(_) => Some(Obstacle::InMacro),
            None => (excerpts.len() > excerpt::MOST_WAYS).then_some(Obstacle::TooManyBranches),
        };
        let (mut variants, mut unread) = (Vec::new(), None);
        for excerpt in excerpts {
            let items = form::items(&excerpt.tokens);
            let template = excerpt.tokens[items[0].clone()].iter().copied();
            let joined = self.outline.preprocessor.join(template);
            let known = joined.text.clone();
            // `int f() asm(NAME);` only names a symbol.
            let is_label =
                site.block.is_none() && site.macro_end.is_none() && !known.text().contains(';');
            if is_label || !is_ptx(known.text(), setting) {
                continue;
            }
            let read = match (obstacle, joined.hole) {
                (Some(obstacle), _) => Err((site.keyword, obstacle)),
                (_, Some(hole)) => Err((hole, Obstacle::UnknownText)),
                _ => self.variant(
                    site,
                    excerpt,
                    &items,
                    Template {
                        joined,
                        ..Template::default()
                    },
                ),
            };
            match read {
                Ok(variant) => variants.push(variant),
                Err((span, obstacle)) => {
                    unread.get_or_insert(Unread {
                        span,
                        obstacle,
                        function,
                        known,
                    });
                }
            }
        }
        self.may_go_on()?;
        assembly.unread.extend(unread);
        if !variants.is_empty() {
            assembly.statements.push(Statement {
                span: site.keyword.cover(Span::at(end)),
                function,
                block: site
                    .block
                    .map_or(0, |block| self.outline.blocks[block].header.end),
                guard: site.guard,
                is_conditional: site.is_in_parentheses,
                variants,
            });
        }
        Some(())
    }

    fn variant(
        &mut self,
        site: &Site,
        Excerpt {
            tokens, branches, ..
        }: Excerpt,
        items: &[std::ops::Range<usize>],
        mut template: Template<'a>,
    ) -> Result<Variant, (Span, Obstacle)> {
        let (outline, tokens) = (self.outline, &tokens[..]);
        let form = self.forms.of(tokens, items, &mut self.grammar);
        let form = form.ok_or((site.keyword, Obstacle::UnknownForm))?;
        let guess = Parts {
            outline,
            tokens,
            items,
        }
        .add_operands(&form, &mut template);
        let variant = template.into_gnu(outline.source, site.keyword);
        // The template bears out a guess at the number of operands if it names just so many.
        let named = variant
            .uses
            .iter()
            .map(|used| used.operand.saturating_add(1))
            .max();
        if let Some(span) = guess.filter(|_| named != Some(variant.operands.len())) {
            return Err((span, Obstacle::UnknownForm));
        }
        match variant.unknown_part() {
            Some(span) => Err((span, Obstacle::UnknownText)),
            None => Ok(Variant {
                branches,
                ..variant
            }),
        }
    }

    /// The outermost function counts, so a lambda belongs to the function that it is written in.
    fn surroundings_of(
        &mut self,
        block: Option<usize>,
        assembly: &mut Assembly<'_>,
    ) -> Option<Surroundings> {
        let blocks = &self.outline.blocks;
        let outward = std::iter::successors(block, |&index| blocks[index].outer());
        let new = Vec::from_iter(
            outward
                .clone()
                .take_while(|&it| self.surroundings[it].is_none()),
        );
        let known = outward
            .clone()
            .nth(new.len())
            .and_then(|it| self.surroundings[it]);
        let mut found = known.unwrap_or_default();
        for index in new.into_iter().rev() {
            let header = Header::read(self.outline, blocks[index].header)?;
            if found.function.is_none()
                && let Some(function) = header.function(self.outline.source, &mut self.grammar)
            {
                found.function = Some(assembly.functions.len());
                assembly.functions.push(function);
            }
            found.is_device |= found.function.is_some() && header.decorations.runs_only_on_device();
            self.surroundings[index] = Some(found);
        }
        Some(found)
    }
}
