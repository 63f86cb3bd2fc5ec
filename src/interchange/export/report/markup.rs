//! Figures as HTML.

use std::fmt::{self, Display, Write};

use crate::interchange::escaped::Escaped;

/// How many branches are covered, of how many.
#[derive(Clone, Copy, Default)]
pub(super) struct CoveredShare {
    pub covered: usize,
    pub total: usize,
}

impl FromIterator<bool> for CoveredShare {
    fn from_iter<I: IntoIterator<Item = bool>>(branches: I) -> Self {
        let add = |share: Self, is_covered| Self {
            covered: share.covered + usize::from(is_covered),
            total: share.total + 1,
        };
        branches.into_iter().fold(Self::default(), add)
    }
}

impl Display for CoveredShare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (covered, total, percent) = (self.covered, self.total, self.percent());
        write!(f, "{covered} of {total} branches ({percent:.1}%)")
    }
}

impl CoveredShare {
    fn percent(self) -> f64 {
        100.0 * self.covered as f64 / self.total.max(1) as f64
    }

    /// The class that colours it.
    pub fn class(self) -> &'static str {
        match self.covered {
            0 => "none",
            covered if covered == self.total => "all",
            _ => "some",
        }
    }
}

/// A table whose rows are a name, the anchor that it leads to, and a share.
pub(super) fn write_shares<'a>(
    out: &mut impl Write,
    heading: &str,
    rows: impl IntoIterator<Item = (&'a str, String, CoveredShare)>,
) -> fmt::Result {
    writeln!(
        out,
        "<table><thead><tr><th>{heading}</th><td></td><th>Share</th><th>Covered</th>\
         <th>Missed</th><th>Branches</th></tr></thead><tbody>"
    )?;
    for (name, anchor, share) in rows {
        let (name, percent) = (Escaped(name), share.percent());
        let CoveredShare { covered, total } = share;
        writeln!(
            out,
            "<tr><th><a href=\"#{anchor}\">{name}</a></th>\
             <td><span class=\"bar\"><span style=\"width:{percent:.0}%\"></span></span></td>\
             <td>{percent:.1}%</td><td>{covered}</td><td>{}</td><td>{total}</td></tr>",
            total - covered
        )?;
    }
    writeln!(out, "</tbody></table>")
}
