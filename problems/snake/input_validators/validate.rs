//! Checks a Snake input on standard input. Exits with 42 if it is valid; otherwise names the line
//! and the broken rule, and exits with 43.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::process::ExitCode;

const VALID: u8 = 42;
const INVALID: u8 = 43;

/// A row and a column, counted from 1.
type Cell = (usize, usize);

const GOAL: Cell = (1, 1);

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

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row + 1, column), (row, column + 1), (row - 1, column), (row, column - 1)]
}

/// Whether some sequence of steps over the `open` cells brings the head of `body` to the goal.
fn can_reach_goal(body: Vec<Cell>, mut open: HashSet<Cell>) -> bool {
    let mut distances = HashMap::new();
    let mut cells = VecDeque::from([(GOAL, 0)]);
    while let Some((cell, distance)) = cells.pop_front() {
        if open.remove(&cell) {
            distances.insert(cell, distance);
            cells.extend(neighbours(cell).map(|next| (next, distance + 1)));
        }
    }
    let mut seen = HashSet::new();
    let mut bodies = vec![body];
    while let Some(body) = bodies.pop() {
        if body[0] == GOAL {
            return true;
        }
        // Keeping to cells that connect to the goal, nearest first, leaves most bodies unvisited.
        let mut heads = neighbours(body[0]).to_vec();
        heads.retain(|head| distances.contains_key(head) && !body.contains(head));
        heads.sort_by_key(|head| Reverse(distances[head]));
        let moved = heads.iter().map(|&head| [&[head], &body[..body.len() - 1]].concat());
        bodies.extend(moved.filter(|body| seen.insert(body.clone())));
    }
    false
}

fn validate(input: &[u8]) -> Result<(), String> {
    let mut reader = Reader { rest: input, line: 1 };
    let rows = reader.number("N", 2..=20)?;
    let columns = reader.number("M", 2..=20)?;
    let length = reader.number("L", 2..=8)?;
    let read_cell = |reader: &mut Reader, of: &str| -> Result<Cell, String> {
        let row = reader.number(&format!("the row of {of}"), 1..=rows)?;
        Ok((row, reader.number(&format!("the column of {of}"), 1..=columns)?))
    };

    let mut body = vec![read_cell(&mut reader, "the head")?];
    let head_line = reader.line;
    while body.len() < length {
        let cell = read_cell(&mut reader, "a segment")?;
        if body.contains(&cell) {
            return reader.refuse(&format!("the snake may not cross itself, but does at {cell:?}"));
        }
        if !neighbours(body[body.len() - 1]).contains(&cell) {
            return reader
                .refuse(&format!("segment {cell:?} must share an edge with the one before"));
        }
        body.push(cell);
    }

    let mut open: HashSet<Cell> =
        (1..=rows).flat_map(|row| (1..=columns).map(move |column| (row, column))).collect();
    for _ in 0..reader.number("K", 0..=rows * columns)? {
        let cell = read_cell(&mut reader, "an obstacle")?;
        if body.contains(&cell) {
            return reader.refuse(&format!("obstacle {cell:?} may not lie on the snake"));
        }
        open.remove(&cell);
    }
    reader.end("the K obstacles")?;

    if can_reach_goal(body, open) {
        Ok(())
    } else {
        Err(format!("line {head_line}: the head must be able to reach {GOAL:?}, but cannot"))
    }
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
        assert_eq!(validate(b"\r\n2\t2 2 2\r\n\r\n2 2\n1  0"), Ok(()));
    }

    #[test]
    fn every_truncation_is_refused() {
        let input = b"3 3 2\n2 2\n2 1\n1\n3 3";
        assert_eq!(validate(input), Ok(()));
        assert!((0..input.len()).all(|length| validate(&input[..length]).is_err()));
    }

    #[test]
    fn a_snake_may_not_follow_its_tail_to_the_goal() {
        let refusal = validate(b"2 2 4\n1 2\n2 2\n2 1\n1 1\n0\n").unwrap_err();
        assert_eq!(refusal, "line 2: the head must be able to reach (1, 1), but cannot");
    }
}
