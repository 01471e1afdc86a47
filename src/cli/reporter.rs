//! Progress, warnings and summaries, all on standard error.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::compute::Device;
use crate::formats::printable;
use crate::{Engine, Event, Observer, Result};
use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::options::Global;
use super::output::Output;

/// Off a terminal there is no bar, so a log gets a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Reporter {
    quiet: bool,
    /// Without warnings too.
    is_mute: bool,
    bar: ProgressBar,
    made: Instant,
    state: Mutex<State>,
}

struct State {
    engine: String,
    started: Instant,
    logged: Instant,
    /// What is being counted, and since when. Training may have several stages.
    stage: (&'static str, Instant),
    last_step: Instant,
    /// The steps and tokens that the stage began with, which after a checkpoint are not 0.
    origin: Option<(u64, u64)>,
    has_resumed: bool,
}

impl Reporter {
    pub fn new(global: &Global) -> Self {
        let target = match global.quiet {
            true => ProgressDrawTarget::hidden(),
            false => ProgressDrawTarget::stderr_with_hz(10),
        };
        Self {
            quiet: global.quiet,
            is_mute: false,
            made: Instant::now(),
            bar: ProgressBar::with_draw_target(None, target).with_style(style("{wide_msg}")),
            state: Mutex::new(State {
                engine: String::new(),
                started: Instant::now(),
                logged: Instant::now(),
                stage: ("", Instant::now()),
                last_step: Instant::now(),
                origin: Some((0, 0)),
                has_resumed: false,
            }),
        }
    }

    /// For a rank other than the first.
    pub fn mute(global: &Global) -> Self {
        let mut reporter = Self::new(global);
        (reporter.quiet, reporter.is_mute) = (true, true);
        reporter.end_progress();
        reporter
    }

    /// For a command that has no kernel, so that `--device gpu` is not silently ignored.
    pub fn without_engine(global: &Global) -> Self {
        let reporter = Self::new(global);
        if let Device::Gpu(_) | Device::Gpus(_) = global.device {
            reporter.warn("this command has no work for a GPU, and runs on the CPU");
        }
        reporter
    }

    /// With the engine that was asked for if there is work for one, and else as [`without_engine`](Self::without_engine).
    pub fn with_engine_if(has_kernel: bool, global: &Global) -> Result<(Self, Engine)> {
        Ok(match has_kernel {
            true => (Self::new(global), global.engine()?),
            false => (Self::without_engine(global), Engine::default()),
        })
    }

    /// One line of the summary.
    pub fn say(&self, heading: &str, text: impl AsRef<str>) {
        if !self.quiet {
            let text = super::spelling::spell(&text.as_ref().into());
            self.print(&format!("{heading:<9} {}", printable(&text)));
        }
    }

    /// The summary's last line, with the time of the whole command.
    pub fn say_written(&self, output: &Output) {
        let seconds = self.made.elapsed().as_secs_f64();
        self.say("wrote", format!("{} in {seconds:.2} s", output.name()));
    }

    pub fn warn(&self, message: &str) {
        if !self.is_mute {
            let text = super::spelling::spell(&message.into());
            self.print(&format!("warning: {}", printable_lines(&text)));
        }
    }

    pub fn engine(&self) -> String {
        self.state().engine.clone()
    }

    /// Seconds since the engine started, or else since the command did.
    pub fn seconds(&self) -> f64 {
        self.state().started.elapsed().as_secs_f64()
    }

    /// How long training took, and its rate unless part of it was done before.
    pub fn timing(&self, tokens: f64) -> String {
        let seconds = self.seconds();
        match self.state().has_resumed {
            true => format!("in {seconds:.2} s since the checkpoint"),
            false => format!("in {seconds:.2} s, {}", rate(tokens / seconds)),
        }
    }

    /// Takes the bar off the screen, before results are printed there.
    pub fn end_progress(&self) {
        self.clear_progress();
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
    }

    /// Takes the bar off the screen until there is more progress.
    pub fn clear_progress(&self) {
        self.bar.finish_and_clear();
    }

    fn print(&self, line: &str) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn show(&self, message: String) {
        let mut state = self.state();
        if !self.quiet && self.bar.is_hidden() && state.logged.elapsed() >= LOG_INTERVAL {
            state.logged = Instant::now();
            self.print(&message);
        }
        self.bar.set_message(message);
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
        self.show(format!("{what} {done}/{total}{details}, {left:#} left"));
    }
}

impl Observer for Reporter {
    fn observe(&self, event: Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Read { documents, tokens } => {
                let documents = counted(documents, "document");
                let tokens = counted(tokens, "token");
                self.show(format!("reading: {documents}, {tokens}"));
            }
            Event::Engine(engine) => {
                let mut state = self.state();
                (state.engine, state.started) = (engine.to_owned(), Instant::now());
                (state.stage.0, state.last_step) = ("", state.started);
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
                    (state.origin, state.stage.1) = (Some((done, tokens)), Instant::now());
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
            Event::Deduplicated { copies } => {
                self.say(
                    "copies",
                    format!("{} left out", counted(copies, "document")),
                );
            }
            Event::Tried {
                topics,
                seed,
                perplexity,
            } => {
                let topics = counted(topics, "topic");
                self.say(
                    "tried",
                    format!("{topics}, seed {seed}: perplexity {perplexity:.1}"),
                );
            }
            // About ten lines at most, however many epochs there are.
            Event::Epoch {
                done,
                planned,
                tokens,
                loss,
            } if tokens > 0 && (done == 1 || done * 10 / planned > (done - 1) * 10 / planned) => {
                let tokens = counted(tokens, "token");
                self.say(
                    "epoch",
                    format!("{done}: loss {loss:.4} for each of {tokens}"),
                );
            }
            Event::Imported { words } => self.show(format!("reading: {}", counted(words, "word"))),
            Event::Resumed(after) => {
                let mut state = self.state();
                (state.origin, state.has_resumed) = (None, true);
                drop(state);
                self.say("resumed", format!("after {after}"));
            }
            Event::Notice(notice) => match (notice.kind, super::spelling::spell(&notice.message)) {
                (crate::NoticeKind::Warning, text) => self.warn(&text),
                (kind, text) => self.say(kind.heading(), text),
            },
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.end_progress();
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

/// As in `1 word` and `12,345 words`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!(
        "{} {noun}{}",
        HumanCount(count),
        if count == 1 { "" } else { "s" }
    )
}

pub fn rate(tokens_per_second: f64) -> String {
    format!("{:.1}M tokens/s", tokens_per_second / 1e6)
}

pub fn corpus_size(corpus: &crate::Corpus) -> String {
    format!(
        "{}, {}, {}",
        counted(corpus.document_count(), "document"),
        counted(corpus.token_count(), "token"),
        counted(corpus.words().len(), "word")
    )
}
