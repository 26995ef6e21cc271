//! How many matches a gate expects.

use std::fmt;

/// How many matches there should be. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expected {
    least: usize,
    most: Option<usize>,
}

impl Expected {
    /// Whether `count` is in the range.
    pub fn allows(self, count: usize) -> bool {
        self.miss(count) == 0
    }

    /// How far `count` is from the range.
    pub fn miss(self, count: usize) -> usize {
        let excess = self.most.map_or(0, |most| count.saturating_sub(most));
        excess.max(self.least.saturating_sub(count))
    }

    /// Whether `count` is too many, so that no more matches could make it right.
    pub fn is_exceeded_by(self, count: usize) -> bool {
        self.most.is_some_and(|most| count > most)
    }

    /// Whether it allows no match at all.
    pub fn is_none(self) -> bool {
        self.most == Some(0)
    }
}

impl std::str::FromStr for Expected {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        let bound = |text: &str| (!text.is_empty()).then(|| text.parse()).transpose();
        match (bound(least), bound(most.trim_start_matches('='))) {
            (Ok(Some(least)), Ok(Some(most))) if least > most => Err("the range is empty"),
            (Ok(least), Ok(most)) if least.or(most).is_some() => Ok(Self {
                least: least.unwrap_or(0),
                most,
            }),
            _ => Err("write a count or a range: 0, 4.., ..8 or 4..8"),
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.least, self.most) {
            (least, None) => write!(f, "at least {least}"),
            (least, Some(most)) if least == most => write!(f, "{least}"),
            (0, Some(most)) => write!(f, "at most {most}"),
            (least, Some(most)) => write!(f, "{least} to {most}"),
        }
    }
}
