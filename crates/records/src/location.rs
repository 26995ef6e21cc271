//! Source positions of instructions, with their inlining chains.

use super::{Data, Datum, Declaration, Item, Loc, Module, SourceFile, SourcePosition};
use foldhash::HashMap;
use ptx_tree_syntax::Kind;

/// Where in the compiled program an instruction comes from.
#[derive(Clone, Copy, Debug)]
pub struct Location<'m> {
    /// The file index, line and column.
    pub position: SourcePosition,
    /// The `.loc` that states it; none for a call site that no `.loc` describes.
    loc: Option<u32>,
    item: Item<'m>,
}

/// Equal when one `.loc` gives both, so that their chains are the same too.
impl PartialEq for Location<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.position, self.loc) == (other.position, other.loc)
    }
}

pub(super) struct Locations {
    /// Each `.loc`, and each end of a function, since a position does not outlive its function.
    marks: Vec<Mark>,
    has_positions: bool,
    /// By index: the `.file` item, and its whole path.
    files: HashMap<u64, (u32, String)>,
}

struct Mark {
    item: u32,
    position: Option<SourcePosition>,
    /// The call site, and the mark that describes it.
    caller: Option<(SourcePosition, Option<u32>)>,
}

impl Locations {
    fn of(module: &Module<'_>) -> Self {
        let (mut marks, mut files, mut latest) =
            (Vec::new(), HashMap::default(), HashMap::default());
        let mut body_end = None;
        for item in module.items(0..module.tree.len()) {
            match item.kind() {
                Kind::Function if !module.tree.has_body(item.index) => {}
                kind if kind == Kind::Function || body_end == Some(item.index) => {
                    body_end = module.tree.block_of(item.index).map(|body| body.close);
                    marks.push(Mark {
                        item: item.index,
                        position: None,
                        caller: None,
                    });
                }
                Kind::LocDirective => {
                    let Some(loc) = Loc::of(item).filter(|loc| !loc.intermediate) else {
                        continue;
                    };
                    let caller = loc
                        .inlined_at
                        .map(|site| (site, latest.get(&site).copied()));
                    latest.insert(loc.position, marks.len() as u32);
                    marks.push(Mark {
                        item: item.index,
                        position: Some(loc.position),
                        caller,
                    });
                }
                Kind::FileDirective => {
                    if let Some(file) = SourceFile::of(item.node()) {
                        files
                            .entry(file.index)
                            .or_insert_with(|| (item.index, file.full_path()));
                    }
                }
                _ => {}
            }
        }
        let has_positions = marks.iter().any(|mark| mark.position.is_some());
        Self {
            marks,
            has_positions,
            files,
        }
    }
}

impl Module<'_> {
    /// The `.file` entry with that index.
    pub fn file(&self, index: u64) -> Option<SourceFile<'_>> {
        SourceFile::of(self.item(self.locations().files.get(&index)?.0).node())
    }

    /// Whether any `.loc` gives a source position.
    pub fn has_locations(&self) -> bool {
        self.locations().has_positions
    }

    fn locations(&self) -> &Locations {
        self.locations.get_or_init(|| Locations::of(self))
    }
}

impl<'m> Item<'m> {
    /// The source position that the latest `.loc` gives it.
    pub fn location(self) -> Option<Location<'m>> {
        Location::of(self)
    }
}

impl<'m> Location<'m> {
    /// How much of a [`Location::chain`] is worth following for every instruction.
    pub const LONGEST_CHAIN: usize = 256;

    pub(super) fn of(item: Item<'m>) -> Option<Self> {
        let marks = &item.module.locations().marks;
        let index = marks
            .partition_point(|mark| mark.item < item.index)
            .checked_sub(1)?;
        Some(Self {
            position: marks[index].position?,
            loc: Some(index as u32),
            item,
        })
    }

    /// The source file.
    pub fn file(self) -> Option<SourceFile<'m>> {
        self.item.module.file(self.position.file)
    }

    /// Its [`SourceFile::full_path`].
    pub fn path(self) -> Option<&'m str> {
        Some(
            &self
                .item
                .module
                .locations()
                .files
                .get(&self.position.file)?
                .1,
        )
    }

    /// The `.loc` that states it; none for a call site that no `.loc` describes.
    pub fn directive(self) -> Option<Item<'m>> {
        Some(self.item.module.item(self.mark()?.item))
    }

    /// The call that this code was inlined at.
    pub fn inlined_at(self) -> Option<Self> {
        let (position, loc) = self.mark()?.caller?;
        Some(Self {
            position,
            loc,
            ..self
        })
    }

    /// This place, then each call that it was inlined at, outward.
    pub fn chain(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(self), |location| location.inlined_at())
    }

    /// The name of the inlined function that this place is in, from `.debug_str`.
    pub fn function_name(self) -> Option<String> {
        let module = self.item.module;
        let symbol = Loc::of(module.item(self.mark()?.item))?.function_name?;
        let start = match symbol.name.resolve() {
            Some(Declaration::Label(label)) => label.0.index,
            _ => {
                module
                    .sections()
                    .find(|section| section.name() == symbol.name.as_str())?
                    .0
                    .index
            }
        };
        let bytes = (module.items(start..module.tree.len()))
            .take_while(|item| item.kind() != Kind::CloseBrace)
            .filter(|item| item.kind() == Kind::DataDirective)
            .flat_map(|item| Data(item).values())
            .skip(symbol.offset.try_into().ok()?)
            .map_while(|datum| match datum {
                Datum::Constant(byte) => byte
                    .as_u64()
                    .map(|byte| byte as u8)
                    .filter(|&byte| byte != 0),
                _ => None,
            });
        Some(String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned())
    }

    fn mark(self) -> Option<&'m Mark> {
        Some(&self.item.module.locations().marks[self.loc? as usize])
    }
}
