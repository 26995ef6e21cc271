//! Puts the scan's proposals to the grammar, and remembers the answers.

use super::hole::Hole;
use super::phrases::Composer;
use super::scan::{Keys, Scan};
use super::shape::{Annotate, Shape, StandIn};
use super::{Budget, Kind, parse_within};
use std::sync::Arc;

/// Shapes are parsed in batches of about this many bytes, which bounds tree-sitter's memory.
const BATCH_BYTES: usize = 64 << 10;
/// The cache starts afresh when its keys pass this size, so that memory follows the largest input.
const REMEMBERED_BYTES: usize = 256 << 10;
/// A longer shape is hardly repeated, and is most likely many damaged statements.
const MAX_SHAPE_BYTES: usize = 128 << 10;
/// Once this much is refused, the text is too damaged for shapes to be worth trying.
const MAX_REFUSED_BYTES: usize = 128 << 10;

type Verdict<N> = Option<Arc<Shape<N>>>;

/// A parser that keeps the shapes of one text for the next.
pub struct ShapeCache<A: Annotate> {
    /// What is done with each new shape.
    pub annotator: A,
    /// Whether to use rayon's threads for text that has many unusual shapes.
    pub parallel: bool,
    /// Most texts need none.
    pub(super) parser: Option<tree_sitter::Parser>,
    known: Keys,
    /// By known key. Refusals are not believed, since a limit may have caused them.
    verdicts: Vec<Verdict<A::Note>>,
}

impl<A: Annotate> ShapeCache<A> {
    /// A cache that knows no shapes yet.
    pub fn new(annotator: A) -> Self {
        Self {
            annotator,
            parallel: false,
            parser: None,
            known: Keys::default(),
            verdicts: Vec::new(),
        }
    }

    /// The shape of each proposal, if the grammar agrees that it is one statement.
    pub(super) fn judge(&mut self, text: &str, scan: &mut Scan) -> Vec<Verdict<A::Note>> {
        let known = |key| self.verdicts.get(self.known.find(key)? as usize)?.clone();
        let recall = |key| known(key).or_else(|| brace(key));
        let mut verdicts: Vec<_> = scan.keys.iter().map(recall).collect();
        let keys = scan.keys.iter().enumerate();
        let new = Vec::from_iter(keys.filter(|(id, _)| verdicts[*id].is_none()));
        let (mut composer, mut unusual) = (Composer::default(), Vec::new());
        for &(id, key) in &new {
            match composer.nodes(key) {
                Some(nodes) => {
                    let statement = scan.first_of_shape(id, text, nodes);
                    verdicts[id] = Some(Arc::new(Shape::of(statement, &self.annotator)));
                }
                None if key.len() <= MAX_SHAPE_BYTES => unusual.push((id, key)),
                None => {}
            }
        }
        self.parse_shapes(&unusual, &scan.keys, &mut verdicts);
        if self.verdicts.is_empty() || self.known.size() > REMEMBERED_BYTES {
            self.start_afresh(std::mem::take(&mut scan.keys), &verdicts);
        } else {
            self.remember(&new, &verdicts);
        }
        verdicts
    }

