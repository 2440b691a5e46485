//! The patterns of `submissions.yaml`: `*` within one name, and `{a,b}`.

use crate::model::{Result, refuse, text};

const MAX_BYTES: usize = 500;

pub struct Glob(Vec<Piece>);

enum Piece {
    Star,
    /// Plain text is a choice of one.
    OneOf(Vec<String>),
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self> {
        let shown = text::cut(pattern, 60);
        if pattern.len() > MAX_BYTES {
            refuse!(TooLarge: "the pattern `{shown}` is over {MAX_BYTES} bytes long; split it up");
        }
        let mut pieces = Vec::new();
        let mut rest = pattern.trim_end_matches('/');
        while let Some((plain, after)) = rest.split_once(['*', '{']) {
            pieces.push(Piece::OneOf(vec![plain.into()]));
            let is_star = rest[plain.len()..].starts_with('*');
            rest = match after.split_once('}') {
                _ if is_star && !after.starts_with('*') => {
                    pieces.push(Piece::Star);
                    after
                }
                Some((choices, after)) if !is_star && !choices.contains(['{', '*']) => {
                    pieces
                        .push(Piece::OneOf(choices.split(',').map(|c| c.trim().into()).collect()));
                    after
                }
                _ => refuse!("the pattern `{shown}` is not supported; use only `*` and `{{a,b}}`"),
            };
        }
        pieces.push(Piece::OneOf(vec![rest.into()]));
        Ok(Self(pieces))
    }

    /// The shortest start of `path` that matches: the whole of it, or a folder that it is in.
    /// This takes time in proportion to the lengths of the two, multiplied.
    pub fn find<'a>(&self, path: &'a str) -> Option<&'a str> {
        let bytes = path.as_bytes();
        // Whether the pieces so far can match just so many bytes.
        let mut ends = vec![false; bytes.len() + 1];
        ends[0] = true;
        for piece in &self.0 {
            match piece {
                Piece::Star => {
                    (0..bytes.len()).for_each(|at| ends[at + 1] |= ends[at] && bytes[at] != b'/')
                }
                Piece::OneOf(choices) => {
                    for at in (0..ends.len()).rev() {
                        if std::mem::take(&mut ends[at]) {
                            let fits =
                                choices.iter().filter(|c| bytes[at..].starts_with(c.as_bytes()));
                            fits.for_each(|choice| ends[at + choice.len()] = true);
                        }
                    }
                }
            }
        }
        let is_whole = |&end: &usize| ends[end] && bytes.get(end).is_none_or(|&next| next == b'/');
        (1..ends.len()).find(is_whole).map(|end| &path[..end])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    /// Tries every way, for a pattern whose choices are all `{a,bb,}`.
    fn matches(pattern: &str, path: &str) -> bool {
        if let Some(rest) = pattern.strip_prefix("{a,bb,}") {
            ["a", "bb", ""].iter().any(|choice| matches(&format!("{choice}{rest}"), path))
        } else if let Some(rest) = pattern.strip_prefix('*') {
            (0..=path.find('/').unwrap_or(path.len())).any(|skip| matches(rest, &path[skip..]))
        } else if pattern.is_empty() {
            path.is_empty() || path.starts_with('/')
        } else {
            path.starts_with(&pattern[..1]) && matches(&pattern[1..], &path[1..])
        }
    }

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn it_agrees_with_trying_every_way(
            pattern in "[ab]\\*?((/?[ab]|\\{a,bb,\\})\\*?){0,4}",
            path in "[ab]{1,4}(/[ab]{1,3}){0,2}",
        ) {
            prop_assert_eq!(Glob::new(&pattern).unwrap().find(&path).is_some(), matches(&pattern, &path));
        }

        #[test]
        fn what_any_pattern_finds_is_the_path_or_a_folder_of_it(
            pattern in "[é*{},/ ]{0,8}",
            path in "é{1,2}(/é{1,2}){0,2}",
        ) {
            if let Some(found) = Glob::new(&pattern).ok().and_then(|glob| glob.find(&path)) {
                prop_assert!(crate::model::scoring::is_within(&path, found));
            }
        }
    }
}
