//! From a polars array to a column of canonical values.

use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey, FixedSizeBinaryArray,
    PrimitiveArray, StructArray, Utf8Array, Utf8ViewArray,
};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::compute::utils::combine_validities_and;
use polars_arrow::datatypes::{ArrowDataType, IntegerType};
use polars_arrow::types::{NativeType, i256};
use polars_buffer::Buffer;
use polars_utils::float16::pf16;

use super::schema::{is_uuid, nanos_per_tick};
use super::{nested, undecodable};
use crate::error::Result;
use crate::model::value::number::Number;
use crate::model::value::{Column, Texts, Values, number, time};
use crate::source::format::spool::binary_as_text;
use crate::source::reader::Raw;

pub(super) fn downcast<T: 'static>(array: &dyn Array) -> Result<&T> {
    array.as_any().downcast_ref().ok_or_else(|| undecodable("the values do not match their declared type"))
}

/// The column that lies along `path` within nested structs. It is null wherever one of them is.
pub(super) fn leaf(root: &dyn Array, path: &[usize]) -> Result<Raw> {
    let Some((step, rest)) = path.split_first() else { return convert(root) };
    let child =
        downcast::<StructArray>(root)?.values().get(*step).ok_or_else(|| undecodable("a struct lacks a field"))?;
    if child.dtype() == &ArrowDataType::Null {
        return convert(&**child);
    }
    leaf(&*child.with_validity(combine_validities_and(root.validity(), child.validity())), rest)
}

pub(super) fn convert(array: &dyn Array) -> Result<Raw> {
    use ArrowDataType as Arrow;
    let unit = nanos_per_tick(array.dtype());
    let values = match array.dtype().to_storage() {
        Arrow::Null => return Ok(Raw::Typed(Column::null(array.len()))),
        Arrow::Boolean => Values::Int(downcast::<BooleanArray>(array)?.values_iter().map(i64::from).collect()),
        Arrow::Int8 => Values::Int(widened::<i8>(array)?),
        Arrow::Int16 => Values::Int(widened::<i16>(array)?),
        Arrow::Int32 => Values::Int(widened::<i32>(array)?),
        Arrow::UInt8 => Values::Int(widened::<u8>(array)?),
        Arrow::UInt16 => Values::Int(widened::<u16>(array)?),
        Arrow::UInt32 => Values::Int(widened::<u32>(array)?),
        Arrow::Int64 => Values::Int(native(array)?.clone()),
        Arrow::UInt64 => numbers(array, |value: u64| {
            i64::try_from(value).map_or_else(|_| Number::from_decimal(value.into(), 0), Number::Int)
        })?,
        Arrow::Int128 => numbers(array, |value| Number::from_decimal(value, 0))?,
        Arrow::Decimal(_, scale) => numbers(array, |value| Number::from_decimal(value, *scale))?,
        Arrow::Decimal32(_, scale) => numbers(array, |value: i32| Number::from_decimal(value.into(), *scale))?,
        Arrow::Decimal64(_, scale) => numbers(array, |value: i64| Number::from_decimal(value.into(), *scale))?,
        Arrow::Decimal256(_, scale) => numbers(array, |value: i256| Number::from_digits(&value.0.to_string(), *scale))?,
        Arrow::Float16 => {
            return Ok(floats(native::<pf16>(array)?.iter().map(|value| f64::from(*value)).collect(), array));
        }
        Arrow::Float32 => return Ok(floats(native(array)?.iter().copied().map(number::widen_float).collect(), array)),
        Arrow::Float64 => return Ok(floats(native(array)?.clone(), array)),
        Arrow::Date32 => Values::Time { ticks: widened::<i32>(array)?, nanos_per_tick: unit },
        Arrow::Date64 | Arrow::Timestamp(..) => Values::Time { ticks: native(array)?.clone(), nanos_per_tick: unit },
        Arrow::Dictionary(keys, ..) => {
            return match keys {
                IntegerType::Int8 => expand::<i8>(array),
                IntegerType::Int16 => expand::<i16>(array),
                IntegerType::Int32 => expand::<i32>(array),
                IntegerType::UInt8 => expand::<u8>(array),
                IntegerType::UInt16 => expand::<u16>(array),
                IntegerType::UInt32 => expand::<u32>(array),
                IntegerType::UInt64 => expand::<u64>(array),
                _ => expand::<i64>(array),
            };
        }
        _ => return texts(array, unit).map(Raw::Cells),
    };
    Ok(Raw::Typed(Column::new(array.len(), values, array.validity().cloned())))
}

