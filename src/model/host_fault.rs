//! The fault that says to wait: the host cannot do some work now, and will once it is repaired.

/// Trying again at once will not help, and the program is not to blame.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct HostFault {
    pub obstacle: Obstacle,
    /// Whether the host has been seen to do such work. If not, it may never have been set up for it.
    pub has_worked: bool,
    pub message: String,
}

/// What must be repaired before the work can go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The toolchain of the language with this code.
    Toolchain(String),
    DiskSpace,
}
