//! `#pragma pack`.

/// The limit on the alignment of members, and those that `push` has saved.
#[derive(Default)]
pub(super) struct Packing<'a> {
    limit: Option<u32>,
    saved: Vec<(Option<&'a [u8]>, Option<u32>)>,
}

impl<'a> Packing<'a> {
    /// The limit after a pragma with these lexemes in its parentheses. As in gcc, a malformed
    /// one changes nothing.
    pub(super) fn apply(&mut self, arguments: &[&'a [u8]]) -> Option<u32> {
        let (numbers, words): (Vec<&[u8]>, Vec<&[u8]>) = (arguments.iter())
            .filter(|&&argument| argument != b",")
            .partition(|argument| argument[0].is_ascii_digit());
        let wanted = match numbers[..] {
            [] => None,
            [number] => match super::number::small_integer(number) {
                Some(0) => Some(None),
                Some(limit @ (1 | 2 | 4 | 8 | 16)) => Some(Some(limit)),
                _ => return self.limit,
            },
            _ => return self.limit,
        };
        let name = words.get(1).copied();
        match words[..] {
            [] => self.limit = wanted.flatten(),
            [b"push"] | [b"push", _] => {
                self.saved.push((name, self.limit));
                self.limit = wanted.unwrap_or(self.limit);
            }
            [b"pop"] | [b"pop", _] if wanted.is_none() => self.pop(name),
            _ => {}
        }
        self.limit
    }

    fn pop(&mut self, name: Option<&[u8]>) {
        let named = name.and_then(|_| self.saved.iter().rposition(|&(saved, _)| saved == name));
        if let Some(position) = named {
            self.saved.truncate(position + 1);
        }
        if let Some((_, limit)) = self.saved.pop() {
            self.limit = limit;
        }
    }
}
