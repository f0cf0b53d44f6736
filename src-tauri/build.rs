fn main() {
    // The window's files are embedded at compile time.
    println!("cargo::rerun-if-changed=../ui/dist");
    tauri_build::build();
}
