//! Just enough of FlatBuffers to read the footer of a Feather file of version 1. `None` is absent or damaged.

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl<'a> Table<'a> {
    pub fn root(bytes: &'a [u8]) -> Option<Self> {
        Self { bytes, start: 0 }.table_from(0)
    }

    /// A number is left out if it is zero.
    pub fn number<const SIZE: usize>(self, slot: usize) -> [u8; SIZE] {
        self.field(slot).and_then(|place| self.at(place)).unwrap_or([0; SIZE])
    }

    pub fn table(self, slot: usize) -> Option<Self> {
        self.table_from(self.field(slot)?)
    }

    pub fn text(self, slot: usize) -> Option<&'a str> {
        let (start, length) = self.vector(slot)?;
        std::str::from_utf8(self.bytes.get(start..)?.get(..length)?).ok()
    }

    pub fn tables(self, slot: usize) -> Option<Vec<Self>> {
        let (start, length) = self.vector(slot)?;
        (0..length).map(|index| self.table_from(start + 4 * index)).collect()
    }

    /// The place of the first item, and the count of items.
    fn vector(self, slot: usize) -> Option<(usize, usize)> {
        let place = self.follow(self.field(slot)?)?;
        let length = u32::from_le_bytes(self.at(place)?);
        Some((place + 4, length as usize))
    }

    /// A table begins with the distance back to a list of the places of its fields.
    fn field(self, slot: usize) -> Option<usize> {
        let distance = i32::from_le_bytes(self.at(self.start)?);
        let list = usize::try_from(self.start as i64 - i64::from(distance)).ok()?;
        let entry = 4 + 2 * slot;
        if entry >= usize::from(u16::from_le_bytes(self.at(list)?)) {
            return None;
        }
        match u16::from_le_bytes(self.at(list + entry)?) {
            0 => None,
            offset => Some(self.start + usize::from(offset)),
        }
    }

    fn table_from(self, pointer: usize) -> Option<Self> {
        Some(Self { start: self.follow(pointer)?, ..self })
    }

    fn follow(self, pointer: usize) -> Option<usize> {
        pointer.checked_add(u32::from_le_bytes(self.at(pointer)?) as usize)
    }

    fn at<const SIZE: usize>(self, place: usize) -> Option<[u8; SIZE]> {
        self.bytes.get(place..)?.first_chunk().copied()
    }
}
