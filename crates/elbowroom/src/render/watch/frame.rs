//! Coloured lines, and fitting them to a terminal.

use crossterm::style::{Attribute, Color, ContentStyle};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::environment::variable;
use crate::render::words::plain;

/// A cell is padded to its column's width only up to this.
const WIDEST: usize = 44;

#[derive(Clone, Default)]
pub(super) struct Cell {
    text: String,
    style: ContentStyle,
}

impl Cell {
    /// Every word on the screen passes through here, so none can drive the terminal.
    pub(super) fn new(text: impl AsRef<str>) -> Self {
        Self { text: plain(text.as_ref()), style: ContentStyle::new() }
    }

    pub(super) fn colored(mut self, color: Color) -> Self {
        self.style.foreground_color = variable("NO_COLOR").is_none().then_some(color);
        self
    }

    pub(super) fn bold(mut self) -> Self {
        self.style.attributes.set(Attribute::Bold);
        self
    }

    pub(super) fn dim(mut self) -> Self {
        self.style.attributes.set(Attribute::Dim);
        self
    }
}

#[derive(Default)]
pub(crate) struct Frame {
    pub(super) lines: Vec<Vec<Cell>>,
}

impl Frame {
    /// A heading and its rows, with their columns lined up. `more` counts the rows that were left out.
    pub(super) fn section<const N: usize>(&mut self, heading: &[Cell], rows: &[[Cell; N]], more: usize) {
        if rows.is_empty() {
            return;
        }
        self.lines.extend([Vec::new(), heading.to_vec()]);
        let width = |column: usize| rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0).min(WIDEST);
        let widths: [usize; N] = std::array::from_fn(width);
        for row in rows {
            let padded = |(cell, width): (&Cell, usize)| Cell {
                text: format!("  {}{}", cell.text, " ".repeat(width.saturating_sub(cell.text.width()))),
                style: cell.style,
            };
            self.lines.push(row.iter().zip(widths).filter(|(_, width)| *width > 0).map(padded).collect());
        }
        self.lines.extend((more > 0).then(|| vec![Cell::new(format!("  … and {more} more")).dim()]));
    }

    pub(super) fn unstyled(&self) -> impl Iterator<Item = String> {
        self.lines.iter().map(|cells| cells.iter().map(|cell| &*cell.text).collect())
    }

    /// Exactly `height` lines from `top` on, the last of which names the keys. `top` is kept within the frame.
    pub(crate) fn window(mut self, top: &mut usize, width: usize, height: usize) -> Vec<String> {
        let room = height.saturating_sub(1);
        let hidden = self.lines.len().saturating_sub(room);
        *top = hidden.min(*top);
        let keys =
            if hidden == 0 { String::new() } else { format!("↑↓ scroll ({} more below) · ", hidden - *top) };
        self.lines.drain(..*top);
        self.lines.resize(room, Vec::new());
        self.lines.push(vec![Cell::new(format!("{keys}q quit · `elbow board` to answer and steer")).dim()]);
        self.lines.iter().map(|cells| fitted(cells, width)).collect()
    }
}

fn fitted(cells: &[Cell], mut room: usize) -> String {
    let mut line = String::new();
    for Cell { text, style } in cells {
        if text.trim_end().width() > room {
            let fits = |c: &char| {
                room.checked_sub(c.width().unwrap_or(0)).filter(|left| *left > 0).map(|left| room = left).is_some()
            };
            let head: String = text.chars().take_while(fits).collect();
            return format!("{line}{}", style.apply(if room > 0 { head + "…" } else { head }));
        }
        room = room.saturating_sub(text.width());
        line += &style.apply(text).to_string();
    }
    line
}
