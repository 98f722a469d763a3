//! From a polars array to a column of canonical values, so that equal data is equal whichever Arrow type held it.

use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey, FixedSizeBinaryArray,
    PrimitiveArray, StructArray, Utf8Array, Utf8ViewArray, View,
};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::compute::utils::combine_validities_and;
use polars_arrow::datatypes::{ArrowDataType, IntegerType};
use polars_arrow::offset::Offset;
use polars_arrow::types::{NativeType, i256};
use polars_buffer::Buffer;
use polars_utils::float16::pf16;

use super::decoder::{call_decoder, downcast, undecodable};
use super::schema::{is_uuid, nanos_per_tick};
use super::{interval, nested};
use crate::error::Result;
use crate::model::value::number::Number;
use crate::model::value::{Column, Texts, Values, number, time};
use crate::source::format::spool::{binary_as_text, hex_digits};
use crate::source::reader::Raw;

/// The column that lies along `path` within nested structs. It is null wherever one of them is.
pub(super) fn leaf(root: &dyn Array, path: &[usize]) -> Result<Raw> {
    let Some((step, rest)) = path.split_first() else { return convert(root) };
    let child =
        downcast::<StructArray>(root)?.values().get(*step).ok_or_else(|| undecodable("a struct lacks a field"))?;
    if child.dtype() == &ArrowDataType::Null {
        return convert(&**child);
    }
    if child.len() != root.len() {
        return Err(undecodable("the fields of a struct differ in length"));
    }
    let validity = combine_validities_and(root.validity(), child.validity());
    leaf(&*child.with_validity(validity), rest)
}

/// Whatever its type.
pub(super) fn as_json(array: &dyn Array) -> Result<Texts> {
    nested::as_json(array, convert)
}

