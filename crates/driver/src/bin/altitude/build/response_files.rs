//! `@FILE`, which stands for the words in that file. The rules are GCC's, which are not a shell's.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use altitude_driver::Error;

use crate::outputs::protect;

/// Only a file that leads back to itself is nested deeper.
const DEEPEST: usize = 64;

/// `words`, with each `@FILE` replaced. If there is no such file, the word stays as it is.
pub(super) fn expand(words: &[OsString]) -> Result<Vec<OsString>, Error> {
    let mut expanded = Vec::new();
    for word in words {
        push(word.clone(), 0, &mut expanded)?;
    }
    Ok(expanded)
}

fn push(word: OsString, depth: usize, expanded: &mut Vec<OsString>) -> Result<(), Error> {
    let named = word.to_str().and_then(|word| word.strip_prefix('@')).map(Path::new);
    let Some(file) = named.filter(|file| file.exists()) else {
        expanded.push(word);
        return Ok(());
    };
    if depth == DEEPEST {
        return Err(Error::Usage(format!("`@{}` includes itself", file.display())));
    }
    protect([file]);
    let text = fs::read_to_string(file).map_err(|error| Error::file("read", file, &error))?;
    split(&text).into_iter().try_for_each(|word| push(word.into(), depth + 1, expanded))
}

/// White space separates words, except within quotes of either kind. A backslash takes the next
/// character as it is, even there.
fn split(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if quote.is_none() && character.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match character {
            '\\' => word.extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '\'' | '"' if quote.is_none() => quote = Some(character),
            _ => word.push(character),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn quotes_and_backslashes_join_words() {
        assert_eq!(split(" a\n\tb \r\n"), ["a", "b"]);
        assert_eq!(split(r#"a\ b "c 'd'"e '' 'f\'g'"#), ["a b", "c 'd'e", "", "f'g"]);
        assert_eq!(split("'not closed \\"), ["not closed "]);
    }
}
