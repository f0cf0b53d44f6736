//! Prints the API's TypeScript types, for `make types`.

fn main() {
    print!("{}", perch_engine::api::typescript());
}
