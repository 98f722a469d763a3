//! The lines that a version control system leaves in a text file that it could not merge.

use memchr::memmem;

use super::chunks::{Chunks, USUAL_BYTES};
use super::text_input::TextInput;
use crate::error::{Error, ErrorKind};

/// Git's markers are this long, unless `conflict-marker-size` makes them longer.
const OPENING: &[u8] = b"<<<<<<<";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Marker {
    Opening,
    /// Between two sides. The `|||||||` of the diff3 style is always followed by one of these.
    Divider,
    Closing,
}

impl Marker {
    /// The marker that `text` starts with: a run of one sign, and then a label or the end of the line.
    pub fn starting(text: &[u8]) -> Option<Self> {
        let sign = *text.first()?;
        let marker = match sign {
            b'<' => Self::Opening,
            // Jujutsu divides with the last two.
            b'=' | b'%' | b'+' => Self::Divider,
            b'>' => Self::Closing,
            _ => return None,
        };
        let run = text.iter().take_while(|byte| **byte == sign).count();
        let stands_apart = matches!(text.get(run), None | Some(b' ' | b'\r' | b'\n'));
        if run >= OPENING.len() && stands_apart { Some(marker) } else { None }
    }
}

/// The offset of the first line that looks like the opening of a conflict. Quick enough to ask of all text.
pub(in crate::source) fn first_opening(text: &[u8]) -> Option<usize> {
    memmem::find_iter(text, OPENING).find(|&offset| {
        let starts_a_line = matches!(text[..offset].last(), None | Some(b'\n' | b'\r'));
        starts_a_line && Marker::starting(&text[offset..]) == Some(Marker::Opening)
    })
}

/// Names a conflict as the cause of `error` if there is one, in a format in which no line may start with a marker.
pub(super) fn blame(error: Error, input: &TextInput) -> Error {
    if error.kind() != ErrorKind::Damaged {
        return error;
    }
    let Ok(stream) = input.stream() else { return error };
    let last_line_end = |bytes: &[u8]| memchr::memrchr(b'\n', bytes).map(|offset| offset + 1);
    for chunk in Chunks::new(stream, 1, USUAL_BYTES, last_line_end).map_while(Result::ok) {
        if let Some(offset) = first_opening(&chunk.bytes) {
            return unresolved(chunk.line_at(offset));
        }
    }
    error
}

pub(in crate::source) fn unresolved(line: u64) -> Error {
    Error::damaged("a merge conflict starts here, and was never resolved")
        .on_line(line)
        .advise("keep one side, and remove the lines of <<<<<<<, ======= and >>>>>>>")
}
