//! Tells from an object's members whether it is a table, and which way round.

use xxhash_rust::xxh3::xxh3_64;

use super::names::is_id;
use super::shape::Shape;

/// So many of an object's names are enough to tell whether another is like it.
const SAMPLED_NAMES: usize = 16;

/// What a member holds.
pub(super) enum Kind {
    /// With its first byte.
    Scalar(u8),
    Array {
        shape: Shape,
        length: u64,
    },
    Object(Box<Members>),
}

impl Kind {
    /// One bit for each of JSON's types. Null has none.
    fn type_bit(&self) -> u8 {
        match self {
            Self::Scalar(b'n' | b'N') => 0,
            Self::Scalar(b'"') => 1,
            Self::Scalar(b't' | b'f') => 2,
            Self::Scalar(_) => 4,
            Self::Array { .. } => 8,
            Self::Object(_) => 16,
        }
    }
}

/// A summary, of bounded size, of an object's members.
#[derive(Default)]
pub(super) struct Members {
    pub count: u64,
    /// How many are named like ids.
    ids: u64,
    name_hashes: Vec<u64>,
    type_bits: u8,
    /// How many are lists of scalars as long as the first.
    even_lists: u64,
    list_length: u64,
    objects: u64,
    /// The first that is an object with members.
    model: Option<Box<Members>>,
    /// How many objects share a name with the model.
    like_model: u64,
    /// How many objects hold values of several types, as a row does and a column does not.
    mixed: u64,
    /// The types of the values within all the objects.
    inner_type_bits: u8,
}

impl Members {
    pub fn add(&mut self, name: &str, kind: Kind) {
        self.count += 1;
        self.ids += u64::from(is_id(name));
        self.type_bits |= kind.type_bit();
        if self.name_hashes.len() < SAMPLED_NAMES {
            self.name_hashes.push(xxh3_64(name.as_bytes()));
        }
        match kind {
            Kind::Array { shape: Shape::List, length } if self.even_lists == 0 || length == self.list_length => {
                self.list_length = length;
                self.even_lists += 1;
            }
            Kind::Object(inner) => self.add_object(inner),
            Kind::Array { .. } | Kind::Scalar(_) => {}
        }
    }

    fn add_object(&mut self, inner: Box<Members>) {
        self.objects += 1;
        self.mixed += u64::from(inner.type_bits.count_ones() > 1);
        self.inner_type_bits |= inner.type_bits;
        match &self.model {
            Some(model) => {
                self.like_model += u64::from(inner.name_hashes.iter().any(|name| model.name_hashes.contains(name)));
            }
            None if inner.count > 0 => {
                self.like_model = 1;
                self.model = Some(inner);
            }
            None => {}
        }
    }

    pub fn are_ids(&self) -> bool {
        self.count > 0 && self.ids == self.count
    }

    /// `None` if the object is no table.
    pub fn shape(&self) -> Option<Shape> {
        if self.count > 1 && self.even_lists == self.count && !self.are_ids() {
            return Some(Shape::ColumnLists);
        }
        let model = self.model.as_ref()?;
        let are_alike = self.like_model * 4 > self.count * 3;
        if self.objects < self.count || !are_alike {
            return None;
        }
        match (self.are_ids(), model.are_ids()) {
            (true, false) => Some(Shape::KeyedRows),
            // One member that holds objects by id is only their wrapper.
            (false, true) if model.objects < model.count => Some(Shape::KeyedColumns),
            _ if self.count == 1 => None,
            _ if self.mixed > 0 => Some(Shape::KeyedRows),
            _ if self.inner_type_bits.count_ones() > 1 => Some(Shape::KeyedColumns),
            _ if self.count > 2 * model.count => Some(Shape::KeyedRows),
            _ if model.count > 2 * self.count => Some(Shape::KeyedColumns),
            _ => Some(Shape::KeyedEitherWay),
        }
    }
}
