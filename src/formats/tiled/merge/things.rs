//! The layers or the objects of one version of a map by their ids, and giving them other ids.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::node::Node;

/// The new id for each old one.
pub(super) type NewIds = BTreeMap<i64, i64>;

/// Layers and objects each have ids of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Layer,
    Object,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Layer => "layer",
            Self::Object => "object",
        }
    }

    /// The field of the map from which Tiled takes the next id.
    fn counter(self) -> &'static str {
        match self {
            Self::Layer => "nextlayerid",
            Self::Object => "nextobjectid",
        }
    }
}

/// A layer or an object.
pub(super) struct Thing<'a> {
    pub(super) node: &'a Node,
    /// The layer that it is, or is in.
    pub(super) layer: &'a Node,
    pub(super) text: &'a str,
    /// What sort of thing it is: its tag, and those of its fields that an edit seldom changes.
    pub(super) identity: [&'a str; 5],
    /// A hash of each of its fields but the id, and of what lies between its tags. The ids that it refers to
    /// are left out, since a merge may have changed those too.
    pub(super) traits: Vec<u64>,
}

impl<'a> Thing<'a> {
    fn new(node: &'a Node, layer: &'a Node, text: &'a str) -> Self {
        let references = node.references();
        let hash = |(name, range): (&str, Range<usize>)| {
            let (mut hasher, mut start) = (DefaultHasher::new(), range.start);
            for (field, _) in references.iter().filter(|(it, _)| range.contains(&it.value.start)) {
                text[start.min(field.value.start)..field.value.start].hash(&mut hasher);
                start = field.value.end;
            }
            (name, &text[start.min(range.end)..range.end]).hash(&mut hasher);
            hasher.finish()
        };
        let fields = node.fields.iter().filter(|field| field.name != "id");
        let fields = fields.map(|field| (&*field.name, field.value.clone()));
        let traits = fields.chain([(&*node.tag, node.content.clone().unwrap_or(0..0))]).map(hash);
        let [name, class, gid, template] =
            ["name", "type", "gid", "template"].map(|it| node.text(it));
        let identity = [&node.tag, name, class, gid, template];
        Self { node, layer, text: &text[node.range.clone()], identity, traits: traits.collect() }
    }
}

pub(super) struct Things<'a> {
    pub(super) by_id: BTreeMap<i64, Thing<'a>>,
    /// How many properties refer to each. Only objects can be referred to.
    pub(super) references: BTreeMap<i64, usize>,
    kind: Kind,
    text: &'a str,
    root: &'a Node,
}

impl<'a> Things<'a> {
    pub(super) fn new(kind: Kind, text: &'a str, root: &'a Node) -> Self {
        let (nodes, references): (Vec<_>, _) = match kind {
            Kind::Layer => {
                (root.layers().into_iter().map(|layer| (layer, layer)).collect(), BTreeMap::new())
            }
            Kind::Object => (root.objects().collect(), root.reference_counts()),
        };
        let thing = |(node, layer): (&'a Node, _)| {
            Some((node.number("id")?, Thing::new(node, layer, text)))
        };
        Self { by_id: nodes.into_iter().filter_map(thing).collect(), references, kind, text, root }
    }

    /// The ids that no version has used or set aside, in order.
    pub(super) fn free_ids(versions: &[Self; 3]) -> impl FnMut() -> i64 + use<> {
        let first_free = |things: &Self| {
            let after_last = things.by_id.keys().next_back().map(|id| id.saturating_add(1));
            things.root.number(things.kind.counter()).max(after_last)
        };
        let mut next = versions.iter().filter_map(first_free).max().unwrap_or(1);
        move || {
            let id = next;
            next = next.saturating_add(1);
            id
        }
    }

    /// Returns the map's text with the new ids, in its references to objects too.
    pub(super) fn renumbered(&self, ids: &NewIds) -> String {
        let own = |(old, &new)| Some((self.by_id.get(old)?.node.field("id")?, new));
        let mut edits: Vec<_> = ids.iter().filter_map(own).collect();
        if self.kind == Kind::Object {
            let references = self.root.references().into_iter();
            edits.extend(references.filter_map(|(field, old)| Some((field, *ids.get(&old)?))));
        }
        let (counter, least) =
            (self.kind.counter(), ids.values().max().map(|id| id.saturating_add(1)));
        let raised = least.filter(|&least| self.root.number(counter) < Some(least));
        edits.extend(self.root.field(counter).zip(raised));

        edits.sort_by_key(|(field, _)| field.value.start);
        let (mut text, mut copied) = (String::new(), 0);
        for (field, id) in edits {
            text.extend([&self.text[copied..field.value.start], &id.to_string()]);
            copied = field.value.end;
        }
        text + &self.text[copied..]
    }

    /// How often each number is a member of a class, if the map is in JSON. Those members have no types, so
    /// any of them may refer to an object.
    pub(super) fn members_of_classes(&self) -> BTreeMap<i64, usize> {
        fn add(node: &Node, is_in_class: bool, counts: &mut BTreeMap<i64, usize>) {
            let is_in_class = is_in_class || node.tag == "value" && node.field("type").is_none();
            let fields = node.fields.iter().filter(|_| is_in_class);
            for number in fields.filter_map(|field| field.text.parse().ok()) {
                *counts.entry(number).or_default() += 1;
            }
            node.children.iter().for_each(|child| add(child, is_in_class, counts));
        }
        let mut counts = BTreeMap::new();
        if self.kind == Kind::Object {
            add(self.root, false, &mut counts);
        }
        counts
    }
}
