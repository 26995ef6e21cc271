//! Machine code: which functions it has, and the PTX that `-lineinfo` and `-G` leave in it.

use std::collections::BTreeSet;

use object::read::elf::{ElfFile, ElfFile32, ElfFile64, FileHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::payload::Payload;
use super::{Code, Found, Unread, text, unread};

/// A device link adds a number for each module.
const PTX_SECTION: &[u8] = b".nv_debug_ptx_txt";
/// Routines that ptxas adds, such as division.
const HELPER_PREFIX: &str = "__cuda_";
const MACHINE_OFFSET: usize = 18;
const EM_CUDA: [u8; 2] = 190_u16.to_le_bytes();
/// From this ABI version on, the architecture is in the second byte of the flags.
const SHIFTED_ARCH_ABI: u8 = 8;

/// One of the forms in which a fatbin has its code.
pub(super) enum Image<'a> {
    Ptx,
    Machine {
        payload: Payload<'a>,
        may_hold_ptx: bool,
    },
    Intermediate(Payload<'a>),
}

/// The machine code of one fatbin, or one cubin.
pub(super) struct MachineCode {
    /// The modules in its debug information.
    pub modules: Vec<Vec<u8>>,
    /// What remains if no PTX is found for its functions.
    pub unread: Option<Unread>,
}

pub(super) struct Cubin {
    /// Up to the table of sections, which comes after their data.
    pub length: usize,
    /// The bytes of tables, names and text that were read, wherever they lie.
    pub bytes_read: usize,
    arch: String,
    functions: BTreeSet<String>,
    modules: Vec<Vec<u8>>,
}

impl Cubin {
    /// The cubin that `bytes` starts with.
    pub(super) fn at(bytes: &[u8]) -> Option<Self> {
        if !is_cubin(bytes) {
            return None;
        }
        match ElfFile64::<Endianness>::parse(bytes) {
            Ok(file) => Self::of(&file),
            Err(_) => Self::of(&ElfFile32::<Endianness>::parse(bytes).ok()?),
        }
    }

    fn of<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> Option<Self> {
        let (header, endian) = (file.elf_header(), file.endian());
        let [old_arch, new_arch, ..] = header.e_flags(endian).0.to_le_bytes();
        let is_new = header.e_ident().abi_version >= SHIFTED_ARCH_ABI;
        let mut cubin = Self {
            length: super::fatbin::size(header.e_shoff(endian).into()).min(file.data().len()),
            bytes_read: file.elf_section_table().len() * size_of::<Elf::SectionHeader>()
                + file.elf_symbol_table().len() * size_of::<Elf::Sym>(),
            arch: format!("sm_{}", if is_new { new_arch } else { old_arch }),
            functions: BTreeSet::new(),
            modules: Vec::new(),
        };
        // Sections or names that overlap could repeat the same bytes without end.
        let mut unread = file.data().len();
        for section in file.sections() {
            if section.name_bytes().ok()?.starts_with(PTX_SECTION) {
                let lines = section.data().ok()?;
                unread = unread.checked_sub(lines.len())?;
                cubin.bytes_read += lines.len();
                let line_ends = |&byte: &u8| if byte == 0 { b'\n' } else { byte };
                cubin.modules.push(lines.iter().map(line_ends).collect());
            }
        }
        let mut unread = file.data().len().saturating_mul(4);
        for symbol in file.symbols() {
            if symbol.kind() == SymbolKind::Text && !symbol.is_undefined() {
                let name = symbol.name().ok()?;
                unread = unread.checked_sub(name.len())?;
                cubin.bytes_read += name.len();
                cubin.functions.extend(name_in_ptx(name).map(str::to_owned));
            }
        }
        Some(cubin)
    }

    /// Lists a cubin that stands alone, and that starts `bytes`.
    pub(super) fn list(self, bytes: &[u8], found: &mut Found<'_>) {
        let unread = found.wants_machine_code(&self.arch).then(|| Unread {
            archs: [self.arch].into(),
            functions: Some(self.functions),
            ..Unread::new(
                found.file(),
                Code::Machine,
                unread::digest(&bytes[..self.length]),
            )
        });
        let modules = self.modules;
        found.machine_code(MachineCode { modules, unread });
    }
}

pub(super) fn is_cubin(bytes: &[u8]) -> bool {
    let machine = bytes.get(MACHINE_OFFSET..).unwrap_or_default();
    bytes.starts_with(&object::elf::ELFMAG) && machine.starts_with(&EM_CUDA)
}

/// ptxas calls a kernel's own copy of a function `$kernel$function`, and a clone `function$1`.
fn name_in_ptx(symbol: &str) -> Option<&str> {
    let name = match symbol.rsplit_once('$') {
        Some((name, number)) if number.parse::<u32>().is_ok() => name,
        _ => symbol,
    };
    let name = match name.rsplit_once('$') {
        Some((kernel, function)) if kernel.starts_with('$') => function,
        _ => name,
    };
    Some(name).filter(|name| !name.starts_with(HELPER_PREFIX))
}

/// Looks at the images of one fatbin, which are the same code for several architectures. If one
/// that was asked for is PTX, it stands for the others.
pub(super) fn read_alternatives(images: Vec<(String, Image<'_>)>, found: &mut Found<'_>) {
    let is_ptx = |(_, image): &&(_, _)| matches!(image, Image::Ptx);
    let ptx_archs = BTreeSet::from_iter(images.iter().filter(is_ptx).map(|(arch, _)| arch));
    let has_ptx = ptx_archs.iter().any(|arch| found.wants(arch));
    let has_cubin = (images.iter()).any(|(_, image)| matches!(image, Image::Machine { .. }));
    let mut modules = Vec::new();
    let mut digests = BTreeSet::new();
    let mut unread: Option<Unread> = None;
    for (arch, image) in &images {
        let is_missed = !has_ptx && found.wants_machine_code(arch);
        let mut passed = match image {
            Image::Intermediate(payload) if is_missed && !has_cubin => {
                Unread::new(found.file(), Code::Intermediate, payload.digest())
            }
            Image::Machine {
                payload,
                may_hold_ptx,
            } => {
                let may_add_ptx = *may_hold_ptx && !ptx_archs.contains(arch);
                // Every architecture has the same functions, so one cubin is enough to expand.
                let is_needed = may_add_ptx || (is_missed && unread.is_none());
                let bytes = is_needed.then(|| payload.read().ok()).flatten();
                let (functions, texts) = match bytes.and_then(|bytes| Cubin::at(&bytes)) {
                    Some(cubin) => (Some(cubin.functions), cubin.modules),
                    None => ((!is_needed).then(BTreeSet::new), Vec::new()),
                };
                for text in texts {
                    let target = text::header(&text).unwrap_or_default();
                    if !ptx_archs.contains(&target) && digests.insert(unread::digest(&text)) {
                        match found.spend(text.len() as u64) {
                            Ok(()) => modules.push(text),
                            Err(error) => found.damage(error),
                        }
                    }
                }
                if !is_missed {
                    continue;
                }
                let passed = Unread::new(found.file(), Code::Machine, payload.digest());
                Unread {
                    functions,
                    ..passed
                }
            }
            _ => continue,
        };
        passed.archs.insert(arch.clone());
        match &mut unread {
            Some(unread) => unread.absorb(passed),
            None => unread = Some(passed),
        }
    }
    found.machine_code(MachineCode { modules, unread });
}
