//! Lets `async` code exchange messages with the engine.

use std::cell::RefCell;
use std::future::poll_fn;
use std::ops::Range;
use std::rc::Rc;
use std::task::Poll;

use serde::de::DeserializeOwned;
use tfdata_columnar::{Code, Failure, REPLY, Reply};

use super::{Result, malformed, out_of_memory};

/// A long range arrives in pieces, so that the engine does not hold a copy of all of it.
const PIECE_BYTES: u64 = 8 << 20;

#[derive(Default)]
struct Messages {
    incoming: Option<Vec<u8>>,
    outgoing: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Link(Rc<RefCell<Messages>>);

impl Link {
    pub fn deliver(&self, message: Vec<u8>) {
        self.0.borrow_mut().incoming = Some(message);
    }

    pub fn collect(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.borrow_mut().outgoing)
    }

    pub async fn receive(&self) -> Vec<u8> {
        poll_fn(|_| self.0.borrow_mut().incoming.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    pub async fn exchange(&self, message: Vec<u8>) -> Vec<u8> {
        self.0.borrow_mut().outgoing = message;
        self.receive().await
    }

    /// Gives fewer bytes only at the end of the file.
    pub async fn read_up_to(&self, offset: u64, length: usize) -> Vec<u8> {
        self.exchange(message_of(&Reply::Read { offset, length })).await
    }

    pub async fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(range, &mut bytes).await?;
        Ok(bytes)
    }

    /// Memory is taken as the bytes arrive, since the range may be only a claim.
    pub async fn append(&self, Range { mut start, end }: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        while start < end {
            let length = (end - start).min(PIECE_BYTES) as usize;
            let piece = self.read_up_to(start, length).await;
            start += piece.len() as u64;
            if piece.len() < length {
                let cause = format!("the file ends here, {} bytes before the end of a block", end - start);
                return Err(Failure::new(Code::Truncated, cause).at(start));
            } else if bytes.capacity() == 0 {
                *bytes = piece;
            } else {
                bytes.try_reserve(length).map_err(out_of_memory)?;
                bytes.extend_from_slice(&piece);
            }
        }
        Ok(())
    }
}

pub fn message_of(reply: &Reply) -> Vec<u8> {
    let mut message = serde_json::to_vec(reply).expect("a reply has only text for keys");
    message.push(REPLY);
    message
}

pub fn parse<T: DeserializeOwned>(message: &[u8]) -> Result<T> {
    serde_json::from_slice(message).map_err(malformed)
}
