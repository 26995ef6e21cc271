//! PTX modules inside other files: libraries, objects, archives, fatbins and `cuobjdump` listings.
//!
//! ```
//! # mod ptx_tree { pub use ptx_tree_container as container; }
//! use ptx_tree::container;
//!
//! // Plain PTX is not a container.
//! assert!(container::members(b".version 8.0\n.target sm_80\n")?.is_none());
//!
//! let listing = b"\nFatbin ptx code:\n================\narch = sm_90a\n.version 8.0\n";
//! let members = container::members(listing)?.unwrap_or_default();
//! assert_eq!((members[0].name(), members[0].arch()), ("1.sm_90a", "sm_90a"));
//! assert_eq!(&*members[0].contents()?, b".version 8.0\n");
//! # Ok::<(), container::Error>(())
//! ```

mod fatbin;
mod host;
mod listing;
mod payload;

use std::borrow::Cow;
use std::fmt;

use payload::Payload;

/// The most bytes that one compressed module may expand to: 2 GiB.
pub const MAX_DECOMPRESSED: u64 = 2 << 30;

/// Every module's name repeats its archive member's, so an endless one is cut.
const MAX_FILE_NAME: usize = 255;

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
    /// The system refused the memory for a module of this many bytes.
    #[error("not enough memory to decompress a module of {0} bytes")]
    OutOfMemory(u64),
    /// A thin archive only names its members, which are files of their own.
    #[error("a thin archive holds no code; pass the object files that it lists")]
    ThinArchive,
}

/// One PTX module of a container, or a damaged stretch that may have held some.
pub struct Member<'a> {
    name: String,
    arch: String,
    payload: Result<Payload<'a>, Error>,
}

impl Member<'_> {
    /// The module's number, as `cuobjdump -lptx` counts, and architecture: `2.sm_90a`.
    ///
    /// In an archive the file's name comes first: `kernels.o:2.sm_90a`. That name is the input's
    /// own text and may hold control characters.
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
        let length = text
            .iter()
            .rposition(|&byte| byte != 0)
            .map_or(0, |last| last + 1);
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

/// Lists the PTX modules in `bytes`, in file order, without decompressing any.
///
/// The answer is `None` when `bytes` is no container, and so is to be read as PTX text; only its
/// start is looked at. A binary with no PTX gives an empty list. Damage that leaves other modules
/// readable is listed as a member whose [`contents`](Member::contents) is the error.
pub fn members(bytes: &[u8]) -> Result<Option<Vec<Member<'_>>>, Error> {
    let mut found = Found::default();
    if listing::starts(bytes) {
        listing::read(bytes, &mut found);
    } else if let Some(format) = host::Format::of(bytes) {
        format.read(bytes, &mut found)?;
    } else {
        return Ok(None);
    }
    Ok(Some(found.members))
}

/// Collects and names the members that the readers come across.
#[derive(Default)]
struct Found<'a> {
    members: Vec<Member<'a>>,
    modules: usize,
    prefix: String,
}

impl<'a> Found<'a> {
    fn enter_archived_file(&mut self, name: &[u8]) {
        let name = &name[..name.len().min(MAX_FILE_NAME)];
        self.prefix = format!("{}:", String::from_utf8_lossy(name));
    }

    fn leave_archived_file(&mut self) {
        self.prefix.clear();
    }

    fn module(&mut self, arch: String, payload: Payload<'a>) {
        self.modules += 1;
        let name = format!("{}{}.{arch}", self.prefix, self.modules);
        self.members.push(Member {
            name,
            arch,
            payload: Ok(payload),
        });
    }

    fn damage(&mut self, error: Error) {
        let name = format!("{}damaged", self.prefix);
        self.members.push(Member {
            name,
            arch: String::new(),
            payload: Err(error),
        });
    }
}
