//! Tells Zed how to start `ptxq lsp`.

use zed_extension_api::{self as zed, Command, LanguageServerId, Worktree};

struct Ptx;

impl zed::Extension for Ptx {
    fn new() -> Self {
        Ptx
    }

    fn language_server_command(
        &mut self,
        _: &LanguageServerId,
        worktree: &Worktree,
    ) -> zed::Result<Command> {
        let ptxq = worktree.which("ptxq").ok_or("ptxq is not on PATH")?;
        Ok(Command::new(ptxq).arg("lsp"))
    }
}

zed::register_extension!(Ptx);
