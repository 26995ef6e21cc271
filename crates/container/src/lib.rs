//! PTX modules inside other files: programs, libraries, objects, cubins, fatbins, wheels and other
//! archives, C arrays and `cuobjdump` listings.
//!
//! ```
//! # mod ptx_tree { pub use ptx_tree_container as container; }
//! use ptx_tree::container::Container;
//!
//! // Plain PTX is not a container.
//! assert!(Container::open(b".version 8.0\n.target sm_80\n", &[])?.is_none());
//!
//! let listing = b"\nFatbin ptx code:\n================\narch = sm_90a\n.version 8.0\n";
//! let Container { members, unread, .. } = Container::open(listing, &[])?.unwrap();
//! assert_eq!((members[0].name(), members[0].arch()), ("1.sm_90a", "sm_90a"));
//! assert_eq!(&*members[0].contents()?, b".version 8.0\n");
//! assert!(unread.is_empty());
//! # Ok::<(), ptx_tree::container::Error>(())
//! ```

mod archives;
mod c_array;
mod cubin;
mod embedded;
mod fatbin;
mod format;
mod found;
mod listing;
mod objects;
mod offload;
mod payload;
mod text;
mod unread;

use std::borrow::Cow;
use std::fmt;

pub use format::{FileKind, HEAD_BYTES};
pub use unread::{Code, Unread};

use format::Format;
use found::Found;
use payload::Payload;

/// The most bytes that one compressed module, or all that is opened of one archive, may expand
/// to: 2 GiB.
pub const MAX_DECOMPRESSED: u64 = 2 << 30;

/// Code does not compress better than this.
const MOST_EXPANSION: u64 = 256;

/// What a container of any size may expand to, beyond [`MOST_EXPANSION`] times that size.
const ALWAYS_ALLOWED: u64 = 256 << 20;

/// How deep archives may lie within archives.
pub const MAX_DEPTH: usize = 8;

/// Why a container, or one of its members, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The object file or archive around the device code is malformed.
    #[error("damaged object file or archive: {0}")]
    DamagedHost(String),
    /// A fatbin's headers contradict each other or the size of the file.
    #[error("damaged fatbin: {0}")]
    DamagedFatbin(&'static str),
    /// A module does not decompress, or not to the size in its header.
    #[error("damaged compressed module: {0}")]
    DamagedCompression(String),
    /// A module is compressed with neither LZ4 nor Zstandard.
    #[error("the module's compression is neither LZ4 nor Zstandard; try `cuobjdump -ptx`")]
    UnknownCompression,
    /// A module's header promises more than [`MAX_DECOMPRESSED`] bytes.
    #[error("the module expands to {0} bytes, past the limit of {MAX_DECOMPRESSED}")]
    TooLarge(u64),
    /// An archive, or the modules that compress as no code does, expand to more than
    /// [`MAX_DECOMPRESSED`] bytes in all, or out of all proportion to the container.
    #[error(
        "it expands past the limit of {} GiB, or {} MiB more than {MOST_EXPANSION} times its size; \
         unpack it first",
        MAX_DECOMPRESSED >> 30,
        ALWAYS_ALLOWED >> 20
    )]
    ArchiveTooLarge,
    /// Archives lie more than [`MAX_DEPTH`] deep.
    #[error("archives lie more than {MAX_DEPTH} deep")]
    TooDeep,
    /// The system refused the memory for a module of this many bytes.
    #[error("not enough memory to decompress a module of {0} bytes")]
    OutOfMemory(u64),
    /// A thin archive only names its members, which are files of their own.
    #[error("a thin archive holds no code; pass the object files that it lists")]
    ThinArchive,
    /// The bytes are neither text nor a container. It holds what they are, such as `XZ data`.
    #[error("this is {0}, not PTX text or a binary format that can be read")]
    OtherFormat(String),
    /// From [`Container::require_ptx`]. It holds the words for what is there instead.
    #[error("this binary holds no PTX{0}")]
    NoPtx(String),
}

/// What a compiled file or an archive holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Container<'a> {
    /// The PTX modules in file order, not yet decompressed. Damage that leaves other modules
    /// readable is listed as a member whose [`contents`](Member::contents) is the error.
    pub members: Vec<Member<'a>>,
    /// The device code for which there is no PTX. A test of the members says nothing about it.
    pub unread: Vec<Unread>,
    /// The architectures of the modules that were not asked for, sorted.
    pub other_archs: Vec<String>,
}

impl<'a> Container<'a> {
    /// Looks into `bytes` for the code of `archs`, such as `sm_90a`; if there are none, of any.
    ///
    /// The answer is `None` when `bytes` is no container, and so is to be read as PTX text.
    pub fn open(bytes: &'a [u8], archs: &[String]) -> Result<Option<Self>, Error> {
        let allowance = ALWAYS_ALLOWED + bytes.len() as u64 * MOST_EXPANSION;
        let mut found = Found::new(archs, allowance.min(MAX_DECOMPRESSED));
        match Format::of(bytes) {
            Format::Text if !c_array::read(bytes, &mut found) => return Ok(None),
            Format::Text => {}
            format => format.read(bytes, &mut found)?,
        }
        Ok(Some(found.finish()))
    }

    /// Fails if there is no module, and says what there is instead.
    pub fn require_ptx(&self) -> Result<(), Error> {
        let instead = match (&self.other_archs[..], &self.unread[..]) {
            _ if !self.members.is_empty() => return Ok(()),
            ([], []) => String::new(),
            ([], [unread, ..]) => format!(", only {}", unread.summary()),
            (others, _) => format!(" for that architecture, only for {}", others.join(", ")),
        };
        Err(Error::NoPtx(instead))
    }
}

/// The [`members`](Container::members) of a container, for all architectures.
pub fn members(bytes: &[u8]) -> Result<Option<Vec<Member<'_>>>, Error> {
    Ok(Container::open(bytes, &[])?.map(|container| container.members))
}

/// One PTX module of a container, or a damaged stretch that may have held some.
pub struct Member<'a> {
    name: String,
    arch: String,
    payload: Result<Payload<'a>, Error>,
}

impl Member<'_> {
    /// The module's number, as `cuobjdump -lptx` counts, and architecture: `2.sm_90a`. Modules that
    /// `cuobjdump` does not list are counted apart, as `debug.1.sm_80` or `embedded.1.sm_80`.
    ///
    /// In an archive the file's name comes first: `kernels.o:2.sm_90a`. That name is the input's
    /// own text and may hold control characters. A PTX file in an archive has just its name, and
    /// the text of a `.ptx.gz` has none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The architecture that the module was compiled for, such as `sm_90a`.
    ///
    /// It is empty for a damaged stretch, which a filter by architecture should therefore keep.
    pub fn arch(&self) -> &str {
        &self.arch
    }

    /// The module's text without its padding, decompressed now if need be.
    pub fn contents(&self) -> Result<Cow<'_, [u8]>, Error> {
        let mut text = self.payload.as_ref().map_err(Error::clone)?.read()?;
        let length = text::without_padding(&text).len();
        match &mut text {
            Cow::Borrowed(text) => *text = &text[..length],
            Cow::Owned(text) => text.truncate(length),
        }
        Ok(text)
    }
}

impl fmt::Debug for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Member")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
