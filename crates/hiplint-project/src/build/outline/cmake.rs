//! CMake's commands and their arguments.

use cmakefmt::parser::ast::{Argument, Statement};
use hiplint_syntax::{LineIndex, Span, limits};

use super::Branch;

pub struct Command {
    /// In small letters.
    pub name: String,
    /// From its name to its closing parenthesis.
    pub span: Span,
    /// Each with its quotes. A generator expression is one, whatever spaces it has.
    pub arguments: Vec<Span>,
    /// Those that lead to it, outermost first.
    pub branches: Vec<Branch>,
    /// It stands in no condition, loop, function or macro.
    pub is_top_level: bool,
}

pub fn commands(text: &str) -> Option<Vec<Command>> {
    let file = (text.len() <= limits::BUILD_FILE_BYTES).then(|| cmakefmt::parser::parse(text))?;
    let (lines, mut commands) = (LineIndex::new(text), Vec::new());
    let mut open: Vec<Vec<Branch>> = Vec::new();
    for statement in &file.ok()?.statements {
        let Statement::Command(command) = statement else { continue };
        let (name, start) = (command.name.to_ascii_lowercase(), command.span.0);
        if matches!(&*name, "endif" | "endforeach" | "endwhile" | "endfunction" | "endmacro") {
            open.pop();
        } else if matches!(&*name, "elseif" | "else") {
            open.last_mut()?.last_mut()?.is_else = true;
        }
        let (arguments, end) = arguments(text, start, &command.arguments)?;
        let (branches, is_top_level) = (open.concat(), open.is_empty());
        let own = Branch { line: lines.line_of(start as u32) + 1, is_else: false };
        match &*name {
            "if" => open.push(vec![own]),
            "elseif" => open.last_mut()?.push(own),
            "foreach" | "while" | "function" | "macro" => open.push(Vec::new()),
            _ => {}
        }
        if open.len() > limits::BUILD_NESTING || branches.len() > 4 * limits::BUILD_NESTING {
            return None;
        }
        let span = Span::new(start as u32, end as u32);
        commands.push(Command { name, span, arguments, branches, is_top_level });
    }
    Some(commands)
}

/// The parser keeps the text of each argument and not its place. Also gives the command's end.
fn arguments(text: &str, start: usize, parsed: &[Argument]) -> Option<(Vec<Span>, usize)> {
    let mut at = start + text.get(start..)?.find('(')? + 1;
    let (mut spans, mut open) = (Vec::<Span>::new(), 0_usize);
    for argument in parsed {
        let own = argument.as_str();
        let from = at + text[at..].find(own)?;
        at = from + own.len();
        if argument.is_comment() {
            continue;
        }
        match spans.last_mut() {
            Some(last) if open > 0 => last.end = at as u32,
            _ => spans.push(Span::new(from as u32, at as u32)),
        }
        if matches!(argument, Argument::Unquoted(_)) {
            open = (open + own.matches("$<").count()).saturating_sub(own.matches('>').count());
        }
    }
    Some((spans, at + text[at..].find(')')? + 1))
}
