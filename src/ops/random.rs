//! Random numbers that depend only on a seed and a position, and so not on the machine or on how the input is batched.
//! Changing them would change every shuffle and split that a user has recorded by its seed.

const ROUNDS: usize = 6;

/// Each purpose has its own sequence for the same seed.
#[derive(Clone, Copy)]
pub enum Purpose {
    Shuffle,
    Split,
}

/// Encrypts a position with a Feistel network whose keys come from the seed.
#[derive(Clone, Copy)]
pub struct Sequence([u32; ROUNDS]);

impl Sequence {
    pub fn new(seed: i64, purpose: Purpose) -> Self {
        let first_round = 1 + purpose as usize * ROUNDS;
        Self(std::array::from_fn(|round| {
            mix(seed as u32 ^ mix((seed >> 32) as u32 ^ mix((first_round + round) as u32)))
        }))
    }

    /// A number from 0 up to 1, with 53 random bits.
    pub fn at(&self, position: u64) -> f64 {
        let (mut low, mut high) = (position as u32, (position >> 32) as u32);
        for [first, second] in self.0.as_chunks().0 {
            high ^= mix(low ^ first);
            low ^= mix(high ^ second);
        }
        (u64::from(high) << 21 | u64::from(low >> 11)) as f64 / (1_u64 << 53) as f64
    }
}

/// A bijection in which every input bit affects every output bit.
fn mix(word: u32) -> u32 {
    let word = (word ^ word >> 16).wrapping_mul(0x7feb_352d);
    let word = (word ^ word >> 15).wrapping_mul(0x846c_a68b);
    word ^ word >> 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_order_that_it_gave_in_the_first_release() {
        let (sequence, mut order) = (Sequence::new(-1, Purpose::Shuffle), Vec::from_iter(0..30));
        order.sort_by(|a, b| sequence.at(*a).total_cmp(&sequence.at(*b)));
        assert_eq!(order[..10], [23, 17, 18, 7, 25, 1, 6, 27, 4, 22]);
    }
}
