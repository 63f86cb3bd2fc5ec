//! A place on the map.

/// Failed trials are equally far from all others, so they get a corner of their own.
pub(super) const FAILED_CORNER: Point = [-0.1, -0.1];

pub(super) type Point = [f32; 2];

pub(super) fn squared_gap(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}
