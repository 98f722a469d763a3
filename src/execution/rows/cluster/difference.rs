//! How far apart two cells are, and whether a tolerance allows that, in SQL. `tolerance.rs` defines both.

use crate::execution::rows::tolerance::{Amount, Bounds};
use crate::source::sql;

/// A longer fraction would not fit the product of two decimals.
const MOST_DECIMALS: i64 = 12;

/// A double, for two numbers or two times. Null for any other cells.
pub(super) fn between(old: &str, new: &str) -> String {
    let numbers = format!("ARRAY[{}, {}]", sql::number(old), sql::number(new));
    let exact = format!("abs({} - {})", sql::exact_number(new, "v[2]"), sql::exact_number(old, "v[1]"));
    let has_more_digits = format!("length({old}) > 17 OR length({new}) > 17");
    let distance = format!("coalesce(IF({has_more_digits}, TRY(CAST({exact} AS double))), abs(v[2] - v[1]))");
    format!("IF(substr({old}, 1, 1) = substr({new}, 1, 1), {})", sql::with("v", &numbers, &distance))
}

/// True or false. `is_vector` says that the cells are lists of numbers.
pub(super) fn allows(bounds: &Bounds, old: &str, new: &str, is_vector: bool) -> String {
    if !is_vector {
        let numbers = format!("ARRAY[{}, {}]", sql::number(old), sql::number(new));
        let size = format!("IF({old} < '2', abs(v[1]), 0)");
        let within =
            within(bounds, ["v[1]", "v[2]"], &size, [&sql::exact_number(old, "v[1]"), &sql::exact_number(new, "v[2]")]);
        return format!(
            "coalesce(substr({old}, 1, 1) = substr({new}, 1, 1) AND {}, false)",
            sql::with("v", &numbers, &within)
        );
    }
    // Nested lists are compared number by number, once the brackets and commas between those are the same.
    let [old_outline, new_outline] = [old, new].map(|cell| format!(r"regexp_replace({cell}, '[^\[\],]+', '')"));
    let [old, new] = [old, new].map(|cell| format!(r"regexp_extract_all(substr({cell}, 2), '[^\[\],]+')"));
    let within = within(
        bounds,
        ["v[1]", "v[2]"],
        "abs(v[1])",
        ["TRY_CAST(v[1] AS decimal(38, 18))", "TRY_CAST(v[2] AS decimal(38, 18))"],
    );
    let are_near = sql::with("v", "ARRAY[TRY_CAST(a AS double), TRY_CAST(b AS double)]", &within);
    format!(
        "coalesce({old_outline} = {new_outline} AND all_match(zip_with({old}, {new}, (a, b) -> a = b OR {are_near}), near -> near), false)"
    )
}

/// Doubles decide, unless their rounding could.
fn within(bounds: &Bounds, [old, new]: [&str; 2], size: &str, [exact_old, exact_new]: [&str; 2]) -> String {
    let difference = format!("abs({new} - {old})");
    let bound = format!(
        "greatest({}, {} * {size})",
        sql::double(bounds.absolute.nearest),
        sql::double(bounds.relative.nearest)
    );
    let noise = format!("(abs({old}) + {difference} + {bound}) * {}", sql::double(8.0 * f64::EPSILON));
    let exact = match (decimal(&bounds.absolute, 18), decimal(&bounds.relative, MOST_DECIMALS)) {
        (Some(absolute), Some(relative)) => {
            let difference = format!("abs({exact_new} - {exact_old})");
            format!("TRY({difference} <= {absolute} OR {difference} <= {relative} * abs({exact_old}))")
        }
        _ => "NULL".into(),
    };
    format!(
        "(is_finite({difference}) AND IF(abs({difference} - {bound}) > {noise}, {difference} < {bound},
        coalesce({exact}, {difference} <= {bound})))"
    )
}

/// `None` if it has too many digits.
fn decimal(amount: &Amount, most_decimals: i64) -> Option<String> {
    let exact = amount.exact().normalized();
    (exact.fractional_digit_count() <= most_decimals && amount.nearest < 1e19)
        .then(|| format!("DECIMAL '{}'", exact.to_plain_string()))
}
