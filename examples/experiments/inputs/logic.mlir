// The carry of a full adder.
func.func @majority(%a: i32, %b: i32, %c: i32) -> i32 {
  %0 = arith.andi %a, %b : i32
  %1 = arith.andi %a, %c : i32
  %2 = arith.ori %0, %1 : i32
  %3 = arith.andi %b, %c : i32
  %4 = arith.ori %2, %3 : i32
  return %4 : i32
}

// -----

// Exclusive or, from and, or and not.
func.func @parity(%a: i32, %b: i32) -> i32 {
  %ones = arith.constant -1 : i32
  %0 = arith.xori %b, %ones : i32
  %1 = arith.andi %a, %0 : i32
  %2 = arith.xori %a, %ones : i32
  %3 = arith.andi %2, %b : i32
  %4 = arith.ori %1, %3 : i32
  return %4 : i32
}

// -----

// Three negations where one will do.
func.func @neither(%a: i32, %b: i32, %c: i32) -> i32 {
  %ones = arith.constant -1 : i32
  %0 = arith.xori %a, %ones : i32
  %1 = arith.xori %b, %ones : i32
  %2 = arith.andi %0, %1 : i32
  %3 = arith.xori %c, %ones : i32
  %4 = arith.andi %2, %3 : i32
  return %4 : i32
}

// -----

// Two fields, each shifted and masked by itself.
func.func @fields(%a: i32, %b: i32, %m: i32, %s: i32) -> i32 {
  %0 = arith.shrui %a, %s : i32
  %1 = arith.andi %0, %m : i32
  %2 = arith.shrui %b, %s : i32
  %3 = arith.andi %2, %m : i32
  %4 = arith.ori %1, %3 : i32
  return %4 : i32
}

// -----

// A bound that is applied twice.
func.func @clamps(%a: i32, %b: i32, %hi: i32, %lo: i32) -> (i32, i32) {
  %0 = arith.minsi %a, %hi : i32
  %1 = arith.minsi %b, %hi : i32
  %2 = arith.maxsi %0, %1 : i32
  %3 = arith.maxsi %a, %lo : i32
  %4 = arith.minsi %0, %3 : i32
  return %2, %4 : i32, i32
}

// -----

// Two arms that differ in one operand.
func.func @branches(%a: i32, %b: i32, %cond: i1, %x: i32, %y: i32) -> i32 {
  %0 = arith.muli %a, %x : i32
  %1 = arith.addi %0, %b : i32
  %2 = arith.muli %a, %y : i32
  %3 = arith.addi %2, %b : i32
  %4 = arith.select %cond, %1, %3 : i32
  return %4 : i32
}
