//! What a module that is the whole program may not declare `.extern`.

use crate::context::Context;
use crate::declaration::{is_unsized, name_of};
use crate::finding::Code;
use crate::function::is_system_call;
use crate::wording::quoted;
use foldhash::HashSet;
use ptx_isa_table::StateSpace;
use ptx_tree_records::{Declaration, Linkage, Names};
use ptx_tree_syntax::Kind;

pub(crate) fn check(context: &mut Context<'_>) {
    let module = context.module;
    let names = Names::of_items(module, 0..module.item_count());
    let mut reported = HashSet::default();
    for item in module
        .all_items()
        .filter(|item| item.kind() != Kind::Function)
    {
        for (mention, &id) in item.mentions().iter().zip(names.ids(item)) {
            if let Some(declared @ Declaration::Function(function)) =
                names.referent(id).declaration()
                && function.linkage() == Some(Linkage::Extern)
                && !is_system_call(function.name())
                && reported.insert(function.name())
            {
                let message = format!(
                    "{} is `.extern`, and no other module can define it",
                    quoted(function.name())
                );
                context
                    .report(
                        Code::UnresolvedExtern,
                        item.node().at(mention.node).span(),
                        message,
                    )
                    .help("define it here, or assemble with `-c` and link")
                    .related(declared.name().span(), "declared here");
            }
        }
    }
    for variable in module.variables().filter(|it| it.is_extern()) {
        let name = quoted(variable.name());
        let message = format!("{name} is `.extern`, and no other module can define it");
        if !is_unsized(variable) {
            context
                .warn(Code::UnresolvedExtern, name_of(variable), message)
                .help("ptxas makes it a variable of this module");
        } else if variable.space() != Some(StateSpace::Shared) {
            context
                .report(Code::UnresolvedExtern, name_of(variable), message)
                .help("define it here, or assemble with `-c` and link");
        }
    }
}
