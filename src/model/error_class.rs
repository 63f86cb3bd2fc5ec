//! Who can mend an error. It decides the HTTP status and the exit code.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorClass {
    /// The request names something that does not exist.
    NotFound,
    /// The request, or a file that it names, is wrong.
    Invalid,
    /// The request is sound, but does not fit things as they are now.
    Conflict,
    /// The machine or kleetune itself failed.
    Failed,
}
