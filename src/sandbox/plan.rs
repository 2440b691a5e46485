//! What the probe of a host found, as far as starting a runner needs it.

use std::path::PathBuf;
use std::sync::Arc;

use super::cgroup;
use super::halt::Halt;
use super::protocol::Layers;

/// How to build a cell.
#[derive(Debug, Clone)]
pub(super) struct Plan {
    pub work: PathBuf,
    pub private: Vec<PathBuf>,
    pub layers: Layers,
    pub cgroups: Option<cgroup::Parent>,
    /// The processor for each slot. Never empty.
    pub cpus: Vec<usize>,
    pub halt: Arc<Halt>,
}
