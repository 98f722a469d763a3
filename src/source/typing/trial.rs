//! Counts the cells that fit one reading and those that do not. Trials merge in any order.

/// A reading is given up, in a batch, once its misfits outnumber its fits by this.
const PATIENCE: u64 = 16;
const LONGEST_EXAMPLE: usize = 256;

/// The place of a row, or of a column, in a source. Positions sort as the source does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub batch: usize,
    pub index: usize,
}

/// A cell to show to the user. The least is the first in the source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Example {
    pub position: Position,
    pub text: String,
}

impl Example {
    pub fn new(position: Position, cell: &[u8]) -> Self {
        let shown = &cell[..cell.len().min(LONGEST_EXAMPLE)];
        Self { position, text: String::from_utf8_lossy(shown).into_owned() }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Trial {
    pub fits: u64,
    pub misfits: u64,
    pub first_misfit: Option<Example>,
}

impl Trial {
    pub fn passed(&self) -> bool {
        self.misfits == 0
    }

    /// Whether more cells are worth trying.
    pub fn is_open(&self) -> bool {
        self.misfits <= self.fits + PATIENCE
    }

    pub fn record(&mut self, fits: bool, position: Position, cell: &[u8]) {
        self.fits += u64::from(fits);
        self.misfits += u64::from(!fits);
        if !fits && self.first_misfit.is_none() {
            self.first_misfit = Some(Example::new(position, cell));
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.fits += other.fits;
        self.misfits += other.misfits;
        self.first_misfit = self.first_misfit.take().into_iter().chain(other.first_misfit).min();
    }
}
