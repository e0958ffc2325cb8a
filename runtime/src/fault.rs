//! How a launch ends, as both back ends report it, and the places that a failure stands for.

use limbfuse_core::error::ArithError;
use limbfuse_core::shared_constants::REPORT_COMBINING_BIT;

use crate::log::Log;
use crate::{Call, Error};

/// Added to the instance where the combining function fails, so that any instance's own failure comes first.
pub(crate) const COMBINING: usize = 1 << REPORT_COMBINING_BIT;

/// Keeps the lowest instance. A trap outranks any report, as it does on a GPU.
pub(crate) fn lower_failure(kept: &mut Option<(usize, Fault)>, instance: usize, fault: Fault) {
    if kept.is_none_or(|(lowest, earlier)| (!fault.traps, instance) < (!earlier.traps, lowest)) {
        *kept = Some((instance, fault));
    }
}

/// What stopped an instance.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) error: ArithError,
    /// An index into the block's sites.
    pub(crate) site: u32,
    /// The sum of the numbers of the calls that led there.
    pub(crate) path: u32,
    pub(crate) traps: bool,
}

/// The instances of one launch.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The index of its first in the whole batch.
    pub first: usize,
    pub count: usize,
    /// The whole batch's size.
    pub total: usize,
}

/// What a launch leaves besides its results.
#[derive(Default)]
pub(crate) struct Ending {
    /// The lowest failing instance.
    pub failure: Option<(usize, Fault)>,
    pub log: Log,
}

/// An operation that can fail or a call, its file and line, and any text that the user gave it.
/// An operator of the language that is called through its trait has no place of its own.
pub struct Site(pub &'static str, pub Option<(&'static str, u32)>, pub Option<&'static str>);

/// A call that can fail: its caller, the lowest number of a path through it, its callee and its site.
pub struct Link(pub u32, pub u32, pub u32, pub u32);

/// Those of one block.
pub struct Places {
    /// Indexed by a fault's site.
    pub sites: &'static [Site],
    /// In no order.
    pub links: &'static [Link],
}

impl Places {
    /// From the innermost.
    fn calls(&self, mut function: u32, mut path: u32) -> Vec<Call> {
        let mut calls: Vec<Call> = Vec::new();
        while let Some(&Link(_, first, callee, site)) =
            self.links.iter().filter(|link| link.0 == function && link.1 <= path).max_by_key(|link| link.1)
        {
            let Site(called, place, _) = self.sites[site as usize];
            calls.extend(place.map(|(file, line)| Call { function: called, file, line }));
            (function, path) = (callee, path - first);
        }
        calls.reverse();
        calls
    }

    /// For a fault below this function. `text` is the message with its values.
    pub(crate) fn error(&self, root: u32, (instance, fault): (usize, Fault), text: Option<String>) -> Error {
        let &Site(operation, place, message) =
            self.sites.get(fault.site as usize).unwrap_or(&Site("the kernel", None, None));
        let mut calls: Vec<Call> = self.calls(root, fault.path);
        let innermost = || (!calls.is_empty()).then(|| calls.remove(0)).map(|call| (call.file, call.line));
        let (file, line) = place.or_else(innermost).unwrap_or(("an unknown line", 0));
        let text: Option<Box<str>> = text.filter(|_| fault.error == ArithError::Assertion).map(Into::into);
        Error::Arithmetic { instance, error: fault.error, operation, file, line, message, text, calls: calls.into() }
    }
}