fn texts(array: &dyn Array, unit: i64) -> Result<Texts> {
    use ArrowDataType as Arrow;
    fn copied<'a>(array: &dyn Array, get: impl Fn(usize) -> &'a [u8]) -> Texts {
        Texts::build(array.len(), array.validity(), |row, out| out.extend_from_slice(&binary_as_text(get(row))))
    }
    let clocks = |ticks: Buffer<i64>| {
        Texts::build(array.len(), array.validity(), |row, out| {
            out.extend(time::spell_clock(i128::from(ticks[row]) * i128::from(unit)).bytes())
        })
    };
    Ok(match array.dtype().to_storage() {
        Arrow::Utf8View => Texts::Views(downcast::<Utf8ViewArray>(array)?.to_binview()),
        Arrow::Utf8 => downcast::<Utf8Array<i32>>(array).map(|strings| {
            Texts::build(array.len(), array.validity(), |row, out| out.extend_from_slice(strings.value(row).as_bytes()))
        })?,
        Arrow::LargeUtf8 => downcast::<Utf8Array<i64>>(array).map(|strings| {
            Texts::build(array.len(), array.validity(), |row, out| out.extend_from_slice(strings.value(row).as_bytes()))
        })?,
        Arrow::BinaryView => downcast::<BinaryViewArray>(array).map(|bytes| copied(array, |row| bytes.value(row)))?,
        Arrow::Binary => downcast::<BinaryArray<i32>>(array).map(|bytes| copied(array, |row| bytes.value(row)))?,
        Arrow::LargeBinary => downcast::<BinaryArray<i64>>(array).map(|bytes| copied(array, |row| bytes.value(row)))?,
        Arrow::FixedSizeBinary(16) if is_uuid(array.dtype()) => uuids(array)?,
        Arrow::FixedSizeBinary(_) => {
            downcast::<FixedSizeBinaryArray>(array).map(|bytes| copied(array, |row| bytes.value(row)))?
        }
        Arrow::Time32(_) => clocks(widened::<i32>(array)?),
        Arrow::Time64(_) | Arrow::Duration(_) => clocks(native(array)?.clone()),
        _ => nested::as_json(array)?,
    })
}

pub(super) fn uuids(array: &dyn Array) -> Result<Texts> {
    let bytes = downcast::<FixedSizeBinaryArray>(array)?;
    Ok(Texts::build(array.len(), array.validity(), |row, out| {
        for (index, byte) in bytes.value(row).iter().enumerate() {
            out.extend([4, 6, 8, 10].contains(&index).then_some(b'-'));
            out.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        }
    }))
}

fn native<T: NativeType>(array: &dyn Array) -> Result<&Buffer<T>> {
    downcast::<PrimitiveArray<T>>(array).map(PrimitiveArray::values)
}

fn widened<T: NativeType + Into<i64>>(array: &dyn Array) -> Result<Buffer<i64>> {
    Ok(native::<T>(array)?.iter().map(|value| (*value).into()).collect())
}

fn numbers<T: NativeType>(array: &dyn Array, read: impl Fn(T) -> Number) -> Result<Values> {
    Ok(Values::from_numbers(native::<T>(array)?.iter().map(|value| read(*value))))
}

/// A NaN is null.
fn floats(values: Buffer<f64>, array: &dyn Array) -> Raw {
    let has_nan = values.iter().fold(false, |found, value| found | value.is_nan());
    let numbers: Option<Bitmap> = has_nan.then(|| values.iter().map(|value| !value.is_nan()).collect());
    let validity = combine_validities_and(array.validity(), numbers.as_ref());
    let column = Column::new(array.len(), Values::Float { values, exact: Vec::new() }, validity);
    Raw::Typed(Column { spelled_nulls: column.nulls() - array.null_count(), ..column })
}

fn expand<K: DictionaryKey>(array: &dyn Array) -> Result<Raw> {
    let dictionary = downcast::<DictionaryArray<K>>(array)?;
    let entries = dictionary.values();
    let keys: Vec<Option<usize>> = dictionary.keys_iter().map(|key| key.filter(|key| entries.is_valid(*key))).collect();
    Ok(match convert(&**entries)? {
        Raw::Cells(texts) => {
            let validity = keys.iter().map(Option::is_some).collect();
            Raw::Cells(Texts::build(keys.len(), Some(&validity), |row, out| {
                out.extend_from_slice(keys[row].map_or(&[], |key| texts.get(key)))
            }))
        }
        Raw::Typed(column) => Raw::Typed(gather(&column, &keys)),
    })
}

fn gather(entries: &Column, keys: &[Option<usize>]) -> Column {
    fn pick<T: Copy + Default>(values: &[T], keys: &[Option<usize>]) -> Buffer<T> {
        keys.iter().map(|key| key.map_or_else(T::default, |key| values[key])).collect()
    }
    let values = match &entries.values {
        Values::Int(values) => Values::Int(pick(values, keys)),
        Values::Time { ticks, nanos_per_tick } => {
            Values::Time { ticks: pick(ticks, keys), nanos_per_tick: *nanos_per_tick }
        }
        Values::Float { values, exact } => {
            let digits =
                |key| exact.binary_search_by_key(&key, |entry| entry.0).ok().map(|found| exact[found].1.clone());
            let exact = keys.iter().enumerate().filter_map(|(row, key)| Some((row, digits((*key)?)?))).collect();
            Values::Float { values: pick(values, keys), exact }
        }
        Values::Null | Values::Text(_) => Values::Null,
    };
    let is_valid = |key: usize| entries.validity.as_ref().is_none_or(|bits| bits.get_bit(key));
    Column::new(keys.len(), values, Some(keys.iter().map(|key| key.is_some_and(is_valid)).collect()))
}
