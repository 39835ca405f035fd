// A polynomial, written term by term.
func.func @cubic(%a: i32, %b: i32, %c: i32, %d: i32, %x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  %1 = arith.muli %0, %x : i32
  %2 = arith.muli %a, %1 : i32
  %3 = arith.muli %b, %0 : i32
  %4 = arith.addi %2, %3 : i32
  %5 = arith.muli %c, %x : i32
  %6 = arith.addi %4, %5 : i32
  %7 = arith.addi %6, %d : i32
  return %7 : i32
}

// -----

// One degree more.
func.func @quartic(%a: i32, %b: i32, %c: i32, %d: i32, %e: i32, %x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  %1 = arith.muli %0, %x : i32
  %2 = arith.muli %1, %x : i32
  %3 = arith.muli %a, %2 : i32
  %4 = arith.muli %b, %1 : i32
  %5 = arith.addi %3, %4 : i32
  %6 = arith.muli %c, %0 : i32
  %7 = arith.addi %5, %6 : i32
  %8 = arith.muli %d, %x : i32
  %9 = arith.addi %7, %8 : i32
  %10 = arith.addi %9, %e : i32
  return %10 : i32
}

// -----

// Four products that are one product of two sums.
func.func @bilinear(%a: i32, %b: i32, %c: i32, %d: i32) -> i32 {
  %0 = arith.muli %a, %c : i32
  %1 = arith.muli %a, %d : i32
  %2 = arith.addi %0, %1 : i32
  %3 = arith.muli %b, %c : i32
  %4 = arith.addi %2, %3 : i32
  %5 = arith.muli %b, %d : i32
  %6 = arith.addi %4, %5 : i32
  return %6 : i32
}

// -----

// A row-major offset, multiplied out.
func.func @address(%i: i32, %j: i32, %k: i32, %m: i32, %n: i32) -> i32 {
  %0 = arith.muli %i, %m : i32
  %1 = arith.muli %0, %n : i32
  %2 = arith.muli %j, %n : i32
  %3 = arith.addi %1, %2 : i32
  %4 = arith.addi %3, %k : i32
  return %4 : i32
}

// -----

// The offsets of three neighbouring rows, which can share one product.
func.func @stencil(%i: i32, %j: i32, %n: i32) -> (i32, i32, i32) {
  %c1 = arith.constant 1 : i32
  %0 = arith.subi %i, %c1 : i32
  %1 = arith.muli %0, %n : i32
  %2 = arith.addi %1, %j : i32
  %3 = arith.muli %i, %n : i32
  %4 = arith.addi %3, %j : i32
  %5 = arith.addi %i, %c1 : i32
  %6 = arith.muli %5, %n : i32
  %7 = arith.addi %6, %j : i32
  return %2, %4, %7 : i32, i32, i32
}

// -----

// The distance between two offsets.
func.func @difference(%base: i32, %i: i32, %j: i32, %k: i32, %n: i32) -> i32 {
  %0 = arith.muli %i, %n : i32
  %1 = arith.addi %base, %0 : i32
  %2 = arith.addi %1, %j : i32
  %3 = arith.addi %1, %k : i32
  %4 = arith.subi %2, %3 : i32
  return %4 : i32
}

// -----

// Constants at both ends of a sum.
func.func @scattered(%a: i32, %b: i32, %c: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %c7 = arith.constant 7 : i32
  %0 = arith.addi %a, %c3 : i32
  %1 = arith.addi %0, %b : i32
  %2 = arith.addi %c, %c5 : i32
  %3 = arith.addi %1, %2 : i32
  %4 = arith.addi %3, %c7 : i32
  return %4 : i32
}

// -----

// Three sums with common terms, each grouped in another way.
func.func @sums(%a: i32, %b: i32, %c: i32, %d: i32, %e: i32, %f: i32) -> (i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %0, %c : i32
  %2 = arith.addi %1, %d : i32
  %3 = arith.addi %b, %d : i32
  %4 = arith.addi %3, %e : i32
  %5 = arith.addi %d, %f : i32
  %6 = arith.addi %5, %b : i32
  %7 = arith.addi %6, %a : i32
  return %2, %4, %7 : i32, i32, i32
}

// -----

// Interpolation in fixed point.
func.func @lerp(%a: i32, %b: i32, %t: i32) -> i32 {
  %c256 = arith.constant 256 : i32
  %0 = arith.subi %c256, %t : i32
  %1 = arith.muli %a, %0 : i32
  %2 = arith.muli %b, %t : i32
  %3 = arith.addi %1, %2 : i32
  return %3 : i32
}

// -----

// A 3 x 3 determinant, by the rule of Sarrus.
func.func @determinant(%a: i32, %b: i32, %c: i32, %d: i32, %e: i32, %f: i32, %g: i32, %h: i32, %i: i32) -> i32 {
  %0 = arith.muli %a, %e : i32
  %1 = arith.muli %0, %i : i32
  %2 = arith.muli %b, %f : i32
  %3 = arith.muli %2, %g : i32
  %4 = arith.addi %1, %3 : i32
  %5 = arith.muli %c, %d : i32
  %6 = arith.muli %5, %h : i32
  %7 = arith.addi %4, %6 : i32
  %8 = arith.muli %c, %e : i32
  %9 = arith.muli %8, %g : i32
  %10 = arith.subi %7, %9 : i32
  %11 = arith.muli %b, %d : i32
  %12 = arith.muli %11, %i : i32
  %13 = arith.subi %10, %12 : i32
  %14 = arith.muli %a, %f : i32
  %15 = arith.muli %14, %h : i32
  %16 = arith.subi %13, %15 : i32
  return %16 : i32
}
