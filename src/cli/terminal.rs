//! Shows a task's progress, warnings and summary, all on standard error.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::spelling::spell;
use crate::formats::printable;
use crate::tasks::wording::{counted, rate};
use crate::{Event, Notice, NoticeKind, Observer};

/// Off a terminal there is no bar, so a log gets a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// After this long with no other progress, the line says what the task is busy with.
const MAX_SILENCE: Duration = Duration::from_secs(1);

pub struct Terminal {
    quiet: bool,
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    logged: Instant,
    last_progress: Instant,
    /// The line of the last step, while more are to come.
    unfinished: Option<String>,
    /// Whether a silence may be the user's own, who is typing the input or reading the results.
    may_wait_for_user: bool,
    /// What is being counted, and since when. Training may have several stages.
    stage: (&'static str, Instant),
    last_step: Instant,
    /// The steps and tokens that the stage began with, which after a checkpoint are not 0.
    origin: Option<(u64, u64)>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let target = match quiet {
            true => ProgressDrawTarget::hidden(),
            false => ProgressDrawTarget::stderr_with_hz(10),
        };
        let reads_input = std::env::args_os().any(|argument| argument == "-");
        Self {
            quiet,
            bar: ProgressBar::with_draw_target(None, target).with_style(style("{wide_msg}")),
            state: Mutex::new(State {
                logged: Instant::now(),
                last_progress: Instant::now(),
                unfinished: None,
                may_wait_for_user: reads_input && io::stdin().is_terminal(),
                stage: ("", Instant::now()),
                last_step: Instant::now(),
                origin: Some((0, 0)),
            }),
        }
    }

    fn show_notice(&self, notice: &Notice) {
        let text = spell(&notice.message);
        match notice.kind {
            NoticeKind::Warning => self.print(&format!("warning: {}", printable_lines(&text))),
            _ if self.quiet => {}
            kind => self.print(&format!("{:<9} {}", kind.heading(), printable(&text))),
        }
    }

    fn print(&self, line: &str) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn show(&self, message: String, is_unfinished: bool) {
        let mut state = self.state();
        state.last_progress = Instant::now();
        state.unfinished = is_unfinished.then(|| message.clone());
        self.draw(message, &mut state);
    }

    fn fill_silence(&self, activity: &str) {
        let mut state = self.state();
        let silence = state.last_progress.elapsed();
        if silence < MAX_SILENCE || state.may_wait_for_user {
            return;
        }
        let line = format!("{activity}, {:#}", HumanDuration(silence));
        let line = match &state.unfinished {
            Some(step) => format!("{line} after {step}"),
            None => {
                self.bar.set_position(0);
                line
            }
        };
        self.draw(line, &mut state);
    }

    /// It takes the locked state, since events come from several threads.
    fn draw(&self, message: String, state: &mut State) {
        if !self.quiet && self.bar.is_hidden() && state.logged.elapsed() >= LOG_INTERVAL {
            state.logged = Instant::now();
            self.print(&message);
        }
        self.bar.set_message(message);
        if self.bar.is_finished() {
            self.bar.reset();
        }
    }

    fn clear(&self) {
        let mut state = self.state();
        state.last_progress = Instant::now();
        state.unfinished = None;
        self.bar.finish_and_clear();
    }

    /// Notes the end of a step, and returns the seconds that its stage has taken.
    fn stage_seconds(&self, unit: &'static str) -> f64 {
        let mut state = self.state();
        if state.stage.0 != unit {
            state.stage = (unit, state.last_step);
            state.origin = state.origin.map(|_| (0, 0));
        }
        state.last_step = Instant::now();
        state.stage.1.elapsed().as_secs_f64()
    }

    fn show_progress(&self, what: &'static str, done: u64, total: u64, details: &str) {
        let seconds = self.stage_seconds(what);
        let first = self.state().origin.map_or(0, |origin| origin.0);
        let seconds_left =
            seconds * total.saturating_sub(done) as f64 / done.saturating_sub(first).max(1) as f64;
        let left = HumanDuration(Duration::from_secs_f64(seconds_left));
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.show(
            format!("{what} {done}/{total}{details}, {left:#} left"),
            done < total,
        );
    }
}

impl Observer for Terminal {
    fn observe(&self, event: Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Read { documents, tokens } => {
                let documents = counted(documents, "document");
                let tokens = counted(tokens, "token");
                self.show(format!("reading: {documents}, {tokens}"), false);
            }
            Event::Engine(_) => {
                let mut state = self.state();
                state.stage.0 = "";
                state.last_step = Instant::now();
                self.bar.reset();
                self.bar.set_style(style("{bar:12} {wide_msg}"));
            }
            Event::Step {
                unit,
                done,
                planned,
                tokens,
                objective,
            } => {
                let seconds = self.stage_seconds(unit);
                let mut state = self.state();
                let Some((_, first)) = state.origin else {
                    state.origin = Some((done, tokens));
                    state.stage.1 = Instant::now();
                    return ControlFlow::Continue(());
                };
                drop(state);
                let mut details =
                    format!(", {}", rate(tokens.saturating_sub(first) as f64 / seconds));
                details.extend(objective.map(|(name, value)| format!(", {name} {value:.3}")));
                self.show_progress(unit, done, planned, &details);
            }
            Event::Inferred { done, total } => {
                self.show_progress("document", done as u64, total as u64, "")
            }
            Event::Compared { done, total } => {
                self.show_progress("row", done as u64, total as u64, "")
            }
            Event::Iterated {
                unit,
                done,
                planned,
            } => self.show_progress(unit, done, planned, ""),
            Event::Imported { words } => {
                self.show(format!("reading: {}", counted(words, "word")), false)
            }
            Event::Working(activity) => self.fill_silence(activity),
            Event::Resumed(_) => self.state().origin = None,
            Event::Notice(notice) => self.show_notice(notice),
            Event::Idle => self.clear(),
            // Results that go to a file cannot mix with the bar.
            Event::Streaming
                if !std::fs::metadata("/dev/stdout").is_ok_and(|out| out.is_file()) =>
            {
                self.state().may_wait_for_user = true;
                self.clear();
                self.bar.set_draw_target(ProgressDrawTarget::hidden());
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// A message made safe for a terminal. Only its own line breaks, which are indented, survive.
pub fn printable_lines(message: &str) -> String {
    let lines: Vec<_> = message.split("\n  ").map(printable).collect();
    lines.join("\n  ")
}