fn convert(array: &dyn Array) -> Result<Raw> {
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
        Arrow::UInt64 => numbers(array, |value: u64| match i64::try_from(value) {
            Ok(signed) => Number::Int(signed),
            Err(_) => Number::from_decimal(value.into(), 0),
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

/// Every type that is compared as text.
fn texts(array: &dyn Array, nanos_per_tick: i64) -> Result<Texts> {
    use ArrowDataType as Arrow;
    match array.dtype().to_storage() {
        Arrow::Utf8View => Ok(Texts::Views(downcast::<Utf8ViewArray>(array)?.to_binview())),
        Arrow::Utf8 => strings::<i32>(array),
        Arrow::LargeUtf8 => strings::<i64>(array),
        Arrow::BinaryView => binaries(array, BinaryViewArray::value),
        Arrow::Binary => binaries(array, BinaryArray::<i32>::value),
        Arrow::LargeBinary => binaries(array, BinaryArray::<i64>::value),
        Arrow::FixedSizeBinary(16) if is_uuid(array.dtype()) => uuids(array),
        Arrow::FixedSizeBinary(_) if interval::is_interval(array.dtype()) => intervals(array),
        Arrow::FixedSizeBinary(_) => binaries(array, FixedSizeBinaryArray::value),
        Arrow::Time32(_) => Ok(clocks(array, &widened::<i32>(array)?, nanos_per_tick)),
        Arrow::Time64(_) | Arrow::Duration(_) => Ok(clocks(array, native::<i64>(array)?, nanos_per_tick)),
        _ => as_json(array),
    }
}

fn strings<O: Offset>(array: &dyn Array) -> Result<Texts> {
    let strings = downcast::<Utf8Array<O>>(array)?;
    Ok(Texts::build(array.len(), array.validity(), |row, out| out.extend_from_slice(strings.value(row).as_bytes())))
}

fn binaries<A: 'static>(array: &dyn Array, value: impl Fn(&A, usize) -> &[u8]) -> Result<Texts> {
    let binaries = downcast::<A>(array)?;
    Ok(Texts::build(array.len(), array.validity(), |row, out| {
        out.extend_from_slice(&binary_as_text(value(binaries, row)));
    }))
}

fn clocks(array: &dyn Array, ticks: &[i64], nanos_per_tick: i64) -> Texts {
    Texts::build(array.len(), array.validity(), |row, out| {
        let nanos = i128::from(ticks[row]) * i128::from(nanos_per_tick);
        out.extend_from_slice(time::spell_clock(nanos).as_bytes());
    })
}

fn intervals(array: &dyn Array) -> Result<Texts> {
    let bytes = downcast::<FixedSizeBinaryArray>(array)?;
    Ok(Texts::build(array.len(), array.validity(), |row, out| {
        out.extend_from_slice(interval::spell(bytes.value(row)).as_bytes());
    }))
}

fn uuids(array: &dyn Array) -> Result<Texts> {
    let bytes = downcast::<FixedSizeBinaryArray>(array)?;
    Ok(Texts::build(array.len(), array.validity(), |row, out| {
        for (index, byte) in bytes.value(row).iter().enumerate() {
            if matches!(index, 4 | 6 | 8 | 10) {
                out.push(b'-');
            }
            out.extend(hex_digits(*byte));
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
    // Unlike `any`, a fold does not stop early, so it is vectorised.
    let has_nan = values.iter().fold(false, |found, value| found | value.is_nan());
    let numbers: Option<Bitmap> =
        if has_nan { Some(values.iter().map(|value| !value.is_nan()).collect()) } else { None };
    let validity = combine_validities_and(array.validity(), numbers.as_ref());
    let column = Column::new(array.len(), Values::Float { values, exact: Vec::new() }, validity);
    Raw::Typed(Column { spelled_nulls: column.nulls() - array.null_count(), ..column })
}

/// Replaces each key of a dictionary by its entry.
fn expand<K: DictionaryKey>(array: &dyn Array) -> Result<Raw> {
    let dictionary = downcast::<DictionaryArray<K>>(array)?;
    let entries = dictionary.values();
    let mut keys = Vec::with_capacity(array.len());
    for key in dictionary.keys().iter() {
        let Some(key) = key else {
            keys.push(None);
            continue;
        };
        match (*key).try_into() {
            Ok(key) if key < entries.len() => keys.push(if entries.is_valid(key) { Some(key) } else { None }),
            _ => return Err(undecodable("a key lies outside its dictionary")),
        }
    }
    Ok(match convert(&**entries)? {
        Raw::Cells(texts) => Raw::Cells(gather_texts(&texts, &keys)?),
        Raw::Typed(column) => Raw::Typed(gather(&column, &keys)),
    })
}

/// Views are shared, so that a long entry takes its room once however many rows have it.
fn gather_texts(entries: &Texts, keys: &[Option<usize>]) -> Result<Texts> {
    let validity: Bitmap = keys.iter().map(Option::is_some).collect();
    let Texts::Views(entries) = entries else {
        return Ok(Texts::build(keys.len(), Some(&validity), |row, out| {
            out.extend_from_slice(keys[row].map_or(&[], |key| entries.get(key)));
        }));
    };
    let views = keys.iter().map(|key| key.map_or_else(View::default, |key| entries.views()[key])).collect();
    let buffers = entries.data_buffers().clone();
    call_decoder(|| BinaryViewArray::try_new(ArrowDataType::BinaryView, views, buffers, Some(validity)))
        .map(Texts::Views)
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
            let mut exact_by_row = Vec::new();
            for (row, key) in keys.iter().enumerate() {
                if let Some(key) = key
                    && let Ok(found) = exact.binary_search_by_key(key, |(entry, _)| *entry)
                {
                    let (_, digits) = &exact[found];
                    exact_by_row.push((row, digits.clone()));
                }
            }
            Values::Float { values: pick(values, keys), exact: exact_by_row }
        }
        Values::Null | Values::Text(_) => Values::Null,
    };
    let is_valid = |key: usize| entries.validity.as_ref().is_none_or(|bits| bits.get_bit(key));
    Column::new(keys.len(), values, Some(keys.iter().map(|key| key.is_some_and(is_valid)).collect()))
}
