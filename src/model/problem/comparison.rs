//! The flags of the default comparison.

use crate::model::{Refusal, refuse, text};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub case_sensitive: bool,
    pub space_sensitive: bool,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

impl Comparison {
    /// Where flags conflict, the last one wins.
    pub fn from_flags(flags: &[String]) -> Result<Self, Refusal> {
        let mut parsed = Self::default();
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let mut tolerance = || -> Result<_, Refusal> {
                match flags.next().and_then(|number| number.parse::<f64>().ok()) {
                    Some(number) if number.is_finite() && number >= 0.0 => Ok(Some(number)),
                    _ => refuse!("{flag} must be followed by a number that is not negative"),
                }
            };
            match flag.as_str() {
                "case_sensitive" => parsed.case_sensitive = true,
                "space_change_sensitive" => parsed.space_sensitive = true,
                "float_absolute_tolerance" => parsed.absolute_tolerance = tolerance()?,
                "float_relative_tolerance" => parsed.relative_tolerance = tolerance()?,
                "float_tolerance" => {
                    parsed.absolute_tolerance = tolerance()?;
                    parsed.relative_tolerance = parsed.absolute_tolerance;
                }
                _ => refuse!(
                    "the default comparison has no flag `{}`; it has case_sensitive, \
                     space_change_sensitive, float_tolerance, float_absolute_tolerance and \
                     float_relative_tolerance",
                    text::cut(flag, 60)
                ),
            }
        }
        Ok(parsed)
    }
}
