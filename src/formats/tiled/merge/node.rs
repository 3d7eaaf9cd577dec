//! Where each element of a map in XML, or each object of one in JSON, lies in its text.

use std::collections::BTreeMap;
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use serde_json::value::RawValue;

use crate::error::Result;
use crate::formats::common::json;
use crate::formats::tiled::kept::Syntax;
use crate::formats::tiled::xml;

/// An attribute of an element, or a member of an object.
pub(super) struct Field {
    pub(super) name: String,
    /// The text that it stands for, or `""` if it is a list or an object.
    pub(super) text: String,
    /// Where its value is written: between the quotes in XML, and with any quotes in JSON.
    pub(super) value: Range<usize>,
}

#[derive(Default)]
pub(super) struct Node {
    /// The element's name, or the key of the member that holds the object.
    pub(super) tag: String,
    pub(super) range: Range<usize>,
    /// What lies between an element's tags, unless it has only one.
    pub(super) content: Option<Range<usize>>,
    pub(super) fields: Vec<Field>,
    /// The nodes in it, less those of single tiles.
    pub(super) children: Vec<Node>,
}

impl Node {
    /// The root of a map that an import has accepted, and so is well formed and not too deep.
    pub(super) fn parse(text: &str, syntax: Syntax) -> Result<Self> {
        match syntax {
            Syntax::Xml => parse_xml(text),
            Syntax::Json => parse_json(text, "map", text.trim_end_matches('\x1A').trim()),
        }
    }

    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// A field's text, or `""`.
    pub(super) fn text(&self, name: &str) -> &str {
        self.field(name).map_or("", |field| &field.text)
    }

    pub(super) fn number(&self, name: &str) -> Option<i64> {
        self.text(name).trim().parse::<f64>().ok().map(|number| number as i64)
    }

    pub(super) fn is_layer(&self) -> bool {
        ["layer", "objectgroup", "imagelayer", "group", "layers"].contains(&&*self.tag)
    }

    pub(super) fn is_tile_layer(&self) -> bool {
        self.tag == "layer" || self.tag == "layers" && self.text("type") == "tilelayer"
    }

    pub(super) fn is_object(&self) -> bool {
        self.tag == "object" || self.tag == "objects"
    }

    /// The layers in it at any depth, in the file's order.
    pub(super) fn layers(&self) -> Vec<&Self> {
        let layers = self.children.iter().filter(|child| child.is_layer());
        layers.flat_map(|layer| [vec![layer], layer.layers()].concat()).collect()
    }

    /// The objects of its layers, each with its layer.
    pub(super) fn objects(&self) -> impl Iterator<Item = (&Self, &Self)> {
        self.layers().into_iter().flat_map(|layer| {
            layer
                .children
                .iter()
                .filter(|child| child.is_object())
                .map(move |object| (object, layer))
        })
    }

    /// The value of each property in it that refers to an object, with that object's id.
    pub(super) fn references(&self) -> Vec<(&Field, i64)> {
        let own = self.field("value").zip(self.number("value"));
        let own = own.filter(|_| self.text("type") == "object");
        own.into_iter().chain(self.children.iter().flat_map(Self::references)).collect()
    }

    /// How many properties in it refer to each object.
    pub(super) fn reference_counts(&self) -> BTreeMap<i64, usize> {
        let mut counts = BTreeMap::new();
        self.references().into_iter().for_each(|(_, id)| *counts.entry(id).or_default() += 1);
        counts
    }
}

/// Where a slice of `text` lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn parse_xml(text: &str) -> Result<Node> {
    let (mut reader, mut open) = (quick_xml::Reader::from_str(text), Vec::<Node>::new());
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(xml::malformed)?;
        let end = reader.buffer_position() as usize;
        let node = match event {
            Event::Start(tag) => {
                open.push(Node { content: Some(end..end), ..element(text, &tag, start..end)? });
                continue;
            }
            Event::Empty(tag) => element(text, &tag, start..end)?,
            Event::End(_) => {
                let node = open.pop().unwrap_or_default();
                let content = node.content.as_ref().map(|content| content.start..start);
                Node { range: node.range.start..end, content, ..node }
            }
            Event::Eof => return Err(xml::bad("the file ends before `</map>`")),
            _ => continue,
        };
        match open.last_mut() {
            Some(parent) if node.tag == "tile" && parent.tag != "tileset" => {}
            Some(parent) => parent.children.push(node),
            None => return Ok(node),
        }
    }
}

fn element(text: &str, tag: &BytesStart<'_>, range: Range<usize>) -> Result<Node> {
    let mut values = xml::attributes(tag)?;
    let fields = tag.attributes().flatten().map(|attribute| {
        let (name, value) = (attribute.key.0.to_owned(), range_in(tag, &attribute.value));
        // The tag's text starts after its `<`.
        let value = range.start + 1 + value.start..range.start + 1 + value.end;
        debug_assert_eq!(text[value.clone()], *attribute.value);
        Field { text: values.remove(&name).unwrap_or_default(), name, value }
    });
    Ok(Node { tag: tag.name().0.into(), fields: fields.collect(), range, ..Node::default() })
}

fn parse_json(text: &str, tag: &str, object: &str) -> Result<Node> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(object).map_err(json::error)?;
    let mut members: Vec<_> =
        members.into_iter().map(|(name, value)| (name, value.get())).collect();
    members.sort_by_key(|(_, value)| value.as_ptr());
    let mut node = Node { tag: tag.into(), range: range_in(text, object), ..Node::default() };
    for (name, value) in members {
        let (plain, items): (String, Vec<&RawValue>) = match value.as_bytes()[0] {
            _ if name == "data" && ["layers", "chunks"].contains(&tag) => Default::default(),
            b'[' => (String::new(), serde_json::from_str(value).map_err(json::error)?),
            b'{' => (String::new(), vec![serde_json::from_str(value).map_err(json::error)?]),
            b'"' => (serde_json::from_str(value).map_err(json::error)?, Vec::new()),
            _ => (value.into(), Vec::new()),
        };
        for item in items.into_iter().map(RawValue::get).filter(|item| item.starts_with('{')) {
            node.children.push(parse_json(text, &name, item)?);
        }
        node.fields.push(Field { name, text: plain, value: range_in(text, value) });
    }
    Ok(node)
}
