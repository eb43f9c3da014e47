//! Parses one line of JSON into a [`Document`].
//!
//! Integers are exact, and are told from floats. A key that is given twice is an error, Python's `NaN` and `Infinity`
//! are not, and the tags `$float`, `$base64` and `$empty` are replaced by their values.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;

use super::document::{Document, Json, MAX_DEPTH, Span, Token, parse_empty_tag};
use crate::error;
use crate::error::{Error, Result};
use crate::format::text::numbers::{MAX_EXACT_DIGITS, leading_digits};
use crate::format::text::{quoted, utf8};
use crate::short_slices;

const ONE_PER_LINE: &str =
    "Each element must be on a single line. Reformat the file with jq -c, or with jq -c '.[]' if it is one array";

/// Without an exponent, a number of no more characters than this is a finite float64.
const MAX_FINITE_LENGTH: usize = 300;
/// Up to this many keys, comparing every pair of hashes is faster than sorting.
const MAX_HASHED_KEYS: usize = 256;

impl Document {
    pub fn parse(&mut self, line: &[u8]) -> Result<Json<'_>> {
        self.tokens.clear();
        self.strings.clear();
        self.bytes.clear();
        self.keys.clear();
        self.key_hashes.clear();
        let text = utf8(line)?;
        self.strings.try_reserve(line.len())?;
        self.strings.push_str(text);
        let mut parser = Parser { text, position: 0, document: self };
        parser.value(0)?;
        if parser.peek().is_some() {
            return Err(parser.expected("the end of the line"));
        }
        Ok(self.root())
    }

    /// Looks among the keys from `first` on. Their texts are compared only if two hashes are equal, or if they are many.
    fn repeated_key(&mut self, first: usize) -> Option<Span> {
        let hashes = &self.key_hashes[first..];
        if hashes.len() <= MAX_HASHED_KEYS && !(1..hashes.len()).any(|at| hashes[..at].contains(&hashes[at])) {
            return None;
        }
        let key = |(start, end): Span| (end - start, &self.strings.as_bytes()[start as usize..end as usize]);
        let own = &mut self.keys[first..];
        own.sort_unstable_by(|a, b| key(*a).cmp(&key(*b)));
        own.windows(2).find(|pair| key(pair[0]) == key(pair[1])).map(|pair| pair[0])
    }
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
    document: &'a mut Document,
}

