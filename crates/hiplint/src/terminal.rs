//! Where output goes, its colours, and messages to the user.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use clap::builder::Styles;
use hiplint_core::Severity;
use hiplint_workspace::Error;

const BUFFER_BYTES: usize = 64 << 10;

pub const HELP_STYLES: Styles = Styles::styled()
    .header(bold(AnsiColor::Green))
    .usage(bold(AnsiColor::Green))
    .literal(bold(AnsiColor::Cyan))
    .placeholder(AnsiColor::Cyan.on_default());

const fn bold(colour: AnsiColor) -> Style {
    colour.on_default().bold()
}

/// `{style}` starts a style and `{style:#}` ends it. Without colour, both print nothing.
#[derive(Default)]
pub struct Palette {
    pub error: Style,
    pub warning: Style,
    pub info: Style,
    pub strong: Style,
    pub faint: Style,
    pub gutter: Style,
    pub added: Style,
    pub removed: Style,
}

impl Palette {
    fn coloured() -> Self {
        Self {
            error: bold(AnsiColor::Red),
            warning: bold(AnsiColor::Yellow),
            info: bold(AnsiColor::Cyan),
            strong: Style::new().bold(),
            faint: Style::new().dimmed(),
            gutter: bold(AnsiColor::BrightBlue),
            added: AnsiColor::Green.on_default(),
            removed: AnsiColor::Red.on_default(),
        }
    }

    pub fn severity(&self, severity: Severity) -> Style {
        match severity {
            Severity::Error => self.error,
            Severity::Warning => self.warning,
            Severity::Info => self.info,
        }
    }
}

pub fn choose_colour(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    }
    .write_global();
}

/// A buffered stream or file, with the colours that suit it.
pub struct Sink {
    out: BufWriter<Box<dyn Write>>,
    palette: Palette,
    name: String,
}

impl Sink {
    pub fn stdout() -> Self {
        Self::stream(io::stdout(), "standard output")
    }

    pub fn stderr() -> Self {
        Self::stream(io::stderr(), "standard error")
    }

    /// Creates the file, and the folders above it.
    pub fn file(path: &Path) -> Result<Self> {
        let file =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
        let file = file.map_err(|error| Error::io(path, &error))?;
        Ok(Self::new(Box::new(file), Palette::default(), path.display().to_string()))
    }

    fn stream<S>(stream: S, name: &str) -> Self
    where
        S: anstream::stream::RawStream + anstream::stream::AsLockedWrite + 'static,
    {
        // Plain output skips the adapter, which would search every byte for colours to strip.
        match AutoStream::choice(&stream) {
            ColorChoice::Never => Self::new(Box::new(stream), Palette::default(), name.into()),
            _ => Self::new(Box::new(AutoStream::always(stream)), Palette::coloured(), name.into()),
        }
    }

    fn new(out: Box<dyn Write>, palette: Palette, name: String) -> Self {
        Self { out: BufWriter::with_capacity(BUFFER_BYTES, out), palette, name }
    }

    /// Runs `print` and flushes. A reader that has left, as `head` does, is no error.
    pub fn write(
        &mut self,
        print: impl FnOnce(&mut Out, &Palette) -> io::Result<()>,
    ) -> Result<()> {
        match print(&mut self.out, &self.palette).and_then(|()| self.out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(anyhow::Error::new(error).context(format!("cannot write to {}", self.name)))
            }
            _ => Ok(()),
        }
    }
}

/// What a [`Sink`] lends to write to.
pub type Out = BufWriter<Box<dyn Write>>;

pub fn error(message: impl Display) {
    tell(Severity::Error, &message);
}

pub fn warning(message: impl Display) {
    tell(Severity::Warning, &message);
}

fn tell(severity: Severity, message: &dyn Display) {
    // If standard error fails too, nobody is left to tell.
    let _ = Sink::stderr().write(|out, palette| {
        let style = palette.severity(severity);
        write!(out, "{style}{severity}{style:#}: ")?;
        message.to_string().lines().try_for_each(|line| writeln!(out, "{}", printable(line)))
    });
}

/// Whether a terminal would obey the character, or reorder the line for it, rather than show it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Users' text on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let shown = text.chars().map(|c| match c {
        '\t' | '\n' | '\r' => ' ',
        _ if is_unprintable(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    });
    shown.collect()
}

/// `1 file`, `2 files` or `3 fixes`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
