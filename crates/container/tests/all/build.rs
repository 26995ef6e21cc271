//! Writes small fatbins, object files and archives.

use object::write::{Object, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};
use std::io::{Cursor, Write};

pub const PLAIN: u64 = 0;
pub const LZ4: u64 = 0x2000;
pub const ZSTD: u64 = 0x8000;
pub const PTX: u16 = 1;
pub const CUBIN: u16 = 2;

pub fn module(arch: u32) -> Vec<u8> {
    format!(
        ".version 8.0\n.target sm_{arch}\n.entry k()\n{{\n{}}}\n",
        "ret;\n".repeat(9)
    )
    .into()
}

pub fn put(bytes: &mut [u8], offset: usize, value: &[u8]) {
    bytes[offset..offset + value.len()].copy_from_slice(value);
}

fn header(kind: u16, arch: u32, flags: u64, payload_offset: usize, size: usize) -> Vec<u8> {
    let mut header = vec![0; 64];
    put(&mut header, 0, &kind.to_le_bytes());
    put(&mut header, 2, &[1, 1]);
    put(&mut header, 4, &(payload_offset as u32).to_le_bytes());
    put(&mut header, 8, &(size as u64).to_le_bytes());
    put(&mut header, 28, &arch.to_le_bytes());
    put(&mut header, 40, &flags.to_le_bytes());
    header
}

fn entry_with_table(kind: u16, arch: u32, flags: u64, table: &[u8], text: &[u8]) -> Vec<u8> {
    let text = [text, b"\0"].concat();
    let mut payload = match flags & (LZ4 | ZSTD) {
        LZ4 => lz4_flex::block::compress(&text),
        ZSTD => zstd::bulk::compress(&text, 1).unwrap(),
        _ => text.clone(),
    };
    let unpadded = payload.len();
    payload.resize(unpadded.next_multiple_of(8), 0);
    let mut header = header(kind, arch, flags, 64 + table.len(), payload.len());
    put(&mut header, 16, &(unpadded as u32).to_le_bytes());
    put(&mut header, 56, &(text.len() as u64).to_le_bytes());
    [&header, table, &payload].concat()
}

pub fn entry(kind: u16, arch: u32, flags: u64, text: &[u8]) -> Vec<u8> {
    entry_with_table(kind, arch, flags, &[], text)
}

pub fn ptx(arch: u32, flags: u64) -> Vec<u8> {
    entry(PTX, arch, flags, &module(arch))
}

/// What `nvcc --concat` writes.
pub fn group(archs: &[u32], flags: u64) -> Vec<u8> {
    let mut table = [archs.len() as u32, 8 + 64 * archs.len() as u32]
        .map(u32::to_le_bytes)
        .concat();
    let mut text = Vec::new();
    for &arch in archs {
        table.extend(header(PTX, arch, 0, text.len(), module(arch).len()));
        text.extend(module(arch));
    }
    entry_with_table(0x100, 0, flags, &table, &text)
}

pub fn fatbin(entries: &[Vec<u8>]) -> Vec<u8> {
    let entries = entries.concat();
    let size = (entries.len() as u64).to_le_bytes();
    [&[0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0], &size[..], &entries].concat()
}

pub fn object(format: BinaryFormat, section: &str, data: &[u8]) -> Vec<u8> {
    let mut file = Object::new(format, Architecture::X86_64, Endianness::Little);
    let section = file.add_section(Vec::new(), section.into(), SectionKind::ReadOnlyData);
    file.append_section_data(section, data, 8);
    file.write().unwrap()
}

pub fn elf(data: &[u8]) -> Vec<u8> {
    object(BinaryFormat::Elf, ".nv_fatbin", data)
}

/// A Windows library with one section.
pub fn pe(section: [u8; 8], data: &[u8]) -> Vec<u8> {
    let size = (data.len() as u32).to_le_bytes();
    let mut file = vec![0; 512];
    put(&mut file, 0, b"MZ");
    put(&mut file, 60, &[64]);
    put(&mut file, 64, b"PE\0\0\x64\x86\x01");
    put(&mut file, 84, &[112, 0, 0x22, 0x20, 0x0B, 0x02]);
    put(
        &mut file,
        200,
        &[&section[..], &size, &[0, 16, 0, 0], &size, &[0, 2, 0, 0]].concat(),
    );
    [&file, data].concat()
}

pub fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = b"!<arch>\n".to_vec();
    for (name, data) in files {
        archive.extend(format!("{:48}{:<10}`\n", format!("{name}/"), data.len()).bytes());
        archive.extend(*data);
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    archive
}

/// Machine code with these functions, and perhaps the text that `-lineinfo` adds.
pub fn cubin(arch: u8, functions: &[&str], ptx: Option<&[u8]>) -> Vec<u8> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let code = file.add_section(Vec::new(), ".text".into(), SectionKind::Text);
    for name in functions {
        file.add_symbol(Symbol {
            name: name.as_bytes().into(),
            value: 0,
            size: 0,
            kind: SymbolKind::Text,
            scope: SymbolScope::Dynamic,
            weak: false,
            section: SymbolSection::Section(code),
            flags: SymbolFlags::None,
        });
    }
    if let Some(ptx) = ptx {
        let section = file.add_section(Vec::new(), ".nv_debug_ptx_txt".into(), SectionKind::Other);
        let lines = Vec::from_iter(ptx.iter().map(|&byte| if byte == b'\n' { 0 } else { byte }));
        file.append_section_data(section, &lines, 1);
    }
    let mut bytes = file.write().unwrap();
    put(&mut bytes, 18, &[190, 0]);
    put(&mut bytes, 48, &[arch]);
    bytes
}

/// What clang's offload packager writes for one image.
pub fn offload(version: u64, triple: &str, image: &[u8]) -> Vec<u8> {
    let (entries, strings) = (
        if version == 1 { 40 } else { 1 },
        format!("triple\0{triple}\0"),
    );
    let (start, size) = (96 + strings.len() as u64, image.len() as u64);
    let header = [0xAD10_FF10 | version << 32, start + size, 32, entries];
    let words = header
        .into_iter()
        .chain([0, 72, 1, start, size, 96, 103, 0]);
    let bytes = words.flat_map(u64::to_le_bytes).chain(strings.bytes());
    bytes.chain(image.iter().copied()).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, data) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(data).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, data) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(data.len() as u64);
        tar.append_data(&mut header, name, *data).unwrap();
    }
    tar.into_inner().unwrap()
}
