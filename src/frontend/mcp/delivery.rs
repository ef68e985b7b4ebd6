//! Standard input and output as a transport that archives a loaded handover after its reply has been written.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::RoleServer;
use rmcp::model::{JsonRpcMessage, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::watch::Sender;
use tokio::task::spawn_blocking;

use crate::app::load::Receipt;
use crate::app::{App, optional};
use crate::handover::Id;
use crate::text;

/// The loads whose replies have not been written yet, and the last one that has, if its session is unknown.
#[derive(Clone, Default)]
pub struct Deliveries(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    due: HashMap<RequestId, (App, Receipt)>,
    last: Option<Id>,
}

impl Deliveries {
    pub fn expect(&self, request: RequestId, app: App, receipt: Receipt) {
        self.state().due.insert(request, (app, receipt));
    }

    pub fn last(&self) -> Option<Id> {
        self.state().last.clone()
    }

    fn take(&self, request: &RequestId) -> Option<(App, Receipt)> {
        let mut state = self.state();
        let due = state.due.remove(request)?;
        state.last = due.1.session.is_none().then(|| due.1.id.clone());
        Some(due)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    deliveries: Deliveries,
    /// Dropped at the end of the input.
    connected: Option<Sender<()>>,
}

impl Stdio {
    pub fn new(deliveries: Deliveries, connected: Sender<()>) -> Stdio {
        let inner = AsyncRwTransport::new_server(mended_input(), tokio::io::stdout());
        Stdio { inner, deliveries, connected: Some(connected) }
    }
}

/// Standard input as valid text. A request that cannot be decoded gets no reply, and its client would wait for ever.
fn mended_input() -> DuplexStream {
    let (input, mut pipe) = tokio::io::duplex(64 * 1024);
    tokio::spawn(async move {
        let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
        while let Some(line) = lines.next_segment().await? {
            pipe.write_all((text::mend_json(&String::from_utf8_lossy(&line)) + "\n").as_bytes()).await?;
        }
        io::Result::Ok(())
    });
    input
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let due = match &message {
            JsonRpcMessage::Response(response) => self.deliveries.take(&response.id),
            _ => None,
        };
        let write = self.inner.send(message);
        async move {
            let Some((app, receipt)) = due else { return write.await };
            write.await?;
            spawn_blocking(move || optional(app.confirm(app.begin(), receipt))).await?;
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let message = self.inner.receive().await;
        self.connected.take_if(|_| message.is_none());
        message
    }

    fn close(&mut self) -> impl Future<Output = io::Result<()>> + Send {
        self.inner.close()
    }
}
