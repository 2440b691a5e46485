//! The limits under which a result would come out the same.

use serde::{Deserialize, Serialize};

use super::Limits;

/// For each resource, the least and the greatest limit. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub time_ms: [u32; 2],
    pub memory_mib: [u32; 2],
    /// Zero stands for a limit that follows the size of the answer.
    pub output_mib: [u32; 2],
}

impl Tolerance {
    pub const ANY: Self = Self::for_each_resource([0, u32::MAX]);
    pub const NONE: Self = Self::for_each_resource([u32::MAX, 0]);

    const fn for_each_resource(range: [u32; 2]) -> Self {
        Self { time_ms: range, memory_mib: range, output_mib: range }
    }

    pub fn allows(self, limits: Limits) -> bool {
        let within = |[least, most]: [u32; 2], limit| (least..=most).contains(&limit);
        within(self.time_ms, limits.time_ms)
            && within(self.memory_mib, limits.memory_mib)
            && within(self.output_mib, limits.output_mib.unwrap_or(0))
    }

    /// The limits that both allow.
    pub fn intersection(self, other: Self) -> Self {
        let overlap = |a: [u32; 2], b: [u32; 2]| [a[0].max(b[0]), a[1].min(b[1])];
        Self {
            time_ms: overlap(self.time_ms, other.time_ms),
            memory_mib: overlap(self.memory_mib, other.memory_mib),
            output_mib: overlap(self.output_mib, other.output_mib),
        }
    }
}
