//! Results that an analysis keeps beside a file or a project, under a type of its own.

use std::any::Any;
use std::sync::OnceLock;

/// At most one value of each type. It only grows, so a value can be lent for as long as it lives.
#[derive(Default)]
pub struct SideTables {
    first: OnceLock<Box<Link>>,
}

struct Link {
    table: Box<dyn Any + Send + Sync>,
    rest: SideTables,
}

impl SideTables {
    /// The value of this type, which starts as its default.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let empty = || Box::new(Link { table: Box::new(T::default()), rest: Self::default() });
        let link = self.first.get_or_init(empty);
        link.table.downcast_ref().unwrap_or_else(|| link.rest.get())
    }
}
