//! The default comparison of an output with an answer: token by token, ignoring ASCII case.
//!
//! Both sides stream, and may hold any bytes. Memory is constant, however long a token is.

use std::io::{self, BufRead};

use crate::model::text;

/// Tokens are read in pieces of at most this many bytes.
const PIECE: usize = 16 << 10;
/// How much of a token a message quotes.
const QUOTED: usize = 40;

/// The first place where an output is wrong.
#[derive(Debug, PartialEq)]
pub struct Difference {
    /// In the output, from 1.
    pub line: u64,
    pub message: String,
}

pub fn compare(answer: impl BufRead, output: impl BufRead) -> io::Result<Option<Difference>> {
    let (mut answer, mut output) = (Side::new(answer), Side::new(output));
    loop {
        skip_identical_tokens(&mut answer, &mut output)?;
        let last_line = output.line - u64::from(output.column == 1 && output.line > 1);
        answer.skip_space()?;
        output.skip_space()?;
        let (line, column) = (output.line, output.column);
        let Some(cut_before) = compare_token(&mut answer, &mut output)? else {
            if answer.piece.is_empty() && answer.at_end()? && output.at_end()? {
                return Ok(None);
            }
            continue;
        };
        let (expected, got) = (&answer.piece, &output.piece);
        let from = common_prefix(expected, got).saturating_sub(QUOTED / 2);
        let quote = |piece: &[u8]| quote(piece, from, cut_before);
        let place = match column {
            ..80 => format!("line {line}"),
            _ => format!("line {line}, column {column}"),
        };
        return Ok(Some(match (expected.is_empty(), got.is_empty()) {
            (false, true) if !cut_before && output.printed_nothing => Difference {
                line: 1,
                message: format!("expected {}, but nothing was printed", quote(expected)),
            },
            (false, true) if !cut_before => Difference {
                line: last_line,
                message: format!(
                    "line {}: expected {}, but the output ended",
                    answer.line,
                    quote(expected)
                ),
            },
            (true, false) if !cut_before => Difference {
                line,
                message: format!("{place}: expected no more output, got {}", quote(got)),
            },
            _ => Difference {
                line,
                message: format!("{place}: expected {}, got {}", quote(expected), quote(got)),
            },
        }));
    }
}

/// Reads one token from each side. If they differ, the pieces in which they do are left in place,
/// and the result says whether earlier pieces came before them.
fn compare_token(
    answer: &mut Side<impl BufRead>,
    output: &mut Side<impl BufRead>,
) -> io::Result<Option<bool>> {
    let mut cut_before = false;
    loop {
        answer.read_piece()?;
        output.read_piece()?;
        if !answer.piece.eq_ignore_ascii_case(&output.piece) {
            return Ok(Some(cut_before));
        }
        if answer.piece.len() < PIECE {
            return Ok(None);
        }
        cut_before = true;
    }
}

/// Passes over whole tokens for as long as the buffered bytes are the same, which is much faster
/// than reading them one by one.
fn skip_identical_tokens(
    answer: &mut Side<impl BufRead>,
    output: &mut Side<impl BufRead>,
) -> io::Result<()> {
    let expected = answer.reader.fill_buf()?;
    let same = &expected[..common_prefix(expected, output.reader.fill_buf()?)];
    let whole_tokens = same.iter().rposition(|&byte| is_space(byte)).map_or(0, |last| last + 1);
    answer.advance(whole_tokens)?;
    output.advance(whole_tokens)
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(32).zip(b.chunks_exact(32)).take_while(|(a, b)| a == b).count();
    let start = blocks * 32;
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}

/// Unlike `u8::is_ascii_whitespace`, this includes the vertical tab, as the package format does.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn quote(piece: &[u8], from: usize, cut_before: bool) -> String {
    let shown = &piece[from..piece.len().min(from + 4 * (QUOTED + 1))];
    let mark = if cut_before || from > 0 { "…" } else { "" };
    format!("{mark}{}", text::printable(&text::cut(&text::from_bytes(shown), QUOTED)))
}

