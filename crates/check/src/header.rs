//! `.version`, `.target` and `.address_size`: their order and their values.

use super::context::keyword;
use super::finding::{one_of, quoted};
use super::{Code, Context, Severity};
use ptx_isa_table::check::Code as IsaCode;
use ptx_isa_table::directive::{Keyword, Place};
use ptx_isa_table::{Target, Version, nearest_spelling};
use ptx_tree_records::{Constant, Item, Span};
use ptx_tree_syntax::{Field, Kind, Node};

/// Targets from here on are served only by a ptxas that has dropped 32-bit addresses.
const FIRST_64_BIT_TARGET: u16 = 75;

/// The parts of a module, in their order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    #[default]
    Start,
    Version,
    Target,
    AddressSize,
    Rest,
}

#[derive(Default)]
pub(super) struct Header {
    reached: Part,
    /// The first statement, and the first that is not `.version`.
    first: [Option<Span>; 2],
    version: Option<Span>,
    target: Option<Span>,
    address_size: Option<Span>,
    texture_mode: Option<Span>,
    debug: Option<Span>,
    has_sections: bool,
}

impl Header {
    /// Takes each statement at module scope.
    pub fn visit(&mut self, item: Item<'_>, context: &mut Context<'_>) {
        let node = item.node();
        let word = keyword(node);
        self.has_sections |= item.kind() == Kind::Section;
        let (part, earlier, rule) = match item.kind() {
            Kind::VersionDirective => (Part::Version, self.version.replace(word), "come first"),
            Kind::TargetDirective => (Part::Target, None, "follow `.version` directly"),
            Kind::AddressSizeDirective => (
                Part::AddressSize,
                self.address_size.replace(word),
                "follow `.target` directly",
            ),
            _ => (Part::Rest, None, ""),
        };
        self.first[0].get_or_insert(word);
        if part != Part::Version {
            self.first[1].get_or_insert(word);
        }
        let name = || quoted(context.text(word));
        if let Some(earlier) = earlier {
            context
                .report(
                    Code::Header,
                    word,
                    format!("a module has only one {}", name()),
                )
                .related(earlier, "the first is here");
            // What follows is a second module's header, and no further mistake.
            self.reached = part;
            (self.address_size, self.texture_mode) = (None, None);
            return;
        }
        if part < self.reached {
            context.report(Code::Header, word, format!("{} must {rule}", name()));
        }
        self.reached = if part == Part::Version {
            part
        } else {
            self.reached.max(part)
        };
        match part {
            Part::Version => version(node, context),
            Part::Target => self.target(node, context),
            Part::AddressSize => address_size(node, context),
            _ => {}
        }
    }

    pub fn target(&mut self, node: Node<'_>, context: &mut Context<'_>) {
        for word in node.children_in(Field::Target) {
            let (text, span) = (word.text(), word.span());
            let is_first = self.target.replace(node.span()).is_none();
            match (
                text.parse::<Target>(),
                Keyword::all_in(Place::Target).find(|option| option.name() == text),
            ) {
                (Ok(target), _) => architecture(target, span, context),
                (_, Some(_)) if is_first => {
                    let message = "`.target` must start with an architecture, such as `sm_80`";
                    context.report(Code::Header, span, message);
                }
                (_, Some(option)) => {
                    context.require(span, option);
                    self.option(option, span, context);
                }
                _ => unknown_target(span, context),
            }
        }
    }

    fn option(&mut self, option: Keyword, span: Span, context: &mut Context<'_>) {
        match option {
            Keyword::Debug => self.debug = Some(span),
            Keyword::MapF64ToF32 => {
                if let Some(target) = context.environment.target.filter(|it| it.number() >= 13) {
                    let message = format!("`map_f64_to_f32` is not available on {target}");
                    context
                        .report(IsaCode::NeedsTarget, span, message)
                        .help("it needs sm_10 to sm_12");
                }
            }
            mode => {
                context.has_samplers = mode == Keyword::TexmodeIndependent;
                let other = self.texture_mode.replace(span);
                if let Some(other) = other.filter(|other| context.text(*other) != mode.name()) {
                    context
                        .report(Code::Header, span, "a module has only one texture mode")
                        .related(other, "the other is here");
                }
            }
        }
    }

