//! Results that an analysis keeps beside a file or a project, under a type of its own.

use std::any::{Any, TypeId};
use std::sync::OnceLock;

/// At most one value of each type. It only grows, so a value can be lent for as long as it lives.
#[derive(Default)]
pub struct SideTables {
    first: OnceLock<Box<Link>>,
}

struct Link {
    /// The table's, which is quicker to compare than to ask it for.
    type_id: TypeId,
    table: Box<dyn Any + Send + Sync>,
    rest: SideTables,
}

impl SideTables {
    /// The value of this type, which starts as its default.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let type_id = TypeId::of::<T>();
        let empty =
            || Box::new(Link { type_id, table: Box::new(T::default()), rest: Self::default() });
        let mut link = self.first.get_or_init(empty);
        loop {
            if link.type_id == type_id
                && let Some(table) = link.table.downcast_ref()
            {
                return table;
            }
            link = link.rest.first.get_or_init(empty);
        }
    }
}
