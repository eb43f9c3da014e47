//! Reads a `DistributedSnapshotMetadata` in text format. A parser for every message would make the module much larger.

use crate::error;
use crate::error::{Error, Result};
use crate::message::DistributedSnapshotMetadata;

pub fn parse(text: &[u8]) -> Result<DistributedSnapshotMetadata> {
    let mut scanner = Scanner { text, at: if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 } };
    let mut metadata = DistributedSnapshotMetadata::default();
    while scanner.peek().is_some() {
        if scanner.eat(b"element_spec") {
            metadata.element_spec = scanner.value()?;
        } else if scanner.eat(b"compression") {
            metadata.compression = String::from_utf8(scanner.value()?).map_err(|_| scanner.expected("UTF-8"))?;
        } else {
            return Err(scanner.expected("`element_spec` or `compression`"));
        }
        let _ = scanner.eat(b",") || scanner.eat(b";");
    }
    Ok(metadata)
}

/// Replaces the escapes in the content of a string.
pub fn unescape(text: &[u8]) -> Result<Vec<u8>> {
    let (mut scanner, mut bytes) = (Scanner { text, at: 0 }, Vec::new());
    while scanner.at < text.len() {
        match scanner.next()? {
            b'\\' => scanner.escape(&mut bytes)?,
            byte => bytes.push(byte),
        }
    }
    Ok(bytes)
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    /// The next byte that is not white space or part of a comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b'#' => self.at += self.text[self.at..].iter().take_while(|byte| **byte != b'\n').count(),
                b' ' | b'\t'..=b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    fn eat(&mut self, token: &[u8]) -> bool {
        let found = self.peek().is_some() && self.text[self.at..].starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn next(&mut self) -> Result<u8> {
        let byte = self
            .text
            .get(self.at)
            .filter(|byte| **byte != b'\n')
            .ok_or_else(|| self.expected("the end of a string"))?;
        self.at += 1;
        Ok(*byte)
    }

    /// A colon, then strings in a row, which are joined.
    fn value(&mut self) -> Result<Vec<u8>> {
        if !self.eat(b":") || !matches!(self.peek(), Some(b'"' | b'\'')) {
            return Err(self.expected("a colon and a string"));
        }
        let mut bytes = Vec::new();
        while let Some(quote @ (b'"' | b'\'')) = self.peek() {
            self.at += 1;
            loop {
                match self.next()? {
                    b'\\' => self.escape(&mut bytes)?,
                    byte if byte == quote => break,
                    byte => bytes.push(byte),
                }
            }
        }
        Ok(bytes)
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let byte = match self.next()? {
            b'0'..=b'7' => {
                self.at -= 1;
                self.number(8, 3).and_then(|number| u8::try_from(number).ok())
            }
            b'x' | b'X' => self.number(16, 2).map(|number| number as u8),
            letter @ (b'u' | b'U') => {
                let character = self.number(16, if letter == b'u' { 4 } else { 8 }).and_then(char::from_u32);
                let character = character.ok_or_else(|| self.expected("a code point"))?;
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                return Ok(());
            }
            itself @ (b'\\' | b'"' | b'\'' | b'?') => Some(itself),
            // These stand for the bytes 7 to 13.
            letter => b"abtnvfr".iter().position(|known| *known == letter).map(|position| 7 + position as u8),
        };
        bytes.push(byte.ok_or_else(|| self.expected("a valid escape"))?);
        Ok(())
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> Option<u32> {
        let digits = self.text[self.at..].iter().take(most_digits).map_while(|byte| char::from(*byte).to_digit(radix));
        self.at += digits.clone().count();
        digits.reduce(|number, digit| number * radix + digit)
    }

    fn expected(&self, what: &str) -> Error {
        error!(Malformed, "the text metadata is damaged: expected {what}").at_offset(self.at as u64)
    }
}
