//! All the preprocessing that C without directives needs: its comments become spaces.

use std::ops::Range;

/// `text` with every token where it was. The error is the first line that has a directive, or that a
/// backslash continues.
pub(crate) fn without_comments(text: &[u8]) -> Result<Vec<u8>, Range<usize>> {
    let plain = blanked(text);
    let mut start = 0;
    for line in plain.split(|&byte| byte == b'\n') {
        let written = text[start..start + line.len()].trim_ascii_end();
        let first = line.trim_ascii_start();
        if first.starts_with(b"#") || first.starts_with(b"%:") || written.ends_with(b"\\") {
            return Err(start..start + written.len());
        }
        start += line.len() + 1;
    }
    Ok(plain)
}

fn blanked(text: &[u8]) -> Vec<u8> {
    let (mut plain, mut at) = (text.to_vec(), 0);
    while let rest @ [_, ..] = &text[at..] {
        let (length, is_blank) = match *rest {
            [0xef, 0xbb, 0xbf, ..] if at == 0 => (3, true),
            [b'/', b'/', ..] => (rest.iter().take_while(|&&byte| byte != b'\n').count(), true),
            // One that never ends is left for the lexer to report.
            [b'/', b'*', ref inside @ ..] => {
                let end = inside.windows(2).position(|pair| pair == b"*/");
                end.map_or((rest.len(), false), |end| (end + "/**/".len(), true))
            }
            [b'"' | b'\'', ..] => (quotation(rest), false),
            _ => (1, false),
        };
        let blanks = plain[at..at + length].iter_mut().filter(|byte| is_blank && **byte != b'\n');
        blanks.for_each(|byte| *byte = b' ');
        at += length;
    }
    plain
}

/// The length of the string or the character that `text` starts with. It ends with its line at the latest.
fn quotation(text: &[u8]) -> usize {
    let mut end = 1;
    while text.get(end).is_some_and(|&byte| byte != text[0] && byte != b'\n') {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    text.len().min(end + 1)
}

#[cfg(test)]
mod tests {
    use super::without_comments;

    #[test]
    fn comments_go_but_not_what_looks_like_one_in_quotes() {
        let text = b"a/* x\n#y */\"\\\"/*\" '\"' // z\nb";
        assert_eq!(without_comments(text).unwrap(), b"a    \n     \"\\\"/*\" '\"'     \nb");
    }

    #[test]
    fn a_directive_and_a_continued_line_are_refused() {
        assert_eq!(without_comments(b"int a;\r\n /**/ #define b\r\n"), Err(8..23));
        assert_eq!(without_comments(b"// a \\\nint b;"), Err(0..6));
    }
}
