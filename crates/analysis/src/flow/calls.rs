//! Which functions call which, and which module-scope names each one needs.

use foldhash::{HashMap, HashSet};
use ptx_isa_table::StateSpace;
use ptx_isa_table::effect::{Access, Control};
use ptx_tree_records::{
    ByShape, Declaration, DirectiveKind, Function, FunctionKind, Instruction, Module, Name,
    Signature, Statement, Variable, Variables,
};
use ptx_tree_syntax::{Field, Kind};

/// One use of a function or module-scope variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference<'m> {
    /// The function or variable: its definition, if the module has one.
    pub target: Declaration<'m>,
    /// How it is used.
    pub kind: ReferenceKind,
}

/// How a function or variable is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    /// A `call` names it.
    Call,
    /// An indirect `call` has it in its target list or table.
    Listed,
    /// An operand or an initial value names it.
    Address,
    /// The user is an `.alias` of it.
    Alias,
}

/// The sizes of the results and of the parameters.
type Layout = [Vec<Option<u64>>; 2];

fn layout(signature: Signature<'_>) -> Layout {
    [
        signature.results().map(|result| result.size()).collect(),
        signature
            .parameters()
            .map(|parameter| parameter.size())
            .collect(),
    ]
}

/// The calls and other references among a module's functions and variables.
pub struct CallGraph<'m> {
    references: HashMap<Declaration<'m>, Vec<Reference<'m>>>,
    /// For each function, the prototypes that it calls through.
    prototypes: HashMap<Function<'m>, Vec<Layout>>,
    address_taken: HashMap<Layout, Vec<Function<'m>>>,
}

impl<'m> CallGraph<'m> {
    /// Reads every function, initial value and alias.
    pub fn of(module: &'m Module<'m>) -> Self {
        let mut builder = Builder {
            graph: Self {
                references: HashMap::default(),
                prototypes: HashMap::default(),
                address_taken: HashMap::default(),
            },
            module,
            symbol_nodes: ByShape::new(module),
            seen: HashSet::default(),
            taken: HashSet::default(),
            lists_read: HashSet::default(),
        };
        module
            .functions()
            .for_each(|function| builder.add_function(function));
        for statement in module.statements() {
            match statement {
                Statement::Variables(variables) => variables.iter().for_each(|variable| {
                    builder.add_initializer(Declaration::Variable(variable), variable)
                }),
                Statement::Directive(directive) => {
                    if let DirectiveKind::Alias(alias, target) = directive.kind()
                        && let Some(alias) = module.scope().resolve(alias.as_str())
                    {
                        builder.add(alias, target, ReferenceKind::Alias);
                    }
                }
                _ => {}
            }
        }
        builder.graph
    }

    /// What a function's body, a variable's initial value or an alias names, each use once.
    pub fn references(&self, user: Declaration<'m>) -> &[Reference<'m>] {
        self.references.get(&user).map_or(&[], Vec::as_slice)
    }

    /// The functions that `function` may call. A call through a prototype may reach any `.func`
    /// whose address is taken and whose results and parameters have the same sizes.
    pub fn callees(&self, function: Function<'m>) -> Vec<Function<'m>> {
        let mut seen = HashSet::default();
        let prototypes = self.prototypes(function).iter();
        (self.named_callees(function))
            .chain(prototypes.flat_map(|layout| self.candidates(layout)))
            .filter(|&callee| seen.insert(callee))
            .collect()
    }

    /// Whether it calls through a prototype, and so may call what other modules define.
    pub fn calls_unknown(&self, function: Function<'m>) -> bool {
        !self.prototypes(function).is_empty()
    }

    /// The functions that may run when `roots` do, `roots` included, in source order.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Function<'m>>) -> Vec<Function<'m>> {
        let mut pending: Vec<_> = roots.into_iter().collect();
        let (mut seen, mut layouts) = (HashSet::default(), HashSet::default());
        while let Some(function) = pending.pop() {
            if seen.insert(function) {
                let new = self
                    .prototypes(function)
                    .iter()
                    .filter(|&layout| layouts.insert(layout));
                pending.extend(new.flat_map(|layout| self.candidates(layout)));
                pending.extend(self.named_callees(function));
            }
        }
        let mut functions: Vec<_> = seen.into_iter().collect();
        functions.sort_unstable_by_key(|function| function.item().index);
        functions
    }

