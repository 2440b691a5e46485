//! How a package's time limit is found and checked.

/// How a package's time limit relates to the times of its example solutions.
#[derive(Clone, Copy)]
pub struct Timing {
    /// If not, the limit has to be found by running the examples.
    pub is_stated: bool,
    /// The limit is at least this multiple of the slowest run that may not be too slow.
    pub lower_margin: f64,
    /// A solution that must be too slow takes at least this multiple of the limit.
    pub upper_margin: f64,
    /// An inferred limit is rounded up to a multiple of this many seconds.
    pub resolution: f64,
    /// Whether the margins are requirements. In a legacy package they are only advice.
    pub is_binding: bool,
}
