//! A map with nested scopes.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A map whose entries shadow those of outer scopes and vanish with their own.
///
/// One hash table and a log of what each entry hid: a look-up costs the same at any depth.
#[derive(Clone, Debug)]
pub struct ScopedMap<K, V> {
    visible: FxHashMap<K, Binding<V>>,
    hidden: Vec<(K, Option<Binding<V>>)>,
    /// The length of `hidden` when each open scope began.
    scopes: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Binding<V> {
    value: V,
    depth: usize,
}

impl<K: Hash + Eq + Clone, V> ScopedMap<K, V> {
    /// An empty map, in its outermost scope.
    pub fn new() -> Self {
        Self { visible: FxHashMap::default(), hidden: Vec::new(), scopes: Vec::new() }
    }

    /// Opens a scope.
    pub fn enter(&mut self) {
        self.scopes.push(self.hidden.len());
    }

    /// Closes the innermost scope. The outermost never closes.
    pub fn leave(&mut self) {
        let Some(start) = self.scopes.pop() else { return };
        for (key, hidden) in self.hidden.drain(start..).rev() {
            match hidden {
                Some(binding) => self.visible.insert(key, binding),
                None => self.visible.remove(&key),
            };
        }
    }

    /// How many scopes are open inside the outermost.
    pub fn depth(&self) -> usize {
        self.scopes.len()
    }

    /// Binds `key` in the innermost scope.
    pub fn insert(&mut self, key: K, value: V) {
        let hidden = self.visible.insert(key.clone(), Binding { value, depth: self.depth() });
        if self.depth() > 0 {
            self.hidden.push((key, hidden));
        }
    }

    /// The innermost binding of `key`.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.visible.get(key).map(|binding| &binding.value)
    }

    /// The binding of `key` in the innermost scope itself.
    pub fn get_local<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let binding = self.visible.get(key)?;
        (binding.depth == self.depth()).then_some(&binding.value)
    }

    /// The visible bindings, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.visible.iter().map(|(key, binding)| (key, &binding.value))
    }
}

impl<K: Hash + Eq + Clone, V> Default for ScopedMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_a_scope_uncovers_what_it_hid() {
        let mut map = ScopedMap::new();
        map.insert("x", 1);
        map.enter();
        assert_eq!((map.get("x"), map.get_local("x")), (Some(&1), None));
        map.insert("x", 2);
        map.insert("x", 3);
        map.insert("y", 4);
        assert_eq!(map.get_local("x"), Some(&3));
        map.leave();
        assert_eq!((map.get("x"), map.get("y")), (Some(&1), None));
    }
}
