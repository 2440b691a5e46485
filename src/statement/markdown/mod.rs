//! Reads Markdown statements.

mod comments;
mod math;
mod regions;
mod render;

pub use comments::without_comments;
pub use render::to_html;
