use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};
use elbowroom_engine::view::{GetPicture, Lookout};
use elbowroom_engine::{Code, Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::{Context, Exit};
use crate::render::watch::{Frame, Sight};
use crate::render::{CAP, Page};

/// How often ages such as "5 s ago" are worded afresh, from the picture at hand.
const TICK: Duration = Duration::from_secs(1);

/// Show the whole picture live in the terminal. Into a pipe, or with --json, print it once
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let (engine, limit) = (context.engine()?, if context.full { usize::MAX } else { CAP });
        let ask = || context.run(GetPicture { limit, find: None }).map(|picture| Sight::new(engine, picture));
        let mut sight = Ok(ask()?);
        if context.json || !io::stdout().is_terminal() {
            return context.report(&sight?, Page::watched);
        }
        let mut lookout = Lookout::new(crate::environment::engine(engine.workspace.clone(), &context.clock));
        let mut watch = || {
            let mut screen = Screen::enter()?;
            let mut drawn: Option<Instant> = None;
            while !screen.is_told_to_stop.load(Ordering::Relaxed) {
                if lookout.has_news() {
                    (sight, drawn) = (ask(), None);
                }
                if drawn.is_none_or(|at| at.elapsed() >= TICK) {
                    let page = Page::new((context.clock)(), context.full);
                    screen.draw(|height| page.frame(sight.as_ref(), height))?;
                    drawn = Some(Instant::now());
                }
                if event::poll(Lookout::PACE)? {
                    screen.react(&event::read()?);
                    drawn = None;
                }
            }
            Ok(Exit::Done)
        };
        watch().map_err(|error: io::Error| Error::new(Code::Io, format!("The terminal cannot be used: {error}.")))
    }
}

/// The terminal, taken over until this is dropped.
struct Screen {
    is_told_to_stop: Arc<AtomicBool>,
    /// How many lines have been scrolled past.
    top: usize,
    shown: Vec<String>,
}

impl Screen {
    fn enter() -> io::Result<Self> {
        let screen = Self { is_told_to_stop: Arc::default(), top: 0, shown: Vec::new() };
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&screen.is_told_to_stop))?;
        }
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        Ok(screen)
    }

    /// Writes only the lines that differ from what is there.
    fn draw(&mut self, frame: impl FnOnce(usize) -> Frame) -> io::Result<()> {
        let (width, height) = terminal::size()?;
        let lines = frame(height.into()).window(&mut self.top, width.into(), height.into());
        let mut out = Vec::new();
        for (row, line) in (0..).zip(&lines) {
            if self.shown.get(usize::from(row)) != Some(line) {
                queue!(out, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine))?;
                out.extend(line.as_bytes());
            }
        }
        self.shown = lines;
        io::stdout().write_all(&out).and_then(|()| io::stdout().flush())
    }

    fn react(&mut self, event: &Event) {
        let Event::Key(key) = event else { return self.shown.clear() };
        let page = self.shown.len().saturating_sub(2);
        match (key.code, key.modifiers) {
            (KeyCode::Char('q') | KeyCode::Esc, _) | (KeyCode::Char('c'), KeyModifiers::CONTROL) => {
                self.is_told_to_stop.store(true, Ordering::Relaxed);
            }
            (KeyCode::Down | KeyCode::Char('j'), _) => self.top += 1,
            (KeyCode::Up | KeyCode::Char('k'), _) => self.top = self.top.saturating_sub(1),
            (KeyCode::PageDown | KeyCode::Char(' '), _) => self.top += page,
            (KeyCode::PageUp, _) => self.top = self.top.saturating_sub(page),
            _ => {}
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A terminal that cannot be put back has gone.
        let _ = execute!(io::stdout(), cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
