//! One parsed line of JSON: a [`Document`] is a flat list of [`Token`]s, which a [`Json`] walks.

use crate::tensor::{DType, Number};

pub const MAX_DEPTH: usize = 100;

/// The start and the end of something in a [`Document`]'s `strings` or `bytes`.
pub type Span = (u32, u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Null,
    Bool(bool),
    Integer(i64),
    /// An integer that needs all 64 bits.
    Unsigned(u64),
    /// The digits of an integer that 64 bits cannot hold.
    Huge(Span),
    Float(f64),
    Text(Span),
    Bytes(Span),
    /// The text of an `$empty` tag.
    Empty(Span),
    /// The number of items, and the position behind the last. In an object, each item is a key and then its value.
    List(u32, u32),
    Object(u32, u32),
}

/// The latest line. Its buffers serve one line after another.
#[derive(Clone, Default)]
pub struct Document {
    pub(super) tokens: Vec<Token>,
    /// The line, and behind it the strings that had escapes.
    pub(super) strings: String,
    pub(super) bytes: Vec<u8>,
    /// The keys of the objects that are still open.
    pub(super) keys: Vec<Span>,
    pub(super) key_hashes: Vec<u32>,
    /// Whether only the types matter, so that a valid float may be given as 0.
    pub skips_floats: bool,
    /// Whether this line or an earlier one has had an `$empty` tag.
    pub has_met_empty_tag: bool,
}

/// One value of a document.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document,
    position: usize,
}

impl Document {
    pub fn root(&self) -> Json<'_> {
        Json { document: self, position: 0 }
    }

    #[inline]
    pub fn text(&self, (start, end): Span) -> &str {
        &self.strings[start as usize..end as usize]
    }
}

impl<'a> Json<'a> {
    #[inline]
    pub fn token(self) -> Token {
        self.document.tokens[self.position]
    }

    /// The content of a string, of a `$base64` tag, or of an integer beyond 64 bits.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        match self.token() {
            Token::Text(span) | Token::Huge(span) => self.document.text(span).as_bytes(),
            Token::Bytes((start, end)) => &self.document.bytes[start as usize..end as usize],
            _ => &[],
        }
    }

    /// True and false count as 1 and 0.
    #[inline]
    pub fn number(self) -> Option<Number> {
        Some(match self.token() {
            Token::Bool(truth) => Number::Integer(truth.into()),
            Token::Integer(integer) => Number::Integer(integer.into()),
            Token::Unsigned(integer) => Number::Integer(integer.into()),
            Token::Float(float) => Number::Float(float),
            Token::Huge(span) => match self.document.text(span).parse() {
                Ok(integer) => Number::Integer(integer),
                Err(_) => Number::Float(self.document.text(span).parse().ok()?),
            },
            _ => return None,
        })
    }

    /// The dtype and the shape that an `$empty` tag gives.
    pub fn empty_tensor(self) -> Option<(DType, Vec<u64>)> {
        if let Token::Empty(span) = self.token() { parse_empty_tag(self.document.text(span)) } else { None }
    }

    pub fn is_list(self) -> bool {
        matches!(self.token(), Token::List(..))
    }

    pub fn is_object(self) -> bool {
        matches!(self.token(), Token::Object(..))
    }

    /// Anything but a list has none.
    #[inline]
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let (count, mut next) = (if let Token::List(count, _) = self.token() { count } else { 0 }, self.position + 1);
        (0..count).map(move |_| self.step(&mut next))
    }

    /// Anything but an object has none.
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Self)> + use<'a> {
        let (count, mut next) = (if let Token::Object(count, _) = self.token() { count } else { 0 }, self.position + 1);
        (0..count).map(move |_| {
            let Token::Text(key) = self.step(&mut next).token() else { unreachable!("a key is always text") };
            (self.document.text(key), self.step(&mut next))
        })
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    #[inline]
    fn step(self, next: &mut usize) -> Self {
        let item = Self { position: *next, ..self };
        *next = if let Token::List(_, end) | Token::Object(_, end) = item.token() { end as usize } else { *next + 1 };
        item
    }
}

pub fn parse_empty_tag(text: &str) -> Option<(DType, Vec<u64>)> {
    let (dtype, sizes) = text.split_once('[').unwrap_or((text, "0]"));
    let size = |size: &str| size.parse().ok().filter(|size| *size < 1 << 53);
    let shape: Vec<u64> = sizes.strip_suffix(']')?.split(',').map(size).collect::<Option<_>>()?;
    let dtype = DType::try_from(dtype.to_owned()).ok().filter(|dtype| dtype.size() > 0 || *dtype == DType::STRING)?;
    (shape.contains(&0) && shape.len() <= MAX_DEPTH).then_some((dtype, shape))
}
