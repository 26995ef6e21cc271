//! The `ptxq.toml` that holds for a file.

use super::workspace::gather;
use super::{Files, Pending, uri};
use ptx_tree_check::{Code, Finding};
use ptx_tree_lint::Config;
use ptx_tree_records::{Source, Span};
use std::sync::Arc;

/// The defaults, where there is no such file or it has a mistake.
#[derive(Default)]
pub(super) struct Settings {
    pub config: Config,
    /// The mistake, for the top of the file that the settings are for.
    pub mistake: Option<Finding>,
    /// The URI and the bytes that they were read from.
    origin: Option<(String, Vec<u8>)>,
}

impl Settings {
    /// Takes the nearest file from the folder of `user` up. Rules are compiled only if it changed.
    pub fn update(self: &mut Arc<Self>, user: &str, files: &mut dyn Files) -> Result<(), Pending> {
        let candidates = uri::folders(user).map(|folder| uri::join(folder, [Config::FILE_NAME]));
        let found = gather(candidates.map(|uri| Ok(files.read(&uri)?.map(|bytes| (uri, bytes)))))?;
        let origin = found.into_iter().flatten().next();
        if origin != self.origin {
            *self = Arc::new(Self::read(origin));
        }
        Ok(())
    }

    fn read(origin: Option<(String, Vec<u8>)>) -> Self {
        let Some((uri, bytes)) = &origin else {
            return Self::default();
        };
        let (config, mistake) = match Config::parse(&Source::decode(bytes).text) {
            Ok(config) => (config, None),
            Err(error) => {
                let mut finding = Finding::new(
                    Code::Lint("settings"),
                    Span::at(0),
                    format!("{uri}:{error}"),
                );
                finding.help("none of its rules and levels apply until this is fixed");
                (Config::default(), Some(finding))
            }
        };
        Self {
            config,
            mistake,
            origin,
        }
    }
}
