//! Finds what ptxas would refuse, and says where and why.
//!
//! ```
//! use ptx_tree::{Module, check};
//!
//! let text = ".version 8.0\n.target sm_80\n.entry k() { .reg .b32 %r<2>; mov.b32 %r2, 0; }";
//! let findings = check::check(&Module::parse(text), &check::Options::default());
//! assert_eq!(findings[0].code.name(), "undeclared-name");
//! assert_eq!(&text[findings[0].span.range()], "%r2");
//! ```

mod finding;
mod instruction;
mod operands;

pub use finding::{Code, Finding, Fix, Related, Severity};

use crate::isa::check::Environment;
use crate::isa::{Target, Version};
use crate::{Module, Span};

/// What to judge a module by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// A target to assume in place of the module's `.target`.
    pub target: Option<Target>,
    /// A version to assume in place of the module's `.version`.
    pub version: Option<Version>,
    /// [`Source::byte_order_mark`](crate::Source::byte_order_mark), which the text no longer has.
    pub byte_order_mark: Option<&'static str>,
}

/// Every mistake in `module`, in source order.
pub fn check(module: &Module<'_>, options: &Options) -> Vec<Finding> {
    let header = module.header();
    let mut context = Context {
        module,
        environment: Environment {
            version: options.version.or(header.version),
            target: options.target.or(header.target()),
            address_size: header.address_size,
        },
        findings: Vec::new(),
    };
    for error in module.errors() {
        context.report(Code::Syntax, error.span, error.to_string());
    }
    let mut instructions = instruction::Instructions::new(module);
    for instruction in module.instructions() {
        instructions.check(instruction, &mut context);
    }
    context.findings.sort_by_key(|finding| finding.span.start);
    context.findings
}

/// What every part of the checker reads, and where it reports.
struct Context<'m> {
    module: &'m Module<'m>,
    environment: Environment,
    findings: Vec<Finding>,
}

impl Context<'_> {
    #[cold]
    fn report(
        &mut self,
        code: impl Into<Code>,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.findings.push(Finding::new(code, span, message));
        self.findings.last_mut().expect("one was just added")
    }
}
