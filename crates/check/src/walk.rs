//! One pass over the statements: says which stand in the wrong place, and hands on the rest.

use crate::context::{Context, Place, keyword};
use crate::debug::{self, DebugInfo};
use crate::finding::Code;
use crate::function::Functions;
use crate::header::Header;
use crate::instruction::Instructions;
use crate::variable::Variables;
use crate::wording::quoted;
use crate::{directive, duplicate, literal, spelling};
use crate::{externs, shared_memory};
use ptx_isa_table::directive::Feature;
use ptx_tree_records::{ByShape, Directive, Function, FunctionKind, Instruction, Item, Span};
use ptx_tree_syntax::{Field, Kind};

struct Walk<'m> {
    /// The open blocks.
    places: Vec<Place>,
    is_well_spelled: ByShape<bool>,
    /// Of a run of misplaced statements only the first is reported.
    follows_misplaced: bool,
    header: Header,
    instructions: Instructions<'m>,
    variables: Variables<'m>,
    functions: Functions<'m>,
    debug: DebugInfo<'m>,
}

pub(super) fn walk(context: &mut Context<'_>) {
    let module = context.module;
    let mut walk = Walk {
        places: Vec::new(),
        is_well_spelled: ByShape::new(module),
        follows_misplaced: false,
        header: Header::default(),
        instructions: Instructions::new(module),
        variables: Variables::default(),
        functions: Functions::default(),
        debug: DebugInfo::default(),
    };
    let mut index = 0;
    while index < module.item_count() {
        index = walk.visit(module.item(index), context) + 1;
    }
    walk.header.finish(context);
    shared_memory::check(&walk.variables.shared, context);
    if context.options.whole_program {
        externs::check(context);
    }
    walk.functions.finish(context);
    walk.debug.finish(context);
    duplicate::check(context);
    context.doubts.excuse(module.text(), &mut context.findings);
}

impl<'m> Walk<'m> {
    /// Returns the index of the last item that it has dealt with.
    #[inline]
    fn visit(&mut self, item: Item<'m>, context: &mut Context<'m>) -> u32 {
        let kind = item.kind();
        let place = self.places.last().copied().unwrap_or(Place::Module);
        match kind {
            Kind::Comment => return item.index,
            Kind::LineMarker | Kind::EscapeSequence => {
                spelling::check(item.node(), context);
                return item.index;
            }
            _ if place == Place::Module => self.header.visit(item, context),
            _ => {}
        }
        if let Some(home) = home_unless(place, item) {
            if !std::mem::replace(&mut self.follows_misplaced, true)
                && spelling::check(item.node(), context)
            {
                misplaced(item, place, home, context);
            }
            context.doubts.add_names_in(item);
            return item.extent().end - 1;
        }
        self.follows_misplaced = false;
        let is_well_spelled = self.is_well_spelled.get(item, || false);
        *is_well_spelled = *is_well_spelled || spelling::check(item.node(), context);
        let is_well_spelled = *is_well_spelled;
        match kind {
            Kind::Instruction if is_well_spelled => {
                if let Some(instruction) = Instruction::of(item) {
                    self.instructions.check(instruction, context);
                }
            }
            Kind::OpenBrace => self.places.push(place),
            Kind::CloseBrace => drop(self.places.pop()),
            Kind::DataDirective if is_well_spelled && debug::plain_data(item.node(), |_| {}) => {}
            _ if is_well_spelled && literal::check_all(item.node(), context) => {
                self.directive(item, place, context);
            }
            _ => context.doubts.add_names_in(item),
        }
        if !matches!(kind, Kind::Function | Kind::Section) || !item.has_body() {
            return item.index;
        }
        self.places.push(match kind {
            Kind::Function => Place::Body(Function::from_item(item).kind()),
            _ => Place::Section,
        });
        context.undeclared.reported = Default::default();
        self.instructions.enter_function();
        item.index + 1
    }

