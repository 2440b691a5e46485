//! Gives up on clients that send or read too slowly.
//!
//! A client starts with some patience. Time spent waiting for it uses that up, and each byte that it
//! moves earns some back. So a stall and a trickle both end, and a slow, steady link does not.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

use super::error::HttpError;

/// In bytes a second.
const LEAST_RATE: f64 = 4096.0;
/// The most that one body may take, however steadily it comes.
const BODY_DEADLINE: Duration = Duration::from_secs(3600);

struct Pace {
    patience: Duration,
    left: Duration,
    /// Set while the client is waited for. It fires when nothing is left.
    waiting: Option<Pin<Box<Sleep>>>,
}

impl Pace {
    fn new(patience: Duration) -> Self {
        Self { patience, left: patience, waiting: None }
    }

    /// Passes on an attempt to move some `bytes`, or gives `None` once the client is too slow.
    fn check<T>(
        &mut self,
        context: &mut Context,
        attempt: Poll<T>,
        bytes: impl FnOnce(&T) -> usize,
    ) -> Poll<Option<T>> {
        let Poll::Ready(moved) = attempt else {
            let alarm = self.waiting.get_or_insert_with(|| Box::pin(sleep(self.left)));
            return alarm.as_mut().poll(context).map(|()| None);
        };
        if let Some(alarm) = self.waiting.take() {
            self.left = alarm.deadline().saturating_duration_since(Instant::now());
        }
        let earned = Duration::from_secs_f64(bytes(&moved) as f64 / LEAST_RATE);
        self.left = (self.left + earned).min(self.patience);
        Poll::Ready(Some(moved))
    }
}

/// Answers 408 to a request whose body is too slow, whatever was reading it.
pub async fn body(State(patience): State<Duration>, request: Request, next: Next) -> Response {
    let mut pace = Pace::new(patience);
    let deadline = Instant::now() + BODY_DEADLINE;
    let gave_up = Arc::new(OnceLock::new());
    let give_up = gave_up.clone();
    let request = request.map(|body| {
        let mut pieces = body.into_data_stream();
        Body::from_stream(stream::poll_fn(move |context| {
            let piece = pieces.poll_next_unpin(context);
            let size = |piece: &Option<Result<bytes::Bytes, _>>| {
                piece.iter().flatten().map(bytes::Bytes::len).sum()
            };
            Poll::Ready(match ready!(pace.check(context, piece, size)) {
                Some(piece) if Instant::now() < deadline => piece,
                _ => Some(Err(axum::Error::new(*give_up.get_or_init(|| "too slow")))),
            })
        }))
    });
    let response = next.run(request).await;
    if gave_up.get().is_none() {
        return response;
    }
    let detail = format!(
        "the upload was too slow: it must keep up {LEAST_RATE} bytes a second, pause for less than \
         {} s, and end within an hour; send it again over a better connection",
        patience.as_secs()
    );
    HttpError::new(StatusCode::REQUEST_TIMEOUT, detail).into_response()
}

/// A connection whose writes fail once the client reads too slowly.
pub struct Paced<S> {
    stream: S,
    pace: Pace,
}

impl<S> Paced<S> {
    pub fn new(stream: S, patience: Duration) -> Self {
        Self { stream, pace: Pace::new(patience) }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Paced<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Paced<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.stream).poll_write(context, bytes);
        let write = self.pace.check(context, write, |written| *written.as_ref().unwrap_or(&0));
        write.map(|write| write.unwrap_or(Err(io::ErrorKind::TimedOut.into())))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