    pub fn finish(self, context: &mut Context<'_>) {
        let start = self.first[0].unwrap_or_default();
        let (span, missing) = match (self.version, self.target) {
            (None, None) => (start, "`.version` and `.target`"),
            (None, _) => (start, "`.version`"),
            (Some(version), None) => (self.first[1].unwrap_or(version), "`.target`"),
            _ => {
                if let Some(debug) = self.debug.filter(|_| !self.has_sections) {
                    context
                        .report(
                            Code::Header,
                            debug,
                            "the target is `debug`, but there is no `.section`",
                        )
                        .help("add the debug sections, or remove `debug`");
                }
                return;
            }
        };
        context
            .report(Code::Header, span, format!("missing {missing}"))
            .help("a module starts like `.version 8.0`, `.target sm_80`, `.address_size 64`");
    }
}

fn version(node: Node<'_>, context: &mut Context<'_>) {
    let Some(number) = node.child(Field::Version) else {
        return;
    };
    let (word, span) = (keyword(node), number.span());
    let gap = Span {
        start: word.end,
        end: span.start,
    };
    if !context
        .text(gap)
        .bytes()
        .all(|byte| matches!(byte, b' ' | b'\t'))
    {
        context
            .report(
                Code::Syntax,
                word,
                "only blanks may part `.version` from its number",
            )
            .fix(gap, " ");
    }
    if context.options.version.is_some() {
        return;
    }
    let latest = Version::LATEST;
    let version = number.text().parse::<Version>().ok();
    let version = version.filter(|version| version.exists() || *version > latest);
    if context.needs.is_none() {
        context.environment.version = version;
    }
    match version {
        Some(version) if version > latest => {
            let message =
                format!("PTX {version} is newer than {latest}, the latest that is known here");
            context
                .report(Code::NewerThanTable, span, message)
                .help("what is unknown is reported as a warning")
                .severity = Severity::Warning;
        }
        Some(_) => {}
        None => {
            let message = format!("there is no PTX version {}", quoted(number.text()));
            context
                .report(Code::Header, span, message)
                .help(format!("the latest is {latest}"));
        }
    }
}

fn architecture(written: Target, span: Span, context: &mut Context<'_>) {
    if context.needs.is_some() {
        return;
    }
    let target = context.options.target.unwrap_or(written);
    context.environment.target = Some(target);
    // Old PTX runs on a newer architecture, so asking about one does not fault the version.
    let named = if context.options.version.is_some() {
        target
    } else {
        written
    };
    context.require_for(&format!("`{named}`"), span, named);
}

fn unknown_target(span: Span, context: &mut Context<'_>) {
    let text = context.text(span);
    let targets: Vec<_> = Target::all().map(|target| target.to_string()).collect();
    let options = Vec::from_iter(Keyword::all_in(Place::Target).map(Keyword::name));
    let nearest = nearest_spelling(
        text,
        targets
            .iter()
            .map(String::as_str)
            .chain(options.iter().copied()),
    );
    let finding = context.report_unknown(
        Code::Header,
        span,
        format!("unknown target {}", quoted(text)),
    );
    let is_numbered = text
        .strip_prefix("sm_")
        .is_some_and(|it| it.parse::<u16>().is_ok());
    if !is_numbered {
        finding.help(format!(
            "write an architecture such as `sm_80`, then any of {}",
            one_of(options)
        ));
        finding.suggest(nearest);
    }
}

fn address_size(node: Node<'_>, context: &mut Context<'_>) {
    context.require(keyword(node), Keyword::AddressSize);
    let Some(size) = node.child(Field::Size) else {
        return;
    };
    let bits = Constant::evaluate(size).ok().and_then(Constant::as_u64);
    context.environment.address_size = bits;
    let message = match (bits, context.environment.target) {
        (Some(32), Some(target)) if target.number() >= FIRST_64_BIT_TARGET => {
            format!("32-bit addresses are no longer supported for {target}")
        }
        (Some(32 | 64) | None, _) => return,
        _ => "the address size must be 32 or 64".to_owned(),
    };
    context
        .report(Code::Header, size.span(), message)
        .fix(size.span(), "64");
}
