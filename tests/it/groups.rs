//! Progress, the map, groups and their comparison, through the command line and the API.

mod live;

use serde_json::Value;

fn column(rows: &Value, field: &str) -> Value {
    let rows = rows.as_array().unwrap();
    rows.iter().map(|row| row[field].clone()).collect()
}
