//! A report as Markdown and as LaTeX.

use itertools::Itertools;

use super::{StudyTable, tables};
use crate::analytics::study::StudyReport;

pub fn markdown(report: &StudyReport) -> String {
    let table = |table: &StudyTable| {
        let rules = (0..table.header.len())
            .map(|column| if column < table.labels { "---" } else { "---:" });
        let rows = table
            .rows
            .iter()
            .map(|row| row.iter().map(|it| in_markdown(it)).join(" | "));
        let lines = [table.header.join(" | "), rules.format(" | ").to_string()]
            .into_iter()
            .chain(rows);
        format!(
            "\n{}\n\n{}",
            in_markdown(&table.caption),
            lines.map(|it| format!("| {it} |\n")).join("")
        )
    };
    let notices = report
        .notices
        .iter()
        .map(|it| format!("\n- Note: {}", in_markdown(it)))
        .join("");
    let text = format!(
        "# {}\n{}{notices}",
        in_markdown(&report.name),
        tables(report).iter().map(table).join("")
    );
    format!("{}\n", text.trim_end())
}

fn in_markdown(text: &str) -> String {
    let escape = |letter| match letter {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{letter}"),
        _ if char::is_control(letter) => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A whole document. Its tables need `booktabs` and `longtable`.
pub fn latex(report: &StudyReport) -> String {
    let table = |table: &StudyTable| {
        let columns = "l".repeat(table.labels) + &"r".repeat(table.header.len() - table.labels);
        let rows = table
            .rows
            .iter()
            .map(|row| row.iter().map(|it| in_latex(it)).join(" & ") + " \\\\\n");
        let head = format!("\\toprule\n{} \\\\\n\\midrule", table.header.join(" & "));
        format!(
            "\\begin{{longtable}}{{{columns}}}\n\\caption{{{}}} \\\\\n{head}\n\\endfirsthead\n{head}\n\\endhead\n\
             {}\\bottomrule\n\\end{{longtable}}\n\n",
            in_latex(&table.caption),
            rows.format("")
        )
    };
    let notices = report
        .notices
        .iter()
        .map(|it| format!("\\noindent Note: {}\n\n", in_latex(it)));
    let body = tables(report).iter().map(table).chain(notices).join("");
    // pdfLaTeX would stop at a letter that its fonts lack.
    let stand_ins = body.chars().filter(|it| !has_glyph(*it)).unique().map(|letter| {
        let code = format!("{:04X}", u32::from(letter));
        format!("\\ifdefined\\DeclareUnicodeCharacter\\DeclareUnicodeCharacter{{{code}}}{{(U+{code})}}\\fi\n")
    });
    format!(
        "\\documentclass{{article}}\n\\usepackage[T1]{{fontenc}}\n\\usepackage[margin=15mm,landscape]{{geometry}}\n\
         \\usepackage{{booktabs,longtable}}\n\\setlength{{\\LTcapwidth}}{{\\textwidth}}\n{}\
         \\begin{{document}}\n\\section*{{{}}}\n\n{body}\\end{{document}}\n",
        stand_ins.format(""),
        in_latex(&report.name)
    )
}

/// Latin-1, and the letters of Latin Extended-A that T1 has.
fn has_glyph(letter: char) -> bool {
    letter <= '\u{17e}' && !"ĦħĸĿŀŉŦŧ".contains(letter)
}

fn in_latex(text: &str) -> String {
    let escape = |(letter, next): (char, Option<char>)| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '`' => "\\textasciigrave{}".to_owned(),
        // At a row's start, the line break before would take these for its own.
        '[' | '*' => format!("{{{letter}}}"),
        // Two of them would become one sign.
        '-' | '<' | '>' | ',' | '\'' if next == Some(letter) => format!("{letter}{{}}"),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    let following = text.chars().skip(1).map(Some).chain([None]);
    text.chars().zip(following).map(escape).collect()
}
