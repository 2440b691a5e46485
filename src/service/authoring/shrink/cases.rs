//! Finds where the cases of an input begin, if it holds several.

use std::cmp::Reverse;

use super::text::Text;

/// The most lines that a case may have besides those that its first line counts.
const FIXED_LINES: usize = 5;
/// How many words at the start of a case may count its lines.
const COUNTING_WORDS: usize = 3;

pub struct Cases {
    /// Whether the first line says how many there are. If not, they run to a last line such as `0`,
    /// or to the end.
    pub counted: bool,
    /// The first line of each, and then the line after the last.
    pub bounds: Vec<usize>,
}

pub fn find(text: &Text) -> Option<Cases> {
    let end = (0..text.lines()).rfind(|&line| text.width(line) > 0)? + 1;
    let stated = (text.width(0) == 1).then(|| text.size(0)).flatten().filter(|&number| number > 0);
    let have_bodies = |bounds: &Vec<usize>| {
        bounds.windows(2).all(|case| case[1] - case[0] > 1 && counts_something(text, case))
    };
    // Cases of one line each are better read as a list.
    let counted = stated.filter(|&number| number < end - 1).and_then(|number| {
        let by_rule = tilings(text, 1, end).find(|bounds| bounds.len() == number + 1);
        by_rule.or_else(|| by_width(text, number, end).filter(have_bodies))
    });
    let is_nil = |word: usize| text.words[word].number.is_some_and(|number| number <= 0);
    let is_closed = end > 1 && text.words_on(end - 1).all(is_nil);
    let closed = tilings(text, 0, end - 1).filter(|_| is_closed).filter(have_bodies);
    // Some rule may fit any list by chance, so cases whose first lines stand out are believed more.
    let standing_out = |bounds: &[usize]| {
        let cases = bounds.windows(2).filter(|case| case[1] > case[0] + 1);
        cases.filter(|case| text.width(case[0]) != text.width(case[0] + 1)).count()
    };
    let stand_out = |bounds: &[usize]| standing_out(bounds) == bounds.len() - 1;
    let doubt = |bounds: &Vec<usize>| (Reverse(standing_out(bounds)), bounds.len());
    let closed = closed.min_by_key(doubt);
    if let Some(bounds) = counted.filter(|bounds| closed.is_none() || stand_out(bounds)) {
        return Some(Cases { counted: true, bounds });
    }
    let bounds = closed.or_else(|| {
        let open = tilings(text, 0, end).filter(have_bodies).min_by_key(doubt);
        open.filter(|bounds| bounds.len() > 2 && stand_out(bounds))
    })?;
    Some(Cases { counted: false, bounds })
}

/// The ways to cut the lines `start..end` into cases that begin alike, and whose lengths follow by
/// one rule from their first lines: a fixed number, plus some of the numbers there.
fn tilings(text: &Text, start: usize, end: usize) -> impl Iterator<Item = Vec<usize>> {
    let width = if start < end { text.width(start) } else { 0 };
    let choices = (0..1 << width.min(COUNTING_WORDS)).rev();
    let rules = choices.flat_map(|chosen| (0..=FIXED_LINES).map(move |fixed| (chosen, fixed)));
    rules.filter_map(move |(chosen, fixed): (usize, usize)| {
        let mut bounds = vec![start];
        let mut at = start;
        while at < end && text.width(at) == width {
            let words = text.words_on(at).take(COUNTING_WORDS).enumerate();
            let mut counts = words.filter(|(place, _)| chosen >> place & 1 == 1);
            let length = counts.try_fold(fixed, |sum, (_, word)| sum.checked_add(text.size(word)?));
            at = at.checked_add(length.filter(|&length| length > 0)?)?;
            bounds.push(at);
        }
        (at == end).then_some(bounds)
    })
}

/// Cases of several counted parts: each has the same number of lines as wide as its first.
fn by_width(text: &Text, number: usize, end: usize) -> Option<Vec<usize>> {
    let alike: Vec<_> = (1..end).filter(|&line| text.width(line) == text.width(1)).collect();
    let is_even = number <= alike.len() && alike.len() < end - 1 && alike.len() % number == 0;
    is_even.then(|| alike.iter().copied().step_by(alike.len() / number).chain([end]).collect())
}

/// Whether the first of the lines between two bounds has a number that measures the others.
fn counts_something(text: &Text, bounds: &[usize]) -> bool {
    let first = bounds[0];
    let lines = bounds[1] - bounds[0];
    let length = text.words_on(first + 1).next().map(|word| text.words[word].span.len());
    let sizes: Vec<_> = text.words_on(first).filter_map(|word| text.size(word)).collect();
    let is_narrow = text.width(first) <= COUNTING_WORDS + 1;
    is_narrow
        && sizes.iter().any(|&size| {
            (lines > 2 || size == 1) && (lines.saturating_sub(2)..=lines).contains(&size)
                || size == text.width(first + 1) && size != text.width(first)
                || Some(size) == length && size > 1
        })
}
