//! Reads Bril text, shows it as three-address code, and writes it back as JSON.

const SAMPLE: &str = "
@main(n: int) {
  one: int = const 1;
.again:
  print n;
  n: int = sub n one;
  more: bool = ge n one;
  br more .again .done;
.done:
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::env::args().nth(1).map_or(Ok(SAMPLE.into()), std::fs::read_to_string)?;
    let module = altitude_bril::parse(&text, None).map_err(|mut errors| errors.remove(0))?;
    eprintln!("{}", altitude_bril::lir::print(&module));
    println!("{}", altitude_bril::print_json(&module, None)?);
    Ok(())
}
