//! Work that runs beside the caller's own.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// Work on a thread of its own. Where none can be had, it is done when its result is asked for.
pub struct Started<T> {
    thread: Option<JoinHandle<T>>,
    work: Arc<dyn Fn() -> T + Send + Sync>,
}

impl<T: Send + 'static> Started<T> {
    pub fn new(work: impl Fn() -> T + Send + Sync + 'static) -> Self {
        let work = Arc::new(work);
        let theirs = work.clone();
        Started { thread: thread::Builder::new().spawn(move || theirs()).ok(), work }
    }

    pub fn finish(self) -> T {
        self.thread.and_then(|thread| thread.join().ok()).unwrap_or_else(|| (self.work)())
    }
}
