//! Parses HTML without keeping it, to find out what the sanitiser would have to build.
//!
//! A parser opens every unclosed `<b>` again in each later paragraph, so a short text can make a huge
//! tree. Only the parser's own rules tell how large, so this runs it and stops at the limits.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ParseOpts, QualName, local_name, ns};

const MAX_DEPTH: usize = 200;
/// The limit on the elements and their attributes, in which an element counts as [`ELEMENT_BYTES`].
const MAX_BYTES: usize = 4 << 20;
const ELEMENT_BYTES: usize = 64;
/// Elements that mean something to a reader, and that the sanitiser removes.
const REMOVED: [&str; 8] = ["svg", "math", "iframe", "object", "embed", "video", "audio", "canvas"];

#[derive(Default)]
pub struct Survey {
    bytes: Cell<usize>,
    depth: Cell<usize>,
    /// The `src` of each image.
    pub images: RefCell<BTreeSet<String>>,
    pub removed: RefCell<BTreeSet<String>>,
}

impl Survey {
    /// The error says which limit `html` is over.
    pub fn of(html: &str) -> Result<Self, String> {
        let survey = Self::default();
        let context = QualName::new(None, ns!(html), local_name!("div"));
        let mut parser =
            html5ever::parse_fragment(&survey, ParseOpts::default(), context, Vec::new(), false);
        for piece in html.split_inclusive('>') {
            parser.process(piece.into());
            if survey.depth.get() > MAX_DEPTH {
                return Err(format!(
                    "it is nested more than {MAX_DEPTH} deep; close the tags or groups that are left open"
                ));
            }
            if survey.bytes.get() > MAX_BYTES {
                return Err(
                    "its unclosed tags are repeated in each paragraph, to more than 4 MiB; \
                            close them"
                        .into(),
                );
            }
        }
        drop(parser);
        Ok(survey)
    }
}

pub struct Node {
    name: QualName,
    depth: Cell<usize>,
}

fn node(name: QualName) -> Rc<Node> {
    Rc::new(Node { name, depth: Cell::new(0) })
}

fn unnamed() -> Rc<Node> {
    node(QualName::new(None, ns!(), local_name!("")))
}

impl TreeSink for &Survey {
    type Handle = Rc<Node>;
    type Output = ();
    type ElemName<'a>
        = &'a QualName
    where
        Self: 'a;

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        _: ElementFlags,
    ) -> Rc<Node> {
        let sizes =
            attributes.iter().map(|it| ELEMENT_BYTES / 4 + it.name.local.len() + it.value.len());
        self.bytes.update(|bytes| bytes + ELEMENT_BYTES + sizes.sum::<usize>());
        if REMOVED.contains(&&*name.local) {
            self.removed.borrow_mut().insert(format!("<{}>", &*name.local));
        } else if &*name.local == "img" {
            let sources = attributes.iter().filter(|it| &*it.name.local == "src");
            self.images.borrow_mut().extend(sources.map(|it| it.value.to_string()));
        }
        node(name)
    }

    fn append(&self, parent: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        if let NodeOrText::AppendNode(child) = child {
            child.depth.set(parent.depth.get() + 1);
            self.depth.update(|deepest| deepest.max(child.depth.get()));
        }
    }

    fn append_before_sibling(&self, sibling: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.append(sibling, child);
    }

    fn append_based_on_parent_node(
        &self,
        table: &Rc<Node>,
        _: &Rc<Node>,
        child: NodeOrText<Rc<Node>>,
    ) {
        self.append(table, child);
    }

    fn elem_name<'a>(&'a self, target: &'a Rc<Node>) -> &'a QualName {
        &target.name
    }

    fn same_node(&self, one: &Rc<Node>, other: &Rc<Node>) -> bool {
        Rc::ptr_eq(one, other)
    }

    fn get_template_contents(&self, template: &Rc<Node>) -> Rc<Node> {
        template.clone()
    }

    fn get_document(&self) -> Rc<Node> {
        unnamed()
    }

    fn create_comment(&self, _: StrTendril) -> Rc<Node> {
        unnamed()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Rc<Node> {
        unnamed()
    }

    // The rest would only change a tree, and none is kept.
    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn add_attrs_if_missing(&self, _: &Rc<Node>, _: Vec<Attribute>) {}
    fn remove_from_parent(&self, _: &Rc<Node>) {}
    fn reparent_children(&self, _: &Rc<Node>, _: &Rc<Node>) {}
}
