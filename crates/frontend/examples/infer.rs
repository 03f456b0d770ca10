//! Shows the symbol table of the program given as an argument, with the types that are inferred.

use altitude_frontend::base::Sources;

const SAMPLE: &str = "function mean(a, b): return (a + b) / 2.0\nmiddle = mean(3, 4)";

fn main() {
    let text = std::env::args().nth(1).unwrap_or(SAMPLE.into());
    match altitude_frontend::compile(&text, None) {
        Ok(program) => {
            let (module, symbols) = program.into_parts();
            for scope in symbols.scopes() {
                println!("{}\n{}", symbols.title(scope, &module), symbols.display(scope, &module));
            }
        }
        Err(errors) => {
            let mut sources = Sources::new();
            sources.add("argument", text);
            for error in errors {
                let place = sources.locate(error.span()).map(|place| format!("{place}: "));
                eprintln!("{}{error}", place.unwrap_or_default());
            }
        }
    }
}
