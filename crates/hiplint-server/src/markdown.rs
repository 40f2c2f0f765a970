//! Our own Markdown, made to read well however an editor shows it.

/// Lines up each table's columns: in the source, which Neovim shows, and once rendered, where a
/// heading would be centred over cells that are not.
pub fn aligned(markdown: &str) -> String {
    with_tables(markdown, |rows| {
        let rule = |cell: &String| format!(":{}", "-".repeat(cell.chars().count().max(2) - 1));
        let mut rows = padded(rows);
        rows.insert(1, rows[0].iter().map(rule).collect());
        rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect()
    })
}

/// For a client that shows no Markdown.
pub fn plain(markdown: &str) -> String {
    let lines = markdown.lines().filter(|line| !line.starts_with("```"));
    let lines = lines.map(|line| match line.trim_start_matches('#').strip_prefix(' ') {
        Some(heading) if line.starts_with('#') => heading,
        _ => line,
    });
    let unmarked = |(at, part): (usize, &str)| match at % 2 {
        0 => part.replace("**", ""),
        _ => part.to_owned(),
    };
    let text: String = lines
        .map(|line| line.split('`').enumerate().map(unmarked).collect::<String>() + "\n")
        .collect();
    with_tables(&text, |rows| {
        padded(rows).iter().map(|row| format!("{}\n", row.join("  ").trim_end())).collect()
    })
}

/// Replaces each table by what `write` makes of its rows, of which the rule is not one.
fn with_tables(markdown: &str, write: impl Fn(Vec<Vec<String>>) -> String) -> String {
    let is_rule = |line: &str| line.chars().all(|c| "|-: \n".contains(c));
    let lines: Vec<&str> = markdown.split_inclusive('\n').collect();
    let blocks = lines.chunk_by(|a, b| a.starts_with('|') && b.starts_with('|'));
    let block = |lines: &[&str]| match lines {
        [head, rule, rows @ ..] if is_rule(rule) => {
            write([head].into_iter().chain(rows).map(|row| cells(row)).collect())
        }
        _ => lines.concat(),
    };
    blocks.map(block).collect()
}

fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace("\\|", "\0");
    let cells = row.strip_prefix('|').unwrap_or(&row).split_terminator('|');
    cells.map(|cell| cell.trim().replace('\0', "\\|")).collect()
}

fn padded(rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let width = |at: usize| rows.iter().filter_map(|row| Some(row.get(at)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let pad = |(cell, &width): (&String, &usize)| format!("{cell:width$}");
    rows.iter().map(|row| row.iter().zip(&widths).map(pad).collect()).collect()
}

#[cfg(test)]
mod tests {
    const PAGE: &str = "### `a`\n\n| API | Name |\n|---|---|\n| CUDA runtime | `b` |\n| HIP | |\n\n**See:** `p**`\n";

    #[test]
    fn columns_line_up_in_markdown() {
        let table = "\
| API          | Name |
| :----------- | :--- |
| CUDA runtime | `b`  |
| HIP          |      |
";
        assert_eq!(super::aligned(PAGE), format!("### `a`\n\n{table}\n**See:** `p**`\n"));
    }

    #[test]
    fn plain_text_has_no_marks() {
        assert_eq!(
            super::plain(PAGE),
            "a\n\nAPI           Name\nCUDA runtime  b\nHIP\n\nSee: p**\n"
        );
    }
}
