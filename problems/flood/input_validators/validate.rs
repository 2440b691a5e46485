//! Checks a Flood-It input on standard input. Exits with 42 if it is valid; otherwise names the
//! line and the broken rule, and exits with 43.

use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::process::ExitCode;

const VALID: u8 = 42;
const INVALID: u8 = 43;
const MAX_BOARDS: usize = 20;
const MAX_SIDE: usize = 8;
const MAX_COLOUR: usize = 5;

/// The unread input, and the line of the last word read.
struct Reader<'a> {
    rest: &'a [u8],
    line: usize,
}

impl<'a> Reader<'a> {
    /// The next run of bytes between spaces, which is empty at the end of the input.
    fn word(&mut self) -> &'a [u8] {
        let gap = self.rest.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        let (gap, rest) = self.rest.split_at(gap);
        let length = rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        let (word, rest) = rest.split_at(length);
        // An input that ends too soon is blamed on its last word's line, which an editor can show.
        if !word.is_empty() {
            self.line += gap.iter().filter(|&&byte| byte == b'\n').count();
        }
        self.rest = rest;
        word
    }

    /// Reads a number in `range`. Signs and leading zeros are refused, as programs differ on them.
    fn number(&mut self, name: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
        let word = self.word();
        if word.is_empty() {
            return self.refuse(&format!("the input ends where {name} should be"));
        }
        let plain = word.iter().all(u8::is_ascii_digit) && (word[0] != b'0' || word.len() == 1);
        let rule = match String::from_utf8_lossy(word).parse() {
            _ if !plain => "digits only, with no sign or leading zero".to_string(),
            Ok(number) if range.contains(&number) => return Ok(number),
            _ => format!("from {} to {}", range.start(), range.end()),
        };
        self.refuse(&format!("{name} must be {rule}, but is {}", quote(word)))
    }

    fn end(&mut self, last: &str) -> Result<(), String> {
        match self.word() {
            [] => Ok(()),
            word => self.refuse(&format!("nothing may follow {last}, but {} does", quote(word))),
        }
    }

    fn refuse<T>(&self, rule: &str) -> Result<T, String> {
        Err(format!("line {}: {rule}", self.line))
    }
}

/// The start of `word`, made safe to print.
fn quote(word: &[u8]) -> String {
    let (shown, cut) = word.split_at(word.len().min(20));
    format!("`{}{}`", shown.escape_ascii(), if cut.is_empty() { "" } else { "..." })
}

fn validate(input: &[u8]) -> Result<(), String> {
    let mut reader = Reader { rest: input, line: 1 };
    let mut boards = 0;
    while let side @ 1.. = reader.number("N (or the closing 0)", 0..=MAX_SIDE)? {
        boards += 1;
        if boards > MAX_BOARDS {
            return reader.refuse(&format!("there may be at most {MAX_BOARDS} boards"));
        }
        for _ in 0..side * side {
            reader.number("a colour", 0..=MAX_COLOUR)?;
        }
    }
    if boards == 0 {
        return reader.refuse("at least one board must come before the closing 0");
    }
    reader.end("the closing 0")
}

fn main() -> io::Result<ExitCode> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    Ok(ExitCode::from(match validate(&input) {
        Ok(()) => VALID,
        Err(message) => {
            eprintln!("{message}");
            INVALID
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_any_spacing() {
        assert_eq!(validate(b"\r\n 2\t0 1\r\n\r\n2\n3 0"), Ok(()));
    }

    #[test]
    fn every_truncation_is_refused() {
        let input = b"2\n0 1\n2 3\n0";
        assert!((0..input.len()).all(|length| validate(&input[..length]).is_err()));
    }

    #[test]
    fn quoted_words_are_short_and_printable() {
        assert_eq!(quote(b"\x1b[0m\xff"), r"`\x1b[0m\xff`");
        assert_eq!(quote(&[b'7'; 99]), format!("`{}...`", "7".repeat(20)));
    }
}
