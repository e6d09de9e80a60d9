//! Tables with an entry for each block or variable. Every pass makes a few, so they must be quick to make.

use std::marker::PhantomData;
use std::ops::Index;

use cranelift_entity::{EntityRef, SecondaryMap};

/// A table that is filled with defaults at once, since growing by one entry at a time is slow.
pub fn table_for<K: EntityRef, V: Clone + Default>(keys: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(keys);
    table
}

/// A list for each key. They lie one after another in a single vector.
pub struct Lists<K, V> {
    /// Where each list starts, and then where the last one ends.
    bounds: Vec<u32>,
    items: Vec<V>,
    keys: PhantomData<K>,
}

impl<K: EntityRef, V: Copy> Lists<K, V> {
    /// Groups the values by their keys, with a counting sort. Each list keeps the order of `pairs`.
    pub fn from_pairs(keys: usize, pairs: &[(K, V)]) -> Self {
        let mut bounds = vec![0; keys + 1];
        pairs.iter().for_each(|(key, _)| bounds[key.index()] += 1);
        for index in 0..keys {
            bounds[index + 1] += bounds[index];
        }
        // Each bound is now the end of its list. Filling that from the back brings it to the start.
        let mut items = Vec::from_iter(pairs.iter().map(|&(_, value)| value));
        for &(key, value) in pairs.iter().rev() {
            bounds[key.index()] -= 1;
            items[bounds[key.index()] as usize] = value;
        }
        Lists { bounds, items, keys: PhantomData }
    }
}

impl<K: EntityRef, V> Index<K> for Lists<K, V> {
    type Output = [V];

    /// A key that is newer than the table has an empty list.
    #[inline]
    fn index(&self, key: K) -> &[V] {
        match self.bounds.get(key.index()..key.index() + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Var;

    #[test]
    fn each_key_gets_its_values_in_order() {
        let pairs = [(2, 'a'), (0, 'b'), (2, 'c')].map(|(key, value)| (Var::new(key), value));
        let lists = Lists::from_pairs(3, &pairs);
        assert_eq!([0, 1, 2, 3].map(|key| String::from_iter(&lists[Var::new(key)])), ["b", "", "ac", ""]);
    }
}
