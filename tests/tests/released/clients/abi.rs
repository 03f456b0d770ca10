//! Where an aggregate travels.

use altitude_abi::base::{Aggregate, Param, Passing, Signature, Type};
use altitude_abi::{Convention, Place, classify};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pieces =
        classify(&Aggregate::new(8, 4, vec![(0, Type::F32), (4, Type::F32)])).ok_or("in memory")?;
    assert!(pieces.iter().map(|piece| piece.ty()).eq([Type::F64]));
    let large = Aggregate::new(24, 8, vec![(0, Type::I64), (8, Type::I64), (16, Type::I64)]);
    let params = [Type::I32.into(), Param::new(Type::Ptr, Passing::ByValue(large.into()))];
    assert_eq!(
        Convention::of(&Signature::new(params, None)).places(),
        [Place::Register, Place::Stack(0)]
    );
    Ok(())
}
