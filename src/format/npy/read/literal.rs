//! Parses the Python literal in a `.npy` header. Tuples and lists both become arrays.

use std::iter::Peekable;
use std::str::Chars;

use serde_json::Value;

const MAX_DEPTH: usize = 64;

/// Returns `None` unless the text is one literal.
pub fn parse(text: &str) -> Option<Value> {
    let mut parser = Parser(text.chars().peekable());
    parser.value(0).filter(|_| parser.peek().is_none())
}

struct Parser<'a>(Peekable<Chars<'a>>);

impl Parser<'_> {
    /// The next character that is not white space.
    fn peek(&mut self) -> Option<char> {
        while self.0.next_if(char::is_ascii_whitespace).is_some() {}
        self.0.peek().copied()
    }

    fn take(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.0.next().is_some()
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        let first = self.peek().filter(|_| depth < MAX_DEPTH)?;
        self.0.next();
        match first {
            '\'' | '"' => self.string(first),
            '(' | '[' => {
                let items = self.items(if first == '(' { ')' } else { ']' }, &|parser| parser.value(depth + 1))?;
                Some(Value::Array(items))
            }
            '{' => {
                let entry = |parser: &mut Self| {
                    let key = parser.value(depth + 1).filter(|_| parser.take(':'))?;
                    Some((key.as_str()?.to_owned(), parser.value(depth + 1)?))
                };
                Some(Value::Object(self.items('}', &entry)?.into_iter().collect()))
            }
            _ => {
                let mut word = String::from(first);
                word.extend(std::iter::from_fn(|| self.0.next_if(char::is_ascii_alphanumeric)));
                match word.as_str() {
                    "True" | "False" => Some(Value::Bool(word == "True")),
                    // Python 2 wrote a large integer as `3L`.
                    digits => digits.trim_end_matches('L').parse::<u64>().ok().map(Value::from),
                }
            }
        }
    }

    fn items<T>(&mut self, end: char, item: &dyn Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
            if !self.take(',') && self.peek() != Some(end) {
                return None;
            }
        }
        Some(items)
    }

    fn string(&mut self, quote: char) -> Option<Value> {
        let mut text = String::new();
        loop {
            text.push(match self.0.next()? {
                '\\' => self.escaped()?,
                end if end == quote => return Some(Value::String(text)),
                other => other,
            });
        }
    }

    fn escaped(&mut self) -> Option<char> {
        let digits = match self.0.next()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            other => return Some(other),
        };
        char::from_u32((0..digits).try_fold(0, |code, _| Some(code << 4 | self.0.next()?.to_digit(16)?))?)
    }
}
