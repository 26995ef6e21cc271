//! `ptxq extract`

use super::one_function;
use crate::input::Inputs;
use crate::output::Printer;
use crate::{Global, Status};
use ptx_tree::Selector;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ptxq extract saxpy libblas.so --arch sm_90 > saxpy.ptx")]
pub struct Args {
    /// A kernel or function, by mangled name, source name or glob
    kernel: Selector,
    #[command(flatten)]
    inputs: Inputs,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let (text, status) =
            one_function::render(&self.kernel, &self.inputs, global, |module, function, _| {
                Ok(ptx_tree::extract(module, [function]))
            })?;
        if let Some(text) = text {
            Printer::once(global, |out| out.document(text.as_bytes()))?;
        }
        Ok(status)
    }
}
