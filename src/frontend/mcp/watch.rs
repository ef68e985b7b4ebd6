//! Telling a client that its list of resources is out of date, since any process may save or load.

use std::time::{Duration, SystemTime};

use tokio::sync::watch::Receiver;
use tokio::time::timeout;

use crate::system::store::Store;

/// Each look is one `stat`.
const INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Watch {
    store: Store,
    seen: Option<SystemTime>,
    /// Closed when the client leaves.
    connection: Receiver<()>,
}

impl Watch {
    pub fn new(store: &Store, connection: Receiver<()>) -> Watch {
        Watch { seen: store.waiting_changed_at(), store: store.clone(), connection }
    }

    /// True once the waiting handovers have changed; false once the client has left.
    pub async fn changed(&mut self) -> bool {
        let before = self.seen;
        while self.seen == before && timeout(INTERVAL, self.connection.changed()).await.is_err() {
            self.seen = self.store.waiting_changed_at();
        }
        self.seen != before
    }
}
