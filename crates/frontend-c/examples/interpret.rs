//! Interprets a C program, and says on which line it reads past its array.

use altitude_frontend_c::base::Sources;
use altitude_frontend_c::hir::{self, machine::Host};
use altitude_frontend_c::{Options, compile};

const PROGRAM: &str = r#"#include <stdio.h>
int main(void) {
    int primes[] = {2, 3, 5};
    for (int i = 0; i <= 3; i++)
        printf("%d\n", primes[i]);
}
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (path, mut sources) = ("primes.c".as_ref(), Sources::new());
    let program = compile(path, Some(PROGRAM.as_bytes()), &Options::new(), None, &mut sources)
        .map_err(|mut errors| errors.remove(0))?;
    if let Err(stop) = hir::run(program.module(), Host::new(&mut std::io::stdout())) {
        println!("{}: {stop}", sources.locate(stop.span()).ok_or("a trap without a place")?);
    }
    Ok(())
}