    /// Who may call whom, as pairs of indices into `functions`. Each prototype has an index past
    /// their end, between its callers and its candidates, so that the pairs stay few.
    pub fn edges(&self, functions: &[Function<'m>]) -> Vec<(usize, usize)> {
        let indices = HashMap::from_iter(functions.iter().copied().zip(0..));
        let index = |function| indices.get(&function).copied();
        let (mut edges, mut layouts) = (Vec::new(), HashMap::default());
        for (from, &function) in functions.iter().enumerate() {
            let callees = self.named_callees(function).filter_map(index);
            edges.extend(callees.map(|to| (from, to)));
            for layout in self.prototypes(function) {
                let unused = functions.len() + layouts.len();
                let through = *layouts.entry(layout).or_insert_with(|| {
                    let candidates = self.candidates(layout).filter_map(index);
                    edges.extend(candidates.map(|to| (unused, to)));
                    unused
                });
                edges.push((from, through));
            }
        }
        edges
    }

    /// `roots`, and every function and variable that they name, directly or not, in source order.
    pub fn needed(&self, roots: impl IntoIterator<Item = Function<'m>>) -> Vec<Declaration<'m>> {
        let mut pending: Vec<_> = roots.into_iter().map(Declaration::Function).collect();
        let mut seen = HashSet::default();
        while let Some(user) = pending.pop() {
            if seen.insert(user) {
                pending.extend(self.references(user).iter().map(|used| used.target));
            }
        }
        let mut needed: Vec<_> = seen.into_iter().collect();
        needed.sort_by_cached_key(|declaration| declaration.name().span());
        needed
    }

    fn named_callees(&self, function: Function<'m>) -> impl Iterator<Item = Function<'m>> {
        let references = self.references(Declaration::Function(function)).iter();
        references.filter_map(|used| match used.target {
            Declaration::Function(callee) if used.kind != ReferenceKind::Address => Some(callee),
            _ => None,
        })
    }

    fn prototypes(&self, function: Function<'m>) -> &[Layout] {
        self.prototypes.get(&function).map_or(&[], Vec::as_slice)
    }

    fn candidates(&self, layout: &Layout) -> impl Iterator<Item = Function<'m>> {
        self.address_taken
            .get(layout)
            .into_iter()
            .flatten()
            .copied()
    }
}

struct Builder<'m> {
    graph: CallGraph<'m>,
    module: &'m Module<'m>,
    /// For each shape, the nodes that may name a function or variable.
    symbol_nodes: ByShape<Box<[u32]>>,
    seen: HashSet<(Declaration<'m>, Reference<'m>)>,
    taken: HashSet<Function<'m>>,
    lists_read: HashSet<(Function<'m>, Declaration<'m>)>,
}

impl<'m> Builder<'m> {
    fn add_function(&mut self, function: Function<'m>) {
        let user = Declaration::Function(function);
        let Some(body) = function.body() else { return };
        for item in body.items() {
            if matches!(self.symbol_nodes.slot(item), Some(nodes) if nodes.is_empty()) {
                continue;
            }
            if let Some(instruction) = Instruction::of(item) {
                self.add_instruction(function, instruction);
            } else if item.kind() == Kind::VariableDeclaration && item.node().text().contains('=') {
                let variables = Variables::from_item(item).iter();
                variables.for_each(|variable| self.add_initializer(user, variable));
            }
        }
    }

    fn add_instruction(&mut self, function: Function<'m>, instruction: Instruction<'m>) {
        let nodes = match self.symbol_nodes.slot(instruction).take() {
            Some(nodes) => nodes,
            None => self.symbol_nodes_of(instruction),
        };
        for &index in &nodes {
            let node = instruction.syntax().at(index);
            let name = Name::new(instruction.item(), node);
            let kind = match node.field() {
                Field::Callee => ReferenceKind::Call,
                _ => ReferenceKind::Address,
            };
            self.add(Declaration::Function(function), name, kind);
            if node.field() == Field::Targets {
                self.add_targets(function, name);
            }
        }
        *self.symbol_nodes.slot(instruction) = Some(nodes);
    }

    fn symbol_nodes_of(&self, instruction: Instruction<'m>) -> Box<[u32]> {
        let names_only_locals = instruction.control().is_some_and(Control::is_branch)
            || (instruction.access() == Some(Access::Load)
                && instruction.space() == Some(StateSpace::Param));
        let nodes = instruction
            .syntax()
            .descendants()
            .filter(|node| match node.kind() {
                _ if names_only_locals => false,
                Kind::Identifier => true,
                Kind::Register => self.module.has_percent_symbols(),
                _ => false,
            });
        nodes.map(|node| node.index()).collect()
    }

    fn add_targets(&mut self, function: Function<'m>, targets: Name<'m>) {
        let Some(list) = targets
            .resolve()
            .filter(|&list| self.lists_read.insert((function, list)))
        else {
            return;
        };
        let names = match list {
            Declaration::Variable(table) => initial_names(table).collect(),
            Declaration::Directive(directive) => match directive.kind() {
                DirectiveKind::CallTargets(_, names) => names,
                DirectiveKind::CallPrototype(_, signature) => {
                    let prototypes = self.graph.prototypes.entry(function).or_default();
                    return prototypes.push(layout(signature));
                }
                _ => return,
            },
            _ => return,
        };
        for name in names {
            self.add(Declaration::Function(function), name, ReferenceKind::Listed);
        }
    }

    fn add_initializer(&mut self, user: Declaration<'m>, variable: Variable<'m>) {
        initial_names(variable).for_each(|name| self.add(user, name, ReferenceKind::Address));
    }

    fn add(&mut self, user: Declaration<'m>, name: Name<'m>, kind: ReferenceKind) {
        // Compilers have emitted uses before declarations, which ptxas refuses.
        let later = || self.module.scope().resolve(name.as_str());
        let target = match name.resolve().or_else(later) {
            Some(target @ Declaration::Function(_)) => target,
            Some(target @ Declaration::Variable(variable)) if is_at_module_scope(variable) => {
                target
            }
            _ => return,
        };
        let reference = Reference { target, kind };
        if !self.seen.insert((user, reference)) {
            return;
        }
        self.graph
            .references
            .entry(user)
            .or_default()
            .push(reference);
        if let (Declaration::Function(function), ReferenceKind::Address) = (target, kind)
            && function.kind() == FunctionKind::Func
            && self.taken.insert(function)
        {
            let alike = self.graph.address_taken.entry(layout(function.signature()));
            alike.or_default().push(function);
        }
    }
}

fn is_at_module_scope(variable: Variable<'_>) -> bool {
    let item = variable.item();
    !variable.is_parameter() && item.is_top_level()
}

/// Reads nodes rather than values, so that a table of numbers costs nothing.
fn initial_names(variable: Variable<'_>) -> impl Iterator<Item = Name<'_>> {
    let nodes = variable
        .syntax()
        .child(Field::Value)
        .into_iter()
        .flat_map(|node| node.descendants());
    nodes
        .filter(|node| node.kind().is_name())
        .map(move |node| Name::new(variable.item(), node))
}