impl Parser<'_> {
    #[inline]
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.position..]
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes().get(self.position) {
                Some(b' ' | b'\t') => self.position += 1,
                next => return next.copied(),
            }
        }
    }

    #[inline]
    fn accept(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.position += usize::from(is_next);
        is_next
    }

    #[inline]
    fn push(&mut self, token: Token) -> Result<()> {
        short_slices::reserve(&mut self.document.tokens, 1)?;
        self.document.tokens.push(token);
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> Result<()> {
        let token = match self.peek() {
            _ if depth > MAX_DEPTH => {
                return Err(self.fail(&format!("the value is nested more than {MAX_DEPTH} levels deep")));
            }
            Some(b'{') => return self.object(depth + 1),
            Some(b'[') => return self.list(depth + 1),
            Some(b'"') => Token::Text(self.string()?),
            _ if matches!(self.rest(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) => self.number()?,
            _ => {
                let length = self.rest().iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte == b'-').count();
                let word = keyword(&self.rest()[..length]).ok_or_else(|| self.expected("a value"))?;
                self.position += length;
                word
            }
        };
        self.push(token)
    }

    #[inline(never)]
    fn list(&mut self, depth: usize) -> Result<()> {
        let (start, mut count) = (self.document.tokens.len(), 0);
        self.position += 1;
        self.push(Token::Null)?;
        while !self.accept(b']') {
            if count > 0 && !self.accept(b',') {
                return Err(self.expected("a comma or ]"));
            }
            self.value(depth)?;
            count += 1;
        }
        self.document.tokens[start] = Token::List(count, self.document.tokens.len() as u32);
        Ok(())
    }

    #[inline(never)]
    fn object(&mut self, depth: usize) -> Result<()> {
        let (start, first_key) = (self.document.tokens.len(), self.document.keys.len());
        self.position += 1;
        self.push(Token::Null)?;
        while !self.accept(b'}') {
            if self.document.keys.len() > first_key && !self.accept(b',') {
                return Err(self.expected("a comma or }"));
            }
            if self.peek() != Some(b'"') {
                return Err(self.expected("a key in double quotes"));
            }
            let key = self.string()?;
            self.push(Token::Text(key))?;
            self.document.keys.push(key);
            self.document.key_hashes.push(hash_of(&self.document.strings.as_bytes()[key.0 as usize..key.1 as usize]));
            if !self.accept(b':') {
                return Err(self.expected("a colon"));
            }
            self.value(depth)?;
        }
        if let Some(repeated) = self.document.repeated_key(first_key) {
            return Err(self.fail(&format!("the key {} is given twice", quoted(self.document.text(repeated), 200))));
        }
        let Document { tokens, keys, key_hashes, .. } = &mut *self.document;
        tokens[start] = Token::Object((keys.len() - first_key) as u32, tokens.len() as u32);
        keys.truncate(first_key);
        key_hashes.truncate(first_key);
        if let [_, Token::Text(tag), Token::Text(text)] = tokens[start..]
            && let Some(value) = self.resolve_tag(tag, text)?
        {
            self.document.has_met_empty_tag |= matches!(value, Token::Empty(_));
            self.document.tokens.truncate(start);
            self.push(value)?;
        }
        Ok(())
    }

    fn resolve_tag(&mut self, tag: Span, span: Span) -> Result<Option<Token>> {
        let Document { strings, bytes, .. } = &mut *self.document;
        let [tag, text] = [tag, span].map(|(start, end)| &strings[start as usize..end as usize]);
        let (value, problem) = match tag {
            "$float" => (
                keyword(text.as_bytes()).filter(|word| matches!(word, Token::Float(_))),
                "$float takes NaN or ±Infinity",
            ),
            "$empty" => (
                parse_empty_tag(text).map(|_| Token::Empty(span)),
                "$empty takes a dtype and an optional shape with a 0 in it, such as \"int64\" or \"float32[0,3]\"",
            ),
            "$base64" => {
                let start = bytes.len() as u32;
                bytes.try_reserve(text.len())?;
                // Python's `encodebytes` breaks its lines.
                let decoded =
                    STANDARD_PAD_INDIFFERENT.decode_vec(text.split_ascii_whitespace().collect::<String>(), bytes);
                (decoded.ok().map(|()| Token::Bytes((start, bytes.len() as u32))), "the text of $base64 is not base64")
            }
            _ => return Ok(None),
        };
        value.map(Some).ok_or_else(|| self.fail(problem))
    }

    /// A string without escapes is used where it stands in the line.
    #[inline(always)]
    fn string(&mut self) -> Result<Span> {
        let (start, content) = (self.position + 1, &self.rest()[1..]);
        let Some(length) = plain_length(content).filter(|length| content[*length] == b'"') else {
            return self.escaped_string();
        };
        self.position = start + length + 1;
        Ok((start as u32, (start + length) as u32))
    }

    #[inline(never)]
    fn escaped_string(&mut self) -> Result<Span> {
        self.document.strings.try_reserve(self.text.len() - self.position)?;
        let (start, mut position) = (self.document.strings.len() as u32, self.position + 1);
        let invalid = "a string contains an invalid escape or an unescaped control character";
        loop {
            let rest = &self.text.as_bytes()[position..];
            let plain = plain_length(rest).ok_or_else(|| self.fail("a string is never closed"))?;
            self.document.strings.push_str(&self.text[position..position + plain]);
            position += plain;
            let (character, length) = match &rest[plain..] {
                [b'"', ..] => break,
                [b'\\', b'u', ..] => match (unit_at(&rest[plain..], 0), unit_at(&rest[plain..], 6)) {
                    (Some(first), second) => match char::decode_utf16([first, second.unwrap_or(0)]).next() {
                        Some(Ok(character)) => (character, 6 * character.len_utf16()),
                        _ => {
                            return Err(
                                self.fail("a string contains half of a surrogate pair, which UTF-8 cannot store")
                            );
                        }
                    },
                    _ => return Err(self.fail(invalid)),
                },
                [b'\\', letter, ..] if let Some(known) = b"\"\\/bfnrt".iter().position(|each| each == letter) => {
                    (b"\"\\/\x08\x0c\n\r\t"[known].into(), 2)
                }
                _ => return Err(self.fail(invalid)),
            };
            self.document.strings.push(character);
            position += length;
        }
        self.position = position + 1;
        Ok((start, self.document.strings.len() as u32))
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Token> {
        let rest = self.rest();
        let digits_from = |start: usize| start + leading_digits(&rest[start..]).0;
        let sign = usize::from(rest[0] == b'-');
        let (digits, magnitude) = if rest[sign] == b'0' { (1, 0) } else { leading_digits(&rest[sign..]) };
        let whole = sign + digits;
        let mut end = if let [b'.', b'0'..=b'9', ..] = rest[whole..] { digits_from(whole + 1) } else { whole };
        let has_exponent =
            matches!(rest[end..], [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]);
        if has_exponent {
            end = digits_from(end + 2);
        }
        let (text, is_whole) = (&self.text[self.position..self.position + end], end == whole);
        let integer = if sign == 1 { 0_i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() };
        let token = if is_whole && let Some(integer) = integer.filter(|_| digits <= MAX_EXACT_DIGITS) {
            Token::Integer(integer)
        } else if !is_whole && self.document.skips_floats && end <= MAX_FINITE_LENGTH && !has_exponent {
            Token::Float(0.0)
        } else if is_whole && let Ok(integer) = text.parse() {
            Token::Unsigned(integer)
        } else {
            let float = text.parse().ok().filter(|float: &f64| float.is_finite());
            let float = float.ok_or_else(|| self.fail("a number is too large for any dtype"))?;
            if is_whole {
                Token::Huge((self.position as u32, (self.position + end) as u32))
            } else {
                Token::Float(float)
            }
        };
        self.position += end;
        Ok(token)
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        match &self.text[self.position..] {
            "" => self.fail(&format!("not JSON: expected {what}, but the line ends. {ONE_PER_LINE}")),
            rest => self.fail(&format!("not JSON: expected {what}, but found {}", quoted(rest, 12))),
        }
    }

    #[cold]
    fn fail(&self, problem: &str) -> Error {
        error!(Malformed, "{problem}").at_column(self.text[..self.position].chars().count() as u64 + 1)
    }
}

/// The position of the first byte that does not stand for itself in a string.
#[inline(always)]
fn plain_length(bytes: &[u8]) -> Option<usize> {
    bytes.iter().position(|byte| matches!(byte, b'"' | b'\\' | 0..b' '))
}

/// Keys mostly differ at their ends, so only those count.
#[inline(always)]
fn hash_of(key: &[u8]) -> u32 {
    match (key.first_chunk(), key.last_chunk()) {
        (Some(first), Some(last)) => (u32::from_le_bytes(*first).wrapping_mul(0x9e37_79b1) ^ u32::from_le_bytes(*last))
            .wrapping_add(key.len() as u32),
        _ => key.iter().fold(1, |hash, byte| hash << 8 | u32::from(*byte)),
    }
}

/// The code unit of an escape such as `\u00e9`.
fn unit_at(bytes: &[u8], at: usize) -> Option<u16> {
    let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
    digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
}

fn keyword(word: &[u8]) -> Option<Token> {
    Some(match word {
        b"null" => Token::Null,
        b"true" => Token::Bool(true),
        b"false" => Token::Bool(false),
        b"NaN" => Token::Float(f64::NAN),
        b"Infinity" => Token::Float(f64::INFINITY),
        b"-Infinity" => Token::Float(f64::NEG_INFINITY),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_exact_and_are_not_floats() {
        let mut document = Document::default();
        let list = document.parse(b"[9007199254740993, 18446744073709551615, 1.0, -1e2]").unwrap();
        let expected =
            [Token::Integer((1 << 53) + 1), Token::Unsigned(u64::MAX), Token::Float(1.0), Token::Float(-100.0)];
        assert_eq!(list.items().map(Json::token).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn escapes_and_tags_are_resolved() {
        let mut document = Document::default();
        let object = document.parse(br#"{"a": "\ud83d\ude00\n\u00e9", "b": {"$base64": "/wA"}}"#).unwrap();
        assert_eq!(["a", "b"].map(|key| object.get(key).unwrap().bytes()), ["😀\né".as_bytes(), b"\xff\0"]);
    }

    #[test]
    fn every_prefix_of_a_line_is_an_error() {
        let line = r#"{"é": [1.5e-3, true, {"$empty": "int8[0,3]"}], "b": "\u00e9\""}"#.as_bytes();
        assert!((0..line.len()).all(|end| Document::default().parse(&line[..end]).is_err()));
        assert!(Document::default().parse(line).is_ok());
    }
}
