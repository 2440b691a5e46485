//! Stores a series of documents as differences, so that each costs about as much as it changed.
//!
//! A delta is the new document, compressed by zstd with an earlier one as its prefix. It depends on
//! nothing but the bytes.

use std::io::{self, Read};

use zstd::bulk::Compressor;
use zstd::stream::Decoder;
use zstd::zstd_safe::CParameter;

/// Matches are found up to 128 MiB back, which is the most that a decoder allows by default.
const WINDOW_LOG: u32 = 27;
const STRIDE: u32 = 8;

/// The document that number `number` is compared with. The first, number 1, has none.
///
/// That is usually the one before it. Every 8th goes back 8, every 64th goes back 64, and so on. So
/// reading any of the first 4,096 applies at most 28 deltas, and no change is in more than four.
pub fn base_of(number: u32) -> Option<u32> {
    let earlier = number.checked_sub(1).filter(|&earlier| earlier > 0)?;
    Some(number - STRIDE.pow(earlier.trailing_zeros() / STRIDE.ilog2()))
}

pub fn between(base: &[u8], new: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    compressor.set_parameter(CParameter::WindowLog(WINDOW_LOG))?;
    compressor.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
    // With this, a damaged base gives an error and not a wrong document.
    compressor.set_parameter(CParameter::ChecksumFlag(true))?;
    compressor.compress_with_prefix(new, base)
}

pub fn apply(base: &[u8], delta: &[u8]) -> io::Result<Vec<u8>> {
    let mut new = Vec::with_capacity(base.len());
    Decoder::with_ref_prefix(delta, base)?.read_to_end(&mut new)?;
    Ok(new)
}

#[cfg(test)]
mod tests {
    use std::iter::successors;

    use super::*;
    use crate::model::Blob;

    /// Lines that are as long as a test's JSON, and as hard to compress.
    fn document(numbers: impl Iterator<Item = u32>) -> Vec<u8> {
        let line = |number: u32| {
            let [input, answer] = [number, !number].map(|it| Blob::of(&it.to_le_bytes()).hash);
            format!("secret/{number:<120} {input} {answer}\n").into_bytes()
        };
        numbers.flat_map(line).collect()
    }

    #[test]
    fn every_chain_of_bases_is_short_and_ends_at_the_first() {
        assert_eq!([1, 2, 8, 9, 10, 17, 65].map(base_of)[1..], [1, 7, 1, 9, 9, 1].map(Some));
        for number in 1..=4096 {
            let chain: Vec<_> = successors(Some(number), |&number| base_of(number)).collect();
            assert!(chain.len() <= 29 && chain.ends_with(&[1]), "{chain:?}");
        }
    }

    #[test]
    fn scattered_changes_to_a_large_document_make_a_small_delta() {
        let base = document(0..20_000);
        let new = document((1..20_001).filter(|number| number % 5000 != 7));
        let delta = between(&base, &new).unwrap();
        assert!(delta.len() < 3000, "{} bytes", delta.len());
        assert!(apply(&base, &delta).unwrap() == new);
    }

    #[test]
    fn a_damaged_base_is_noticed() {
        let mut base = document(0..10);
        let delta = between(&base, &document(0..11)).unwrap();
        base[1000] ^= 1;
        assert!(apply(&base, &delta).is_err());
    }
}
