//! The one kind of error that is the caller's to put right.
//!
//! Errors travel as `anyhow::Error`. One that holds a [`Refusal`] becomes a 4xx status and exit
//! code 2. Any other is a fault of the judge or its host: it is retried, logged and never blamed on
//! a submission.

/// A request that was understood and turned down. Its message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    Invalid,
    NotFound,
    Conflict,
    TooLarge,
    Unauthenticated,
    Forbidden,
    /// The same request may succeed later.
    Busy,
}

/// Returns a [`Refusal`], of kind `Invalid` unless one is named: `refuse!(NotFound: "no {thing}")`.
macro_rules! refuse {
    ($kind:ident: $($message:tt)+) => {
        return Err($crate::model::Refusal {
            kind: $crate::model::RefusalKind::$kind,
            message: format!($($message)+),
        }
        .into())
    };
    ($($message:tt)+) => {
        $crate::model::refuse!(Invalid: $($message)+)
    };
}

pub(crate) use refuse;

impl Refusal {
    pub fn invalid(message: impl ToString) -> Self {
        Self { kind: RefusalKind::Invalid, message: message.to_string() }
    }
}
