//! A search's record, in JSON Lines: what is searched, and then a line for each round.
//!
//! A round counts once its line is whole. So after any crash each candidate is in exactly one line, or is still to do.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Failure;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// The first candidate, in decimal.
    #[serde(default)]
    first: String,
}

/// All by their distance from the first candidate.
#[derive(Serialize, Deserialize)]
struct Round {
    from: u64,
    to: u64,
    primes: Vec<u64>,
}

/// An open record, which no other job can open.
pub struct Checkpoint {
    file: File,
    /// How many candidates it covers.
    pub done: u64,
    /// How many of them are primes.
    pub primes: u64,
}

impl Checkpoint {
    /// Starts a record, or goes on with one. It changes no file that it refuses.
    pub fn open(path: &Path, first: &str) -> Result<Checkpoint, Failure> {
        let file: File = File::options().read(true).append(true).create(true).open(path)?;
        file.try_lock().map_err(|error| format!("another job may be using it: {error}"))?;
        let (mut reader, mut line) = (BufReader::new(file.try_clone()?), String::new());
        let mut record = Checkpoint { file, done: 0, primes: 0 };
        let mut whole_bytes: usize = reader.read_line(&mut line)?;
        if whole_bytes == 0 {
            record.append(&Header { version: VERSION, first: first.to_owned() })?;
            return Ok(record);
        }
        let header: Option<Header> =
            serde_json::from_str(line.trim_start_matches('\u{feff}')).ok().filter(|_| line.ends_with('\n'));
        match header.ok_or("it is no checkpoint of a prime search")? {
            Header { version: VERSION, first: own } if own == first => {}
            Header { version: VERSION, first: own } => {
                return Err(format!("its search starts at {own}, not at {first}").into());
            }
            Header { version, .. } => {
                return Err(format!("it has version {version}, and this program reads {VERSION}").into());
            }
        }
        for number in 2.. {
            line.clear();
            reader.read_line(&mut line)?;
            if !line.ends_with('\n') {
                break;
            } else if !line.trim().is_empty() {
                let round: Round =
                    serde_json::from_str(&line).map_err(|error| format!("line {number} is damaged: {error}"))?;
                if round.from != record.done {
                    return Err(format!(
                        "line {number} starts at {}, but the one before ends at {}",
                        round.from, record.done
                    )
                    .into());
                }
                record.count(&round);
            }
            whole_bytes += line.len();
        }
        record.file.set_len(whole_bytes as u64)?;
        Ok(record)
    }

    /// Records the primes from `done` up to this candidate.
    pub fn add(&mut self, to: u64, primes: Vec<u64>) -> Result<(), Failure> {
        let round = Round { from: self.done, to, primes };
        self.append(&round)?;
        self.count(&round);
        Ok(())
    }

    fn count(&mut self, round: &Round) {
        (self.done, self.primes) = (round.to, self.primes + round.primes.len() as u64);
    }

    fn append(&mut self, line: &impl Serialize) -> Result<(), Failure> {
        self.file.write_all((serde_json::to_string(line)? + "\n").as_bytes())?;
        Ok(self.file.sync_data()?)
    }
}
