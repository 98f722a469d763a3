//! Finds the delimiters and line ends of a text, 64 bytes at a time.

use wide::u8x32;

const BLOCK: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Stops<'a> {
    bytes: &'a [u8],
    delimiter: u8,
    block_start: usize,
    /// A bit for each stop in the block that is not yet passed.
    ahead: u64,
}

impl<'a> Stops<'a> {
    /// Those from `start` on.
    #[inline(always)]
    pub fn at(start: usize, bytes: &'a [u8], delimiter: u8) -> Self {
        let rest = &bytes[start..];
        let block: [u8; BLOCK] = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let stops_in = |half: u8x32| {
            let is = |byte| half.simd_eq(u8x32::splat(byte));
            u64::from((is(delimiter) | is(b'\n') | is(b'\r')).to_bitmask())
        };
        let [first, second] = bytemuck::cast(block);
        Self { bytes, delimiter, block_start: start, ahead: stops_in(first) | stops_in(second) << 32 }
    }

    /// Passes the next stop and gives its offset, or the length of the text.
    #[inline(always)]
    pub fn take(&mut self) -> usize {
        while self.ahead == 0 {
            if self.block_start + BLOCK >= self.bytes.len() {
                return self.bytes.len();
            }
            *self = Self::at(self.block_start + BLOCK, self.bytes, self.delimiter);
        }
        let offset = self.block_start + self.ahead.trailing_zeros() as usize;
        self.ahead &= self.ahead - 1;
        offset
    }

    /// Passes every stop before `offset`.
    #[inline]
    pub fn skip_to(&mut self, offset: usize) {
        match offset.checked_sub(self.block_start) {
            Some(passed) if passed < BLOCK => self.ahead &= u64::MAX << passed,
            _ => *self = Self::at(offset, self.bytes, self.delimiter),
        }
    }
}

/// Fills the last block with quotes, which are never stops, whatever the delimiter.
#[cold]
fn padded(rest: &[u8]) -> [u8; BLOCK] {
    let mut block = [b'"'; BLOCK];
    block[..rest.len()].copy_from_slice(rest);
    block
}
