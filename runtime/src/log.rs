//! What a kernel prints, and the texts of its failures. Both back ends gather them, and show them once the run is over.

use limbfuse_core::shared_constants::{LOG_BYTES, LOG_HEAD_BYTES};

const HEAD_BYTES: usize = LOG_HEAD_BYTES as usize;

/// Where text goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    /// The standard output.
    Out,
    /// The standard error.
    Err,
    /// Into the error of the failure that follows.
    Failure,
}

/// One `println!` or assertion of a kernel.
pub struct Text {
    /// Where it goes.
    pub stream: Stream,
    /// The size of its values.
    pub bytes: usize,
    /// Makes it from those.
    pub fill: fn(&[u8]) -> Option<String>,
}

#[derive(Default)]
pub(crate) struct Log {
    /// Each instance's in the order in which it printed them.
    lines: Vec<(usize, Stream, String)>,
    bytes: usize,
    /// That of the lowest instance.
    failure: Option<(usize, String)>,
    is_cut: bool,
}

impl Stream {
    pub(crate) fn show(self, text: &str) {
        match self {
            Stream::Out => print!("{text}"),
            _ => eprint!("{text}"),
        }
    }
}

impl Log {
    /// Whether `add` would keep such a text. Otherwise, notes any loss.
    pub fn wants(&mut self, instance: usize, stream: Stream) -> bool {
        if stream == Stream::Failure {
            return self.failure.as_ref().is_none_or(|(lowest, _)| instance < *lowest);
        }
        self.is_cut |= self.bytes >= LOG_BYTES as usize;
        self.bytes < LOG_BYTES as usize
    }

    pub fn add(&mut self, instance: usize, stream: Stream, text: String) {
        if stream != Stream::Failure {
            self.bytes += HEAD_BYTES + text.len();
            self.lines.push((instance, stream, text));
        } else if self.wants(instance, stream) {
            self.failure = Some((instance, text));
        }
    }

    /// From the records of `log.cuh`. Without `is_whole`, some were lost.
    pub fn from_records(mut records: &[u8], is_whole: bool, texts: &[Text]) -> Log {
        let mut log =
            Log { is_cut: !is_whole && texts.iter().any(|text| text.stream != Stream::Failure), ..Log::default() };
        while let Some((head, rest)) = records.split_first_chunk::<HEAD_BYTES>() {
            let [instance, number]: [usize; 2] = bytemuck::must_cast(*head);
            let Some((text, values)) = texts.get(number).and_then(|text| Some((text, rest.get(..text.bytes)?))) else {
                break;
            };
            if text.stream != Stream::Failure || log.wants(instance, text.stream) {
                log.add(instance, text.stream, (text.fill)(values).unwrap_or_else(|| "(no valid value)\n".to_owned()));
            }
            records = rest.get(text.bytes.next_multiple_of(HEAD_BYTES)..).unwrap_or_default();
        }
        log
    }

    /// Prints in the order of instances. Gives the text of this instance's failure.
    pub fn show(mut self, failed: Option<usize>) -> Option<String> {
        self.lines.sort_by_key(|(instance, ..)| *instance);
        self.lines.iter().for_each(|(_, stream, text)| stream.show(text));
        if self.is_cut {
            eprintln!(
                "limbfuse: a run prints at most {} MiB, and the rest is lost; print from fewer instances",
                LOG_BYTES >> 20
            );
        }
        self.failure.filter(|(instance, _)| Some(*instance) == failed).map(|(_, text)| text)
    }
}
