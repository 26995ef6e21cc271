//! The lines of the compiled program that a finding comes from.

use ptx_tree_records::Location;
use serde::Serialize;

/// Parts of the paths of toolkits and packages, whose lines a user cannot change.
const LIBRARY_FOLDERS: [&str; 17] = [
    "/usr/include/",
    "/usr/lib/",
    "/bin/../include/",
    "-linux/include/",
    "/cuda/include/",
    "/NVIDIA GPU Computing Toolkit/",
    "/include/cccl/",
    "/include/crt/",
    "/include/cub/",
    "/include/cute/",
    "/include/cutlass/",
    "/include/thrust/",
    "/lib/clang/",
    "/site-packages/",
    "/dist-packages/",
    "/rustc/",
    "/.cargo/registry/",
];

/// A place in the program that was compiled to PTX.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Frame {
    /// The path that `.file` gives.
    pub file: String,
    /// The line, from 1; 0 for code that the compiler made up.
    pub line: u64,
    /// The column; 0 if unknown.
    pub column: u64,
}

impl Frame {
    fn of(location: Location<'_>) -> Option<Self> {
        Some(Self {
            file: location.file()?.full_path(),
            line: location.position.line,
            column: location.position.column,
        })
    }

    /// Whether its file belongs to a toolkit or an installed package.
    pub fn is_in_library(&self) -> bool {
        let path = format!("/{}", self.file.replace('\\', "/"));
        LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder))
    }
}

/// `file:line`
impl std::fmt::Display for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A line, and the calls that it was inlined at.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Frames {
    /// The line itself.
    #[serde(flatten)]
    pub innermost: Frame,
    /// The calls, outward.
    pub inlined_at: Vec<Frame>,
}

impl Frames {
    /// The chain of `location`; nothing if it names no line of a known file.
    pub fn of(location: Location<'_>) -> Option<Self> {
        let chain = location.chain().take(Location::LONGEST_CHAIN);
        let mut frames = chain.filter_map(Frame::of).filter(|frame| frame.line > 0);
        Some(Self {
            innermost: frames.next()?,
            inlined_at: frames.collect(),
        })
    }

    /// The line itself, then the calls.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Frame> + Clone {
        std::iter::once(&self.innermost).chain(&self.inlined_at)
    }

    /// The outermost frame of the user's own code, or the outermost of all if none is theirs.
    pub fn own(&self) -> &Frame {
        let own = self.iter().rfind(|frame| !frame.is_in_library());
        own.or(self.inlined_at.last()).unwrap_or(&self.innermost)
    }
}

/// `a.h:3, inlined at k.cu:20`, with the middle of a long chain left out.
impl std::fmt::Display for Frames {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const ENDS: usize = 3;
        let calls = self.inlined_at.len();
        write!(f, "{}", self.innermost)?;
        for (index, frame) in self.inlined_at.iter().enumerate() {
            if index + 1 < ENDS || index + ENDS >= calls || frame == self.own() {
                write!(f, ", inlined at {frame}")?;
            } else if index + 1 == ENDS {
                f.write_str(", …")?;
            }
        }
        Ok(())
    }
}