    fn directive(&mut self, item: Item<'m>, place: Place, context: &mut Context<'m>) {
        match item.kind() {
            Kind::VariableDeclaration => {
                self.variables
                    .check(ptx_tree_records::Variables::from_item(item), place, context);
            }
            Kind::Function => {
                // Only at module scope may a prototype do without its `;`.
                if place != Place::Module && !item.node().text().ends_with(';') {
                    let end = Span::at(item.node().span().end);
                    context
                        .report(Code::Syntax, end, "missing `;` after this header")
                        .fix(end, ";");
                }
                self.functions.check(Function::from_item(item), context);
            }
            Kind::AliasDirective => self.functions.alias(Directive::from_item(item), context),
            Kind::TargetDirective if place != Place::Module => {
                self.header.later_target(item.node(), context)
            }
            Kind::Label if place == Place::Section => {
                let subject = "a label in a section";
                context.require_for(subject, keyword(item.node()), Feature::SectionLabel);
                self.debug.label(item);
            }
            Kind::PragmaDirective => directive::pragma(item.node(), place, context),
            Kind::BranchTargets | Kind::CallTargets | Kind::CallPrototype => {
                directive::list(Directive::from_item(item), context);
            }
            _ => self.debug.check(item, context),
        }
    }
}

/// Where the statement belongs, unless it may stand at `place`.
#[inline]
fn home_unless(place: Place, item: Item<'_>) -> Option<&'static str> {
    use Kind::*;
    let in_body = matches!(place, Place::Body(_));
    let (fits, home) = match item.kind() {
        Instruction | OpenBrace | LocDirective | BranchTargets | CallTargets | CallPrototype => {
            (in_body, "in the body of a function")
        }
        Label => (place != Place::Module, "in the body of a function"),
        CloseBrace => return None,
        DataDirective => (place == Place::Section, "in a `.section`"),
        VariableDeclaration | PragmaDirective | AliasDirective | TargetDirective => {
            (place != Place::Section, "at module scope or in a function")
        }
        Function if in_body => {
            let function = ptx_tree_records::Function::from_item(item);
            (
                function.kind() == FunctionKind::Func && function.body().is_none(),
                "at module scope",
            )
        }
        _ => (place == Place::Module, "at module scope"),
    };
    (!fits).then_some(home)
}

#[cold]
fn misplaced(item: Item<'_>, place: Place, home: &str, context: &mut Context<'_>) {
    let node = item.node();
    if let Some(semicolon) = semicolon_before_body(item) {
        context
            .report(
                Code::Syntax,
                semicolon,
                "this `;` parts the function from its body",
            )
            .help("remove it")
            .fix(semicolon, "");
        return;
    }
    let subject = match item.kind() {
        Kind::Instruction => "an instruction".to_owned(),
        Kind::Label | Kind::BranchTargets | Kind::CallTargets | Kind::CallPrototype => {
            "a label".to_owned()
        }
        Kind::OpenBrace => "a block".to_owned(),
        Kind::Function => "a function's definition".to_owned(),
        Kind::DataDirective => "data".to_owned(),
        _ => quoted(context.text(keyword(node))),
    };
    let here = match place {
        Place::Module => "outside a function",
        Place::Body(_) => "inside a function",
        Place::Section => "inside a section",
    };
    let span = node
        .child(Field::Kind)
        .map_or(keyword(node), |kind| kind.span());
    let finding = context.report(
        Code::MisplacedStatement,
        span,
        format!("{subject} cannot stand {here}"),
    );
    match item.kind() {
        Kind::DataDirective => {
            finding.help(format!("it belongs {home}; a variable needs a state space"))
        }
        _ => finding.help(format!("it belongs {home}")),
    };
}

/// The `;` of `.entry k(); { … }`.
fn semicolon_before_body(item: Item<'_>) -> Option<Span> {
    let mut earlier = (0..item.index).rev().map(|index| item.module.item(index));
    let previous = earlier.find(|it| !it.kind().is_trivia())?;
    let is_pair = (previous.kind(), item.kind()) == (Kind::Function, Kind::OpenBrace);
    let last = previous.node().tokens().next_back()?;
    (is_pair && last.text() == ";").then(|| last.span())
}
