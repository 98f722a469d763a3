//! Reads any number of objects through one `git cat-file --batch`, since a process for each costs more than most objects do.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use super::blob::Blob;
use crate::error::Result;

pub(super) struct ObjectReader {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    /// `command` is `git cat-file --batch`.
    pub fn start(mut command: Command) -> io::Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, requests, answers: BufReader::new(answers) })
    }

    /// A copy of the object, or `None` if git does not give all of it. After anything but a copy, the reader is spent.
    pub fn read(&mut self, name: &str) -> Result<Option<Blob>> {
        if self.requests.write_all(format!("{name}\n").as_bytes()).is_err() {
            return Ok(None);
        }
        // `ID TYPE SIZE`, or `NAME missing`. Git may also end without a word, as it does for a damaged object.
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<u64>) else { return Ok(None) };
        let content = Blob::copy_of(self.answers.by_ref().take(size))?;
        let has_line_end = self.answers.read_exact(&mut [0]).is_ok();
        Ok(if content.len() == size && has_line_end { Some(content) } else { None })
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // It only reads, and may be in the middle of an answer. These fail only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
