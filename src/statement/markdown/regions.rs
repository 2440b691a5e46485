//! Which parts of a Markdown text are code, addresses and tables.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

pub const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_FOOTNOTES);

#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Prose,
    Table,
    Code,
    /// Where a link or an image leads.
    Address,
}

/// The region of each byte of `source`.
pub fn regions(source: &str) -> Vec<Region> {
    let mut regions = vec![Region::Prose; source.len()];
    let events = Parser::new_ext(source, OPTIONS).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        regions[definition.span.clone()].fill(Region::Address);
    }
    for (event, range) in events {
        match event {
            Event::Start(Tag::Table(_)) => regions[range].fill(Region::Table),
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => regions[range].fill(Region::Code),
            Event::Start(Tag::Link { link_type: LinkType::Autolink, .. }) => {
                regions[range].fill(Region::Address)
            }
            Event::Start(
                Tag::Link { link_type: LinkType::Inline, .. }
                | Tag::Image { link_type: LinkType::Inline, .. },
            ) => {
                let address = source[range.clone()].rfind("](").unwrap_or(0);
                regions[range.start + address..range.end].fill(Region::Address);
            }
            _ => {}
        }
    }
    regions
}
