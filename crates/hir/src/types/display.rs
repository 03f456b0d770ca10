//! Types as text, read from left to right: `int[10]*` is a pointer to an array of ten ints.

use std::fmt::{self, Display, Formatter};

use altitude_base::recurse;

use super::{Dimension, Extent, Order, TypeId, TypeKind, Types};
use crate::{Function, Variable};

impl Types {
    /// `ty` as text. `function` gives the names of run-time extents, which are `?` without it.
    pub fn display(&self, ty: TypeId, function: Option<&Function>) -> impl Display {
        fmt::from_fn(move |f| self.write(f, ty, function))
    }

    fn write(&self, f: &mut Formatter<'_>, ty: TypeId, function: Option<&Function>) -> fmt::Result {
        recurse(|| match self.kind(ty) {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Never => f.write_str("never"),
            TypeKind::Scalar { name, .. } => f.write_str(name),
            TypeKind::Record(record) => f.write_str(&record.name),
            TypeKind::Pointer { target, restrict } => {
                self.write(f, *target, function)?;
                f.write_str(if *restrict { "* restrict" } else { "*" })
            }
            TypeKind::Array { order, .. } => {
                // An array of arrays reads as its subscripts do, outermost first.
                let (mut innermost, mut all) = (ty, Vec::new());
                while let TypeKind::Array { element, dimensions, .. } = self.kind(innermost) {
                    all.extend_from_slice(dimensions);
                    innermost = *element;
                }
                if *order == Order::ColumnMajor {
                    f.write_str("column_major ")?;
                }
                self.write(f, innermost, function)?;
                all.into_iter().try_for_each(|dimension| write_dimension(f, dimension, function))
            }
            TypeKind::Function { params, result, variadic } => {
                let mut params: Vec<_> =
                    params.iter().map(|&param| self.display(param, function).to_string()).collect();
                params.extend(variadic.then(|| "...".into()));
                write!(f, "{}({})", self.display(*result, function), params.join(", "))
            }
        })
    }
}

fn write_dimension(
    f: &mut Formatter<'_>,
    Dimension { low, extent }: Dimension,
    function: Option<&Function>,
) -> fmt::Result {
    match extent {
        Extent::Fixed(count) if low == 0 => write!(f, "[{count}]"),
        Extent::Fixed(count) => write!(f, "[{low}..{}]", i128::from(low) + i128::from(count) - 1),
        Extent::Dynamic(variable) => {
            let known = function.and_then(|function| function.variables.get(variable));
            let name = known.and_then(Variable::name).map_or("?", |name| name);
            if low == 0 { write!(f, "[{name}]") } else { write!(f, "[{name} from {low}]") }
        }
        Extent::Unknown if low == 0 => f.write_str("[]"),
        Extent::Unknown => write!(f, "[{low}..]"),
    }
}
