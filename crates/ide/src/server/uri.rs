//! URIs. A client's own are never parsed or respelled: it gets back what it sent.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The URI that the names of folders and a file lead to from `folder`.
pub(super) fn join<'a>(folder: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let without_slash = folder
        .strip_suffix('/')
        .filter(|_| !folder.ends_with("://"));
    let mut uri = without_slash.unwrap_or(folder).to_owned();
    for name in names {
        match name {
            "" | "." => {}
            ".." => {
                let parent = folders(&uri).next().map_or(uri.len(), str::len);
                uri.truncate(parent);
            }
            _ => {
                uri.push('/');
                uri.extend(utf8_percent_encode(name, ESCAPED));
            }
        }
    }
    uri
}

/// The folders around `uri`, from its own to the root, each without a final slash.
pub(super) fn folders(uri: &str) -> impl Iterator<Item = &str> {
    let path_start = uri.find("://").map_or(0, |scheme| scheme + "://".len());
    let slashes = uri.rmatch_indices('/').map(|(slash, _)| slash);
    slashes
        .take_while(move |&slash| slash >= path_start)
        .map(|slash| &uri[..slash])
}

/// What the spellings of one file's URI have in common. Clients differ in what they escape, and
/// in the case of a drive's letter.
pub(super) fn identity(uri: &str) -> Vec<u8> {
    const DRIVE: usize = "file:///".len();
    let mut bytes = Vec::from_iter(percent_decode_str(uri));
    if bytes.get(DRIVE + 1) == Some(&b':') {
        bytes[DRIVE].make_ascii_lowercase();
    }
    bytes
}
