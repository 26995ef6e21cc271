//! The captures of unfinished matches, as lists that share their beginnings.

use ptx_tree_syntax::Span;
use std::cmp::Reverse;

/// A list of captures, by its last link.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Trail(u32);

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub span: Span,
    pub item: u32,
    pub node: u32,
    pub index: u16,
    previous: Trail,
    length: u32,
}

pub(super) struct Trails {
    /// The first is the empty list.
    links: Vec<Link>,
}

impl Trail {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Trails {
    pub fn new() -> Self {
        Self {
            links: vec![Link::default()],
        }
    }

    #[inline]
    pub fn last(&self, trail: Trail) -> &Link {
        &self.links[trail.0 as usize]
    }

    #[inline]
    pub fn extend(
        &mut self,
        previous: Trail,
        span: Span,
        item: u32,
        node: u32,
        index: u16,
    ) -> Trail {
        let length = self.last(previous).length + 1;
        self.links.push(Link {
            span,
            item,
            node,
            index,
            previous,
            length,
        });
        Trail(self.links.len() as u32 - 1)
    }

    /// The latest list so far, for [`Trails::forget_after`].
    pub fn newest(&self) -> Trail {
        Trail(self.links.len() as u32 - 1)
    }

    pub fn forget_after(&mut self, trail: Trail) {
        self.links.truncate(trail.0 as usize + 1);
    }

    pub fn backwards(&self, trail: Trail) -> impl Iterator<Item = &Link> {
        let links = std::iter::successors(Some(self.last(trail)), |link| {
            Some(self.last(link.previous))
        });
        links.take(self.last(trail).length as usize)
    }

    /// Whether `long` has every capture of `short`. From the back, most answers take one step.
    pub fn contains(&self, long: Trail, short: Trail, steps_left: &mut i64) -> bool {
        let (mut own_rest, mut wanted_rest, mut shared) = (long, short, None);
        while own_rest != wanted_rest {
            *steps_left -= 1;
            let (own, wanted) = (self.last(own_rest), self.last(wanted_rest));
            if own.length < wanted.length {
                return false;
            }
            if !wanted_rest.is_empty() && own.is_same(wanted) {
                (shared, wanted_rest) = (Some(own.span), wanted.previous);
            } else if shared == Some(own.span) {
                *steps_left -= i64::from(self.last(long).length) * 4;
                return self.contains_from_the_front(long, short);
            } else if wanted_rest.is_empty() {
                return true;
            } else if own.order() < wanted.order() {
                return false;
            }
            own_rest = own.previous;
        }
        true
    }

    /// Where captures cover the same text, tree-sitter's answer depends on which it meets first.
    fn contains_from_the_front(&self, long: Trail, short: Trail) -> bool {
        let mut own = Vec::from_iter(self.backwards(long));
        Vec::from_iter(self.backwards(short))
            .iter()
            .rev()
            .all(|wanted| {
                while own.pop_if(|link| link.order() < wanted.order()).is_some() {}
                own.pop().is_some_and(|link| link.is_same(wanted))
            })
    }
}

impl Link {
    fn is_same(&self, other: &Self) -> bool {
        (self.item, self.node, self.index) == (other.item, other.node, other.index)
    }

    fn order(&self) -> (u32, Reverse<u32>) {
        (self.span.start, Reverse(self.span.end))
    }
}
