//! Reads the symbols, names, numbers and strings in the text of a condition. They are written as in JavaScript.

use super::error_at;
use crate::error::{Error, Result};
use crate::tensor::Number;

pub struct Scanner<'a> {
    pub text: &'a str,
    at: usize,
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$') || !character.is_ascii()
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// Skips white space, and returns the position of the next token.
    pub fn position(&mut self) -> usize {
        self.take_while(|character| character.is_ascii_whitespace());
        self.at
    }

    pub fn peek(&mut self) -> Option<char> {
        self.text[self.position()..].chars().next()
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.position();
        self.eat_adjacent(symbol)
    }

    /// An error at the next token.
    pub fn error(&mut self, cause: &str) -> Error {
        error_at(self.text, self.position(), cause)
    }

    /// The characters of operators that come next, which are left unread.
    pub fn operator(&mut self) -> &'a str {
        let rest = &self.text[self.position()..];
        &rest[..rest.len() - rest.trim_start_matches(|character| "+-*/%&|^?".contains(character)).len()]
    }

    /// One step of a path. In backticks it may have any character, and a backtick is doubled.
    pub fn name(&mut self) -> Result<String> {
        let start = self.position();
        match self.peek() {
            Some('`') => {}
            Some(first) if is_in_word(first) && !first.is_ascii_digit() => {
                return Ok(self.take_while(is_in_word).into());
            }
            _ => return Err(self.error("expected the name of a field")),
        }
        while self.eat_adjacent("`") {
            self.take_while(|character| character != '`');
            if !self.eat_adjacent("`") {
                return Err(error_at(self.text, start, "unclosed backtick"));
            }
        }
        Ok(self.text[start + 1..self.at - 1].replace("``", "`"))
    }

    pub fn number(&mut self) -> Result<Number> {
        let start = self.position();
        self.take_while(|character| is_in_word(character) || character == '.');
        if self.text[start..self.at].ends_with(['e', 'E']) && (self.eat_adjacent("-") || self.eat_adjacent("+")) {
            self.take_while(is_in_word);
        }
        let digits = &self.text[start..self.at];
        let cause = "this is not a decimal number. A name that starts with a digit needs backticks";
        (digits.parse().map(Number::Integer).or_else(|_| digits.parse().map(Number::Float)))
            .map_err(|_| error_at(self.text, start, cause))
    }

    /// The string that starts at the next character, which is its quote.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        let start = self.position();
        // Two escapes may be the halves of one character, so the string is first collected as UTF-16.
        let (quote, mut units) = (self.next(), Vec::new());
        loop {
            let at = self.at;
            match self.next() {
                None => return Err(error_at(self.text, start, "unclosed quote")),
                end if end == quote => break,
                Some('\\') => self
                    .escape(&mut units)
                    .ok_or_else(|| error_at(self.text, at, r"this is not a valid escape. Write \\ for a backslash"))?,
                Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            }
        }
        let mut bytes = Vec::new();
        for decoded in char::decode_utf16(units) {
            match decoded.map_err(|half| half.unpaired_surrogate()) {
                Ok(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                // These bytes are not UTF-8, so half a character matches no text.
                Err(half) => bytes.extend([0xed, 0x80 | (half >> 6) as u8 & 0x3f, 0x80 | half as u8 & 0x3f]),
            }
        }
        Ok(bytes)
    }

    /// Reads what follows a backslash. Octal escapes are refused, as in JavaScript's strict mode.
    fn escape(&mut self, units: &mut Vec<u16>) -> Option<()> {
        let code = match self.next()? {
            'x' => self.hexadecimal(2)?,
            'u' if self.eat_adjacent("{") => {
                let code = self.hexadecimal(self.text[self.at..].find('}')?)?;
                self.at += 1;
                code
            }
            'u' => self.hexadecimal(4)?,
            '0' if !self.text[self.at..].starts_with(|next: char| next.is_ascii_digit()) => 0,
            itself @ ('"' | '\'' | '/' | '\\') => itself.into(),
            '\r' if self.eat_adjacent("\n") => return Some(()),
            '\r' | '\n' | '\u{2028}' | '\u{2029}' => return Some(()),
            // These stand for the characters 8 to 13.
            letter => 8 + "btnvfr".find(letter)? as u32,
        };
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
        Some(())
    }

    fn hexadecimal(&mut self, length: usize) -> Option<u32> {
        let digits = self.text.get(self.at..self.at + length).filter(|digits| !digits.starts_with('+'))?;
        self.at += length;
        u32::from_str_radix(digits, 16).ok()
    }

    fn next(&mut self) -> Option<char> {
        self.text[self.at..].chars().next().inspect(|character| self.at += character.len_utf8())
    }

    fn eat_adjacent(&mut self, symbol: &str) -> bool {
        let is_next = self.text[self.at..].starts_with(symbol);
        self.at += if is_next { symbol.len() } else { 0 };
        is_next
    }

    fn take_while(&mut self, is_taken: fn(char) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.len() - rest.trim_start_matches(is_taken).len()];
        self.at += taken.len();
        taken
    }
}
