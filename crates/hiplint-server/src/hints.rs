//! What a CUDA name is in HIP: on hover, and beside the name.

use crate::analysis::Analysis;
use crate::lsp::{Contents, Hover, InlayHint, Label, MarkupContent, MarkupKind, Position, Range};
use crate::markdown;

pub fn hover(analysis: &Analysis, position: Position, as_markdown: bool) -> Option<Hover> {
    let lines = analysis.lines();
    let (span, page) =
        hiplint_core::hover(&analysis.project, &analysis.path, lines.offset(position))?;
    let contents = Contents::MarkupContent(match as_markdown {
        true => MarkupContent { kind: MarkupKind::Markdown, value: markdown::aligned(&page) },
        false => MarkupContent { kind: MarkupKind::PlainText, value: markdown::plain(&page) },
    });
    Some(Hover { contents, range: Some(lines.range(span)) })
}

pub fn inlay(analysis: &Analysis, range: Range) -> Vec<InlayHint> {
    let lines = analysis.lines();
    let wanted = lines.span(range);
    let names = hiplint_core::hip_counterparts(&analysis.project, &analysis.path).into_iter();
    let hint = |end, name| InlayHint {
        position: lines.position(end),
        label: Label::String(format!("→ {name}")),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    };
    let shown = names.filter(|(span, _)| (wanted.start..=wanted.end).contains(&span.end));
    shown.map(|(span, name)| hint(span.end, name)).collect()
}
