//! The headers that part one message from the next.

use ptx_tree::ide::server::Event;
use ptx_tree::syntax::MAX_TEXT_BYTES;
use std::io::{self, BufRead, ErrorKind, Read, Write};

const LENGTH: &str = "content-length:";
/// Of a longer line, only the end can be a header.
const MAX_HEADER_BYTES: u64 = 1 << 10;

/// The next message. The body of a refused one is passed over in search of the next header.
pub fn read(input: &mut impl BufRead) -> io::Result<Event> {
    let mut length = None;
    let length = loop {
        let line = read_line(input)?;
        match (line.rsplit_once(LENGTH), length) {
            (Some((_, written)), _) => match written.trim().parse::<usize>() {
                Ok(bytes) if bytes <= MAX_TEXT_BYTES => length = Some(bytes),
                _ => {
                    let reason = "Content-Length must be a number of bytes, at most 2 GiB";
                    return Ok(Event::Garbage(reason.into()));
                }
            },
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    // Memory is taken as the bytes come, not on the header's word.
    let mut body = Vec::new();
    if input.take(length as u64).read_to_end(&mut body)? < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(Event::Message(body))
}

/// The end of the next line, in lower case.
fn read_line(input: &mut impl BufRead) -> io::Result<String> {
    let mut line = Vec::new();
    while line.last() != Some(&b'\n') {
        line.drain(..line.len().saturating_sub(MAX_HEADER_BYTES as usize));
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(String::from_utf8_lossy(&line).to_ascii_lowercase())
}

pub fn write(message: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{message}", message.len())?;
    output.flush()
}
