//! Reads the LaTeX that statements are written in.
//!
//! This is not TeX. [`expand`] does what decides which text there is: comments, conditionals, macros
//! and included files. [`to_html`] then sets that text, and shows as source what it does not know.

mod commands;
mod conditionals;
mod expand;
mod lexer;
mod macros;
mod references;
mod render;
mod tokens;

pub use expand::expand;
pub use render::{title, to_html};
