//! Standard input and output as a transport that tells the desk whether each reply has been written.

use std::sync::{Arc, Mutex};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};

use super::call::Desk;

pub(super) struct Stdio {
    streams: AsyncRwTransport<RoleServer, StdioReader, StdioWriter>,
    desk: Arc<Mutex<Desk>>,
}

pub(super) fn open(desk: Arc<Mutex<Desk>>) -> Stdio {
    let (input, output) = stdio_pipes();
    Stdio { streams: AsyncRwTransport::new(input, output), desk }
}

impl Transport<RoleServer> for Stdio {
    type Error = std::io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = std::io::Result<()>> + Send + 'static {
        let answered = if let JsonRpcMessage::Response(reply) = &message { Some(reply.id.clone()) } else { None };
        let (sending, desk) = (self.streams.send(message), self.desk.clone());
        async move {
            let sent = sending.await;
            answered.inspect(|id| super::lock(&desk).settle(id, sent.is_ok()));
            sent
        }
    }

    fn receive(&mut self) -> impl Future<Output = Option<ClientJsonRpcMessage>> + Send {
        self.streams.receive()
    }

    fn close(&mut self) -> impl Future<Output = std::io::Result<()>> + Send {
        self.streams.close()
    }
}
