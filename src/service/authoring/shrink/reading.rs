//! Guesses which numbers of an input are counts, and what each of them counts.

use super::cases::{self, Cases};
use super::text::{Span, Text};

/// The most words on a line that introduces others.
const HEADER_WIDTH: usize = 6;
/// The most counts that are looked at. The rest get their turn as these go.
const MAX_COUNTS: usize = 48;
/// How many stretches of like lines may lie between a count and what it counts.
const REACH: usize = 5;

pub struct Reading {
    pub text: Text,
    pub cases: Option<Cases>,
    pub counts: Vec<Count>,
    /// For each line of a list, the word that says how long the list is.
    pub owners: Vec<Option<usize>>,
}

/// A number that may be the size of something.
pub struct Count {
    pub word: usize,
    pub line: usize,
    pub size: usize,
    /// The lines after its own, to the end of its case.
    pub scope: Span,
    /// None, for a number that is at most a bound on others.
    pub axes: Vec<Axis>,
}

/// Something of which there are as many as a count says, or one fewer.
#[derive(Clone, PartialEq)]
pub enum Axis {
    /// These lines, which are equally wide.
    List(Span),
    /// These lines, though nothing but the count suggests that they belong together.
    Ragged(Span),
    /// The words on each of these lines.
    Columns(Span),
    /// The characters of the one word on each of these lines.
    Letters(Span),
    /// These words, which follow the count on its own line.
    Rest(Span),
}

impl Reading {
    pub fn of(input: Vec<u8>) -> Self {
        let text = Text::new(input);
        let cases = cases::find(&text);
        let whole = [0, text.lines()];
        let bounds = cases.as_ref().map_or(&whole[..], |cases| &cases.bounds).to_vec();
        let owners = vec![None; text.lines()];
        let mut reading = Self { text, cases, counts: Vec::new(), owners };
        for case in bounds.windows(2) {
            for line in case[0]..case[1] {
                if reading.counts.len() >= MAX_COUNTS {
                    return reading;
                }
                reading.read_line(line, &(case[0]..case[1]));
            }
        }
        reading
    }

    /// The count at `word`, if it seems to count anything.
    pub fn count_at(&self, word: usize) -> Option<&Count> {
        self.counts.iter().find(|count| count.word == word && !count.axes.is_empty())
    }

    fn read_line(&mut self, line: usize, case: &Span) {
        let text = &self.text;
        let scope = line + 1..case.end;
        let words = text.words_on(line);
        let holds_values =
            |axis: &Axis| matches!(axis, Axis::Columns(lines) if lines.contains(&line));
        let mut as_wide = self.counts.iter().filter(|count| count.size == words.len());
        if as_wide.any(|count| count.axes.first().is_some_and(holds_values)) {
            return;
        }
        let is_header = words.len() <= HEADER_WIDTH
            && self.owners[line].is_none()
            && (line < case.start + 2
                || self.owners[line - 1].is_some()
                || text.width(line - 1) != words.len()
                || words.len() == 1 && text.size(words.start - 1).is_none());
        let sizes = words.clone().take(HEADER_WIDTH).filter_map(|at| Some((at, text.size(at)?)));
        let sizes: Vec<_> = sizes.collect();
        let stretches = if is_header { stretches(text, scope.clone()) } else { Vec::new() };
        let is_listed = self.owners[line].is_some()
            && [line - 1, line + 1]
                .iter()
                .any(|&next| self.owners.get(next) == Some(&self.owners[line]));
        let mut found = Vec::new();
        for &(word, size) in sizes.iter().filter(|(_, size)| *size > 0) {
            let mut axes = Vec::new();
            if is_header {
                let others = sizes.iter().filter(|(other, _)| *other != word);
                let others: Vec<_> = others.map(|&(_, size)| size).collect();
                axes.extend(lists(&stretches, size, &others).map(Axis::List));
                axes.extend(crosswise(text, &stretches, size, &others));
                if axes.is_empty() && size <= scope.len() {
                    axes.push(Axis::Ragged(scope.start..scope.start + size));
                }
            }
            if size == words.end - word - 1 && word < words.start + 2 && !is_listed {
                axes.push(Axis::Rest(word + 1..words.end));
            }
            if is_header || !axes.is_empty() {
                found.push(Count { word, line, size, scope: scope.clone(), axes });
            }
        }
        // Of `n m` with the same value, it is usually `m` that counts the lines. And a count is
        // surer of the lines right after it than of those further on.
        for count in &found {
            for axis in &count.axes {
                if let Axis::List(lines) = axis
                    && (lines.len() == count.size || self.owners[lines.start].is_none())
                    && (lines.start == scope.start || !self.is_introduced(lines))
                {
                    self.owners[lines.clone()].fill(Some(count.word));
                }
            }
        }
        self.counts.extend(found);
    }

    /// Whether some lines have a count of their own just before them, or are themselves one.
    fn is_introduced(&self, lines: &Span) -> bool {
        let text = &self.text;
        let before = lines.start - 1;
        text.width(before) == 1 && text.size(text.words_on(before).start) == Some(lines.len())
            || lines.len() == 1 && text.width(lines.start) == 1
    }
}

/// The first few runs of equally wide lines.
fn stretches(text: &Text, mut lines: Span) -> Vec<Span> {
    let mut found = Vec::new();
    while !lines.is_empty() && found.len() < REACH {
        let width = text.width(lines.start);
        let end = lines.clone().find(|&line| text.width(line) != width).unwrap_or(lines.end);
        found.extend((width > 0).then_some(lines.start..end));
        lines.start = end;
    }
    found
}

/// Lists of `size` lines, or one fewer as in a tree. A list fills a stretch, or shares it with one
/// line or with a list whose length is among `others`.
fn lists(stretches: &[Span], size: usize, others: &[usize]) -> impl Iterator<Item = Span> {
    let fits = move |stretch: &Span, length: usize| {
        let spare = stretch.len().checked_sub(length).filter(|_| length > 0)?;
        let is_shared = others.contains(&spare) && !others.contains(&stretch.len());
        let head = stretch.start..stretch.end - spare;
        let tail = stretch.start + spare..stretch.end;
        match spare {
            0 => Some(vec![head]),
            _ if is_shared => Some(vec![head, tail]),
            1 if length == size && !others.contains(&stretch.len()) => Some(vec![head, tail]),
            _ => None,
        }
    };
    let short = move |stretch: &Span| fits(stretch, size - 1).filter(|_| size > 2);
    stretches.iter().filter_map(move |lines| fits(lines, size).or_else(|| short(lines))).flatten()
}

/// Lines that have `size` words or characters across.
fn crosswise(text: &Text, stretches: &[Span], size: usize, others: &[usize]) -> Vec<Axis> {
    let mut axes = Vec::new();
    for stretch in stretches.iter().filter(|_| size > 1) {
        let is_as_long = |line: &usize| text.words[text.words_on(*line).start].span.len() == size;
        match text.width(stretch.start) {
            1 => {
                let Some(start) = stretch.clone().take(REACH).find(is_as_long) else { continue };
                let length = (start..stretch.end).take_while(is_as_long).count();
                axes.push(Axis::Letters(start..start + length));
            }
            width if width == size => axes.push(Axis::Columns(stretch.clone())),
            width if width == size - 1 && stretch.len() == 1 && !others.contains(&width) => {
                axes.push(Axis::Columns(stretch.clone()));
            }
            _ => {}
        }
    }
    axes
}
