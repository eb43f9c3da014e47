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
    Mp3,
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
            [b'I', b'D', b'3', 2..=4, 0, ..] => Self::Mp3,
            [0xff, ..] if starts_with_mp3_frames(bytes) => Self::Mp3,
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
            Self::Mp3 => "mp3",
            Self::Mp4 => "mp4",
            Self::Npy => "npy",
            Self::Tensor => "tensor",
        }
    }
}

/// Raw numbers often look like the header of one frame, so the next header must be where the first says.
fn starts_with_mp3_frames(bytes: &[u8]) -> bool {
    mp3_frame_length(bytes).and_then(|length| mp3_frame_length(bytes.get(length..)?)).is_some()
}

/// The length of the frame of MPEG audio, layer III, whose header starts `bytes`.
fn mp3_frame_length(bytes: &[u8]) -> Option<usize> {
    const MPEG_1_KILOBITS: [u16; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG_2_KILOBITS: [u16; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let [0xff, version, rates, ..] = *bytes else { return None };
    // The lowest bit says whether the frame has a checksum.
    let (kilobits, samples, rate_divisor) = match version | 1 {
        0xfb => (MPEG_1_KILOBITS, 1152, 1),
        0xf3 => (MPEG_2_KILOBITS, 576, 2),
        0xe3 => (MPEG_2_KILOBITS, 576, 4),
        _ => return None,
    };
    let bit_rate = 1000 * usize::from(*kilobits.get(usize::from(rates >> 4).checked_sub(1)?)?);
    let sample_rate = [44_100, 48_000, 32_000].get(usize::from((rates >> 2) & 3))? / rate_divisor;
    let padding = usize::from((rates >> 1) & 1);
    Some(samples / 8 * bit_rate / sample_rate + padding)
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