/// One of the two streams, and the place reached in it.
struct Side<R> {
    reader: R,
    line: u64,
    column: u64,
    /// The token last read, or its last piece.
    piece: Vec<u8>,
    printed_nothing: bool,
}

impl<R: BufRead> Side<R> {
    fn new(reader: R) -> Self {
        Self { reader, line: 1, column: 1, piece: Vec::new(), printed_nothing: true }
    }

    fn at_end(&mut self) -> io::Result<bool> {
        Ok(self.reader.fill_buf()?.is_empty())
    }

    /// Passes over `length` bytes that are already buffered.
    fn advance(&mut self, length: usize) -> io::Result<()> {
        let passed = &self.reader.fill_buf()?[..length];
        match memchr::memrchr(b'\n', passed) {
            Some(last) => {
                self.line += memchr::memchr_iter(b'\n', passed).count() as u64;
                self.column = (length - last) as u64;
            }
            None => self.column += length as u64,
        }
        self.printed_nothing &= length == 0;
        self.reader.consume(length);
        Ok(())
    }

    fn skip_space(&mut self) -> io::Result<()> {
        loop {
            match self.reader.fill_buf()?.iter().take_while(|&&byte| is_space(byte)).count() {
                0 => return Ok(()),
                length => self.advance(length)?,
            }
        }
    }

    fn read_piece(&mut self) -> io::Result<()> {
        self.piece.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            let room = PIECE - self.piece.len();
            match buffer.iter().take(room).take_while(|&&byte| !is_space(byte)).count() {
                0 => return Ok(()),
                length => {
                    self.piece.extend_from_slice(&buffer[..length]);
                    self.advance(length)?;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    fn check(answer: &[u8], output: &[u8], buffer: usize) -> Option<Difference> {
        let side = |bytes| BufReader::with_capacity(buffer, bytes);
        compare(side(answer), side(output)).unwrap()
    }

    fn tokens(bytes: &[u8]) -> Vec<Vec<u8>> {
        let pieces = bytes.split(|byte| b" \t\n\x0b\x0c\r".contains(byte));
        pieces.filter(|token| !token.is_empty()).map(<[u8]>::to_ascii_lowercase).collect()
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn agrees_with_splitting_into_tokens(
            start in "(?-u)[aA1 \n]{0,80}",
            ends in prop::array::uniform2(prop::string::bytes_regex("(?-u)[aA \n\x0b\x00\\xff]{0,4}").unwrap()),
            buffer in 1..100usize,
        ) {
            let [answer, output] = ends.map(|end| [start.as_bytes(), &end].concat());
            prop_assert_eq!(check(&answer, &output, buffer).is_none(), tokens(&answer) == tokens(&output));
        }
    }

    #[test]
    fn says_where_and_how_the_output_differs() {
        for (output, message) in [
            ("1 2\n4\n", "line 2: expected 3, got 4"),
            ("1\n\n2 3 x", "line 3: expected no more output, got x"),
            ("1 2\n", "line 2: expected 3, but the output ended"),
            ("", "expected 1, but nothing was printed"),
            ("1 2 \x1b[2J", "line 1: expected 3, got \\x1b[2J"),
        ] {
            assert_eq!(check(b"1 2\n3\n", output.as_bytes(), 64).unwrap().message, message);
        }
    }

    #[test]
    fn a_token_may_be_longer_than_any_buffer() {
        for length in [PIECE - 1, PIECE, PIECE + 1, 3 * PIECE] {
            let token = vec![b'7'; length];
            let with = |end: &[u8]| [&token, end].concat();
            assert_eq!(check(&with(b"\n"), &token, 1000), None);
            for (answer, output) in [(b"1", b"2"), (b"1", b" "), (b" ", b"1")] {
                assert!(check(&with(answer), &with(output), 1000).unwrap().message.len() < 200);
            }
        }
    }
}
