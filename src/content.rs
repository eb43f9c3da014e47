//! Tells what a string value holds, without decoding it.

/// Text, a kind of file that its signature identifies, or other bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Content {
    Text,
    Binary,
    Jpeg,
    Png,
    Gif,
    Webp,
    Bmp,
    Wav,
    Flac,
    Ogg,
    Mp4,
    Npy,
    /// The output of `tf.io.serialize_tensor`.
    Tensor,
}

const ESCAPE: u8 = 0x1b;

impl Content {
    /// Valid UTF-8 with no control characters other than white space and escape is text, whatever it starts with.
    pub fn detect(bytes: &[u8]) -> Self {
        match bytes {
            _ if is_text(bytes) => Self::Text,
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [0x89, b'P', b'N', b'G', b'\r', b'\n', ..] => Self::Png,
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Self::Gif,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::Webp,
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0, _, _, 0, 0, ..] => Self::Bmp,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => Self::Wav,
            [b'f', b'L', b'a', b'C', ..] => Self::Flac,
            [b'O', b'g', b'g', b'S', ..] => Self::Ogg,
            [0, 0, 0, _, b'f', b't', b'y', b'p', ..] => Self::Mp4,
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Npy,
            // A dtype, and then a shape that is empty or starts with a dimension.
            [0x08, 1..=33, 0x12, 0, ..] | [0x08, 1..=33, 0x12, _, 0x12, ..] => Self::Tensor,
            _ => Self::Binary,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Binary => "binary",
            Self::Jpeg => "jpeg",
            Self::Png => "png",
            Self::Gif => "gif",
            Self::Webp => "webp",
            Self::Bmp => "bmp",
            Self::Wav => "wav",
            Self::Flac => "flac",
            Self::Ogg => "ogg",
            Self::Mp4 => "mp4",
            Self::Npy => "npy",
            Self::Tensor => "tensor",
        }
    }
}

fn is_text(bytes: &[u8]) -> bool {
    let is_control = |byte: u8| byte < b' ' && byte != ESCAPE && !(b'\t'..=b'\r').contains(&byte);
    // A block is tested without a branch for each byte, and binary data is still given up early.
    let has_control = |block: &[u8]| block.iter().fold(false, |found, byte| found | is_control(*byte));
    !bytes.chunks(64).any(has_control) && str::from_utf8(bytes).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_wins_over_a_signature() {
        assert_eq!(Content::detect(b"GIF89a is a format\r\n"), Content::Text);
        assert_eq!(Content::detect(b"GIF89a\x01\0\x01\0"), Content::Gif);
        assert_eq!(Content::detect(b"caf\xe9"), Content::Binary);
    }
}
