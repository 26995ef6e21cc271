//! `.version`, `.target` and `.address_size`: their order and their values.

use crate::context::{Context, keyword};
use crate::finding::{Code, Finding};
use crate::literal;
use crate::release::Release;
use crate::wording::{one_of, quoted};
use ptx_isa_table::check::Code as IsaCode;
use ptx_isa_table::directive::{Keyword, Place};
use ptx_isa_table::{Target, Version, nearest_spelling};
use ptx_tree_records::{Item, Span};
use ptx_tree_syntax::{Field, Kind, Node};

/// Before this target, ptxas computes doubles as floats.
pub(super) const FIRST_WITH_DOUBLES: u16 = 13;

/// The first target whose addresses cannot have 32 bits. CUDA 12 dropped them, but older releases
/// also serve the targets below `sm_75`.
fn first_64_bit_target(release: Option<Release>) -> u16 {
    if release.is_some_and(|it| it.major() < 12) {
        90
    } else {
        75
    }
}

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
    first: Option<Span>,
    /// The first statement that is not `.version`.
    first_other: Option<Span>,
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
        self.first.get_or_insert(word);
        if part != Part::Version {
            self.first_other.get_or_insert(word);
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

    /// A `.target` in a body, which cannot stand in for the module's own.
    pub fn later_target(&mut self, node: Node<'_>, context: &mut Context<'_>) {
        let own = self.target;
        self.target(node, context);
        self.target = own;
    }

    fn target(&mut self, node: Node<'_>, context: &mut Context<'_>) {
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
            Keyword::Debug => (self.debug, context.is_for_debugging) = (Some(span), true),
            Keyword::MapF64ToF32 => {
                if let Some(target) = context
                    .environment
                    .target
                    .filter(|it| it.number() >= FIRST_WITH_DOUBLES)
                {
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
        let start = self.first.unwrap_or_default();
        let (span, missing) = match (self.version, self.target) {
            (None, None) => (start, "`.version` and `.target`"),
            (None, _) => (start, "`.version`"),
            (Some(version), None) => (self.first_other.unwrap_or(version), "`.target`"),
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
    let written = number.text().parse::<Version>().ok();
    if let Some((version, release)) = context
        .options
        .version
        .or(written)
        .zip(context.options.release)
        && version > release.newest_ptx()
    {
        context.environment.version = Some(version.min(Version::LATEST));
        let is_written = context.options.version.is_none();
        let finding = newer_than_release(format!("PTX {version}"), version, release, span, context);
        if is_written {
            finding.fix(span, release.newest_ptx().to_string());
        }
        return;
    }
    if context.options.version.is_some() {
        return;
    }
    let latest = Version::LATEST;
    let version = written.filter(|version| version.exists() || *version > latest);
    if context.needs.is_none() {
        context.environment.version = version;
    }
    match version {
        Some(version) if version > latest => {
            let message =
                format!("PTX {version} is newer than {latest}, the latest that is known here");
            context
                .warn(Code::NewerThanTable, span, message)
                .help("what is unknown is reported as a warning");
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

/// Reports `subject`, which takes the version `needed`.
fn newer_than_release<'c>(
    subject: String,
    needed: Version,
    release: Release,
    span: Span,
    context: &'c mut Context<'_>,
) -> &'c mut Finding {
    let message = format!(
        "{subject} is too new for CUDA {release}, which reads PTX up to {}",
        release.newest_ptx()
    );
    let finding = context.report(Code::Header, span, message);
    finding.help =
        Release::oldest_for(needed).map(|oldest| format!("it needs CUDA {oldest} or later"));
    finding
}

fn architecture(written: Target, span: Span, context: &mut Context<'_>) {
    if context.needs.is_some() {
        return;
    }
    let target = context.options.target.unwrap_or(written);
    context.environment.target = Some(target);
    if let Some(release) = context
        .options
        .release
        .filter(|it| target != written && it.newest_ptx() < target.lowest_version())
    {
        newer_than_release(
            format!("`{target}`"),
            target.lowest_version(),
            release,
            span,
            context,
        );
    }
    // Old PTX runs on a newer architecture, so asking about one does not fault the version.
    let named = if context.options.version.is_some() {
        target
    } else {
        written
    };
    // ptxas compares the two at the first statement after the header.
    let is_header = |kind| {
        matches!(
            kind,
            Kind::VersionDirective | Kind::TargetDirective | Kind::AddressSizeDirective
        )
    };
    if context
        .module
        .all_items()
        .any(|it| !it.kind().is_trivia() && !is_header(it.kind()))
    {
        context.require_for(&format!("`{named}`"), span, named);
    }
}

fn unknown_target(span: Span, context: &mut Context<'_>) {
    let text = context.text(span);
    // Another number is another architecture, however near its spelling.
    let number = String::from_iter(text.matches(char::is_numeric))
        .parse()
        .ok();
    let same_number = Target::all().filter(|target| Some(target.number()) == number);
    let targets = Vec::from_iter(same_number.map(|target| target.to_string()));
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
    let bits = literal::unsigned(size);
    context.environment.address_size = bits;
    let message = match (bits, context.environment.target) {
        (Some(32), Some(target))
            if target.number() >= first_64_bit_target(context.options.release) =>
        {
            format!("32-bit addresses are no longer supported for {target}")
        }
        (Some(32 | 64) | None, _) => return,
        _ => "the address size must be 32 or 64".to_owned(),
    };
    context
        .report(Code::Header, size.span(), message)
        .fix(size.span(), "64");
}