    fn parse_shapes(
        &mut self,
        unusual: &[(usize, &[u8])],
        keys: &Keys,
        verdicts: &mut [Verdict<A::Note>],
    ) {
        let mut batch_bytes = 0;
        let batches: Vec<_> = unusual
            .split_inclusive(|(_, key)| {
                batch_bytes = if batch_bytes < BATCH_BYTES {
                    batch_bytes
                } else {
                    0
                } + key.len();
                batch_bytes >= BATCH_BYTES
            })
            .collect();
        let annotator = &self.annotator;
        let parse = |parser: &mut _, batch: &[_]| judge_batch(parser, batch, annotator);
        let (mut waiting, mut wave_size) = (&batches[..], 1);
        let (mut refused_bytes, mut judged) = (0, 0);
        // Waves double, so that hopeless text costs little and sound text keeps all cores busy.
        'waves: while !waiting.is_empty() {
            let wave;
            (wave, waiting) = waiting.split_at(wave_size.min(waiting.len()));
            wave_size *= 2;
            let parsed = crate::parallel::map_with_parser(
                self.parser.get_or_insert_with(super::parser),
                self.parallel,
                wave.to_vec(),
                parse,
            );
            for verdict in parsed.into_iter().flatten() {
                let (id, key) = unusual[judged];
                judged += 1;
                refused_bytes += if verdict.is_none() { key.len() } else { 0 };
                verdicts[id] = verdict;
                if refused_bytes > MAX_REFUSED_BYTES {
                    // Known shapes go too: what earlier texts taught must change no result.
                    for (verdict, key) in verdicts.iter_mut().zip(keys.iter()).skip(id) {
                        *verdict = brace(key);
                    }
                    break 'waves;
                }
            }
        }
    }

    fn start_afresh(&mut self, keys: Keys, verdicts: &[Verdict<A::Note>]) {
        (self.known, self.verdicts) = match keys.size() > REMEMBERED_BYTES {
            true => Default::default(),
            false => (keys, verdicts.to_vec()),
        };
    }

    fn remember(&mut self, new: &[(usize, &[u8])], verdicts: &[Verdict<A::Note>]) {
        for &(id, key) in new {
            if verdicts[id].is_some() && self.known.size() <= REMEMBERED_BYTES {
                self.known.draft().extend_from_slice(key);
                let place = self.known.finish_draft() as usize;
                self.verdicts
                    .resize(self.verdicts.len().max(place + 1), None);
                self.verdicts[place] = verdicts[id].clone();
            }
        }
    }
}

fn brace<N: Default>(key: &[u8]) -> Verdict<N> {
    match key {
        b"{" => Some(Arc::new(Shape::leaf(Kind::OpenBrace, 1))),
        b"}" => Some(Arc::new(Shape::leaf(Kind::CloseBrace, 1))),
        _ => None,
    }
}

/// A bad shape can spoil its neighbours, so a shape is refused only when it fails alone.
fn judge_batch<A: Annotate>(
    parser: &mut tree_sitter::Parser,
    batch: &[(usize, &[u8])],
    annotator: &A,
) -> Vec<Verdict<A::Note>> {
    let mut verdicts = parse_batch(parser, batch, annotator);
    for (verdict, alone) in verdicts.iter_mut().zip(batch.chunks(1)) {
        if verdict.is_none() && batch.len() > 1 {
            *verdict = parse_batch(parser, alone, annotator).pop().flatten();
        }
    }
    verdicts
}

fn parse_batch<A: Annotate>(
    parser: &mut tree_sitter::Parser,
    batch: &[(usize, &[u8])],
    annotator: &A,
) -> Vec<Verdict<A::Note>> {
    let mut text = Vec::new();
    let mut stand_ins = Vec::new();
    let mut places = Vec::with_capacity(batch.len());
    for (_, key) in batch {
        let (start, first_hole) = (text.len(), stand_ins.len());
        for &byte in *key {
            let Some(hole) = Hole::from_marker(byte) else {
                text.push(byte);
                continue;
            };
            let range = text.len()..text.len() + hole.stand_in().len();
            text.extend_from_slice(hole.stand_in().as_bytes());
            stand_ins.push(StandIn { hole, range });
        }
        places.push((start..text.len(), first_hole..stand_ins.len()));
        text.push(b'\n');
    }
    let text = String::from_utf8(text).expect("the scan cuts text between characters");
    let Ok(tree) = parse_within(parser, text.as_bytes(), &mut Budget::default()) else {
        return vec![None; batch.len()];
    };

    let mut cursor = tree.walk();
    cursor.goto_first_child();
    let judge = |(range, holes): (std::ops::Range<usize>, _)| {
        while cursor.node().start_byte() < range.start && cursor.goto_next_sibling() {}
        let node = cursor.node();
        let kind = Kind::of(node);
        let whole = (kind.is_statement() || kind.is_trivia()) && kind != Kind::Block;
        if !whole || node.byte_range() != range || node.has_error() {
            return None;
        }
        let holes: &[StandIn] = &stand_ins[holes];
        let shape = Shape::copy(&mut cursor, &text, holes, annotator)?;
        // A body is items of its own, unless the scan missed the header, as in `.entry$k() { }`.
        let is_header = holes.last().is_some_and(|it| matches!(it.hole, Hole::Body));
        (shape.has_body == is_header).then(|| Arc::new(shape))
    };
    places.into_iter().map(judge).collect()
}
