//! Source positions.

use super::*;

/// A place in the compiled program, without the calls that it was inlined at.
struct Place<'m>(Location<'m>);

/// A [`Location`] whose list `inlined_at` is there even when it is empty.
pub struct WholeChain<'m>(pub Location<'m>);

flattened! {
    Place<'_>, |place, map| entries!(map,
        "file": place.0.path(),
        "line": place.0.position.line,
        "column": place.0.position.column,
    );
    WholeChain<'_>, |chain, map| {
        Place(chain.0).add_to(map)?;
        let calls = chain.0.chain().take(Location::LONGEST_CHAIN).skip(1);
        entries!(map, "inlined_at": List(calls.map(Place)))
    };
}

serialize! {
    Location<'_>, |location, to| match location.inlined_at() {
        Some(_) => WholeChain(*location).serialize(to),
        None => Place(*location).serialize(to),
    };
}
