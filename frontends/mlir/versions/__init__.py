"""Translation between the syntax of LLVM 22 and that of LLVM 24, which the bindings parse and print."""
