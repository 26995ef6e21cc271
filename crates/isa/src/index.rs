//! Finds a row of the table by its spelling, through a hash table that the compiler fills.

/// A power of two of slots, each holding a row's number plus 1.
pub(crate) struct Index<const SLOTS: usize>([u16; SLOTS]);

/// Declares the index of an array by one field of its rows.
macro_rules! index {
    ($name:ident = $rows:ident by $field:ident) => {
        static $name: Index<{ (2 * $rows.len()).next_power_of_two() }> = {
            let (mut index, mut row) = (Index::EMPTY, 0);
            while row < $rows.len() {
                index.insert($rows[row].$field.bytes(), row as u16);
                row += 1;
            }
            index
        };
    };
}
pub(crate) use index;

impl<const SLOTS: usize> Index<SLOTS> {
    pub const EMPTY: Self = Self([0; SLOTS]);

    pub const fn insert(&mut self, spelling: &[u8], row: u16) {
        let mut slot = Self::first_slot(spelling);
        while self.0[slot] != 0 {
            slot = (slot + 1) % SLOTS;
        }
        self.0[slot] = row + 1;
    }

    #[inline]
    pub fn find(&self, spelling: &str, of_row: impl Fn(u16) -> &'static [u8]) -> Option<u16> {
        let slots = Self::first_slot(spelling.as_bytes())..;
        let mut rows = slots.map_while(|slot| self.0[slot % SLOTS].checked_sub(1));
        rows.find(|&row| of_row(row) == spelling.as_bytes())
    }

    const fn first_slot(spelling: &[u8]) -> usize {
        spelling_hash(0, spelling) % SLOTS
    }
}

/// A hash of 16 bits that is the same on every machine, for tables that are filled at build time.
#[inline]
pub const fn spelling_hash(mut hash: u32, mut spelling: &[u8]) -> usize {
    while let [byte, rest @ ..] = spelling {
        (hash, spelling) = (hash.wrapping_mul(33) ^ *byte as u32, rest);
    }
    (hash.wrapping_mul(0x9E37_79B9) >> 16) as usize
}
