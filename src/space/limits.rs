//! How much a space may hold. Each limit is over ten times the largest real use, and bounds the
//! work on a space, which compares its entries in pairs.

/// A part of a space whose size is limited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum SpaceLimit {
    #[display("parameters and fixed options")]
    Options,
    /// Removed ones count too.
    #[display("values of one parameter")]
    Values,
    #[display("forbidden combinations")]
    Rules,
    #[display("places in focus")]
    Focus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the limit is {} {limit}, and this makes {count}", limit.most())]
pub struct SpaceTooLarge {
    limit: SpaceLimit,
    count: usize,
}

impl SpaceLimit {
    pub const fn most(self) -> usize {
        match self {
            Self::Options | Self::Rules | Self::Focus => 1_000,
            Self::Values => 10_000,
        }
    }

    /// Called where a space grows, and not in validation, so that any stored space still opens.
    pub fn check(self, count: usize) -> Result<(), SpaceTooLarge> {
        if count > self.most() {
            return Err(SpaceTooLarge { limit: self, count });
        }
        Ok(())
    }
}
