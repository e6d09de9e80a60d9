//! Delivering events to listeners.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parking_lot::Mutex;

use super::Event;

/// Something that watches a run. It is called on the thread where the event happened, one event
/// at a time and never while the world is stopped, so it may allocate and print.
pub trait Listener: Send {
    fn on_event(&mut self, event: &Event);

    /// Whether threads should keep [`super::Span`]s as well as totals.
    fn wants_spans(&self) -> bool {
        false
    }
}

/// The listeners of one run.
pub struct Events {
    listeners: Mutex<Vec<Box<dyn Listener>>>,
    has_listeners: bool,
    wants_spans: bool,
    has_started: AtomicBool,
}

impl Events {
    pub fn new(listeners: Vec<Box<dyn Listener>>) -> Events {
        let wants_spans = listeners.iter().any(|listener| listener.wants_spans());
        Events {
            has_listeners: !listeners.is_empty(),
            wants_spans,
            has_started: AtomicBool::new(false),
            listeners: Mutex::new(listeners),
        }
    }

    /// If nobody listens, threads do not time themselves.
    pub fn has_listeners(&self) -> bool {
        self.has_listeners
    }

    pub fn wants_spans(&self) -> bool {
        self.wants_spans
    }

    /// Delivers the first event. What was emitted while setting up has been dropped.
    pub fn start(&self, first: Event) {
        self.listeners.lock().iter_mut().for_each(|listener| listener.on_event(&first));
        self.has_started.store(true, SeqCst);
    }

    /// Whether an event emitted now would reach anyone.
    pub fn is_live(&self) -> bool {
        self.has_listeners && self.has_started.load(SeqCst)
    }

    /// Takes a lock, so it must not be called while the world is stopped.
    pub fn emit(&self, event: Event) {
        if self.is_live() {
            self.listeners.lock().iter_mut().for_each(|listener| listener.on_event(&event));
        }
    }

    /// Delivers the last events and drops the listeners. Background threads may still be running,
    /// but nothing that they emit comes between these events or after them.
    pub fn finish(&self, last: impl IntoIterator<Item = Event>) {
        let mut listeners = std::mem::take(&mut *self.listeners.lock());
        for event in last {
            listeners.iter_mut().for_each(|listener| listener.on_event(&event));
        }
    }
}
