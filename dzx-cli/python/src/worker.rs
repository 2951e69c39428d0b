//! Runs calls that may take long without the GIL, and so that Ctrl-C is heeded.

use std::{
    process,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use dzx_core::{Session, diagnostic::Cause};
use pyo3::{exceptions::PyRuntimeError, prelude::*, sync::MutexExt};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Outcome;

/// How often Python gets to look for signals.
const POLL: Duration = Duration::from_millis(20);
/// As the command's main thread has.
const STACK_SIZE: usize = 8 << 20;

/// Tells a call that its caller has been interrupted.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What an interrupted caller does about its call.
#[derive(Clone, Copy, PartialEq)]
pub enum Interrupt {
    /// Leaves it to end unheard, since it touches no file.
    Abandon,
    /// Waits until it has put the files back.
    Await,
}

/// A session that its layouts and entries share, from any thread.
#[derive(Clone)]
pub struct Shared(Arc<Mutex<Session>>);

impl Shared {
    pub fn new(session: Session) -> Self {
        Self(Arc::new(Mutex::new(session)))
    }

    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// For a call that reads no file. Python code must not run while this is held.
    pub fn lock(&self, py: Python) -> MutexGuard<'_, Session> {
        self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a call that writes no file. If it is interrupted, its edits are taken back.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        call: impl FnOnce(&mut Session) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        self.run_with(py, Interrupt::Abandon, |session, stop| {
            let start = session.checkpoint();
            let result = call(session);
            if stop.is_asked() {
                session.discard_since(start);
            }
            result
        })
    }

    pub fn run_with<T: Send + 'static>(
        &self,
        py: Python,
        interrupt: Interrupt,
        call: impl FnOnce(&mut Session, &Stop) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.0.clone();
        // The lock is taken outside the pool, whose threads may take up a waiting call mid-task.
        watch(py, interrupt, move |pool, stop| {
            let session = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            if stop.is_asked() {
                return Err(Cause::Interrupted.into());
            }
            pool.install(|| call(session, stop))
        })
    }
}

/// Runs a call that needs no session.
pub fn run<T: Send + 'static>(
    py: Python,
    interrupt: Interrupt,
    call: impl FnOnce(&Stop) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    watch(py, interrupt, |pool, stop| pool.install(|| call(stop)))
}

fn watch<T: Send + 'static>(
    py: Python,
    interrupt: Interrupt,
    call: impl FnOnce(&ThreadPool, &Stop) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let (pool, stop, (sender, receiver)) = (pool()?, Stop::default(), mpsc::channel());
    let heard = stop.clone();
    let thread = thread::Builder::new().spawn(move || sender.send(call(pool, &heard)).is_ok())?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(result) => return Ok(result?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("dzx panicked; please report this"));
                }
            }
            if let Err(signal) = Python::attach(|py| py.check_signals()) {
                stop.0.store(true, Ordering::Relaxed);
                if interrupt == Interrupt::Await {
                    _ = thread.join();
                }
                return Err(signal);
            }
        }
    })
}

/// The threads of this process. Rayon's global pool would have none in a child that
/// `multiprocessing` forks, and every call there would hang.
fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = known.filter(|it| it.0 == process::id()) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(known.insert((process::id(), Box::leak(Box::new(pool)))).1)
}
