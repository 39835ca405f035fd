// RUN: eggfold opt %s --add-rules %S/ring.py | FileCheck %s

!e = !ring.element

// The factors are multiplied in an op that the input does not have.
// CHECK-LABEL: @scaled
//  CHECK-NEXT:   %[[R:.*]] = "ring.scale"(%arg0) <{factor = 15 : i64}>
//  CHECK-NEXT:   return %[[R]]
func.func @scaled(%x: !e) -> !e {
  %three = "ring.constant"() <{value = 3}> : () -> !e
  %five = "ring.constant"() <{value = 5}> : () -> !e
  %0 = "ring.mul"(%x, %three) : (!e, !e) -> !e
  %1 = "ring.mul"(%five, %0) : (!e, !e) -> !e
  return %1 : !e
}

// No rule is needed for constants: the semantics fold them.
// CHECK-LABEL: @folded
//  CHECK-NEXT:   %[[R:.*]] = "ring.constant"() <{value = 4 : i64}> : () -> !ring.element
//  CHECK-NEXT:   return %[[R]]
func.func @folded() -> !e {
  %all = arith.constant -1 : i16
  %0 = "ring.wrap"(%all) : (i16) -> !e
  %five = "ring.constant"() <{value = 5}> : () -> !e
  %1 = "ring.add"(%0, %five) : (!e, !e) -> !e
  return %1 : !e
}

// CHECK-LABEL: @rotated
//  CHECK-NEXT:   %[[R:.*]] = "ring.rotate"(%arg0) <{amount = 3 : i64, direction = #ring.direction<left>}>
//  CHECK-NEXT:   return %[[R]]
func.func @rotated(%x: !e) -> !e {
  %0 = "ring.rotate"(%x) <{amount = 5, direction = #ring.direction<left>}> : (!e) -> !e
  %1 = "ring.rotate"(%0) <{amount = 2, direction = #ring.direction<right>}> : (!e) -> !e
  return %1 : !e
}

// The directions are not those of the rule, and ops that differ only in a property are not merged.
// CHECK-LABEL: @not_rotated
//  CHECK-NEXT:   "ring.rotate"(%arg0) <{amount = 5 : i64, direction = #ring.direction<left>}>
//  CHECK-NEXT:   "ring.rotate"(%0) <{amount = 2 : i64, direction = #ring.direction<left>}>
//  CHECK-NEXT:   "ring.rotate"(%0) <{amount = 3 : i64, direction = #ring.direction<left>}>
func.func @not_rotated(%x: !e) -> (!e, !e) {
  %0 = "ring.rotate"(%x) <{amount = 5, direction = #ring.direction<left>}> : (!e) -> !e
  %1 = "ring.rotate"(%0) <{amount = 2, direction = #ring.direction<left>}> : (!e) -> !e
  %2 = "ring.rotate"(%0) <{amount = 3, direction = #ring.direction<left>}> : (!e) -> !e
  return %1, %2 : !e, !e
}

// The dialect's rules and the built-in ones enable each other. An undeclared op stays.
// CHECK-LABEL: @mixed
//  CHECK-NEXT:   %[[ZERO:.*]] = arith.constant 0 : i16
//  CHECK-NEXT:   "ring.log"(%[[ZERO]]) <{level = 2 : i64}>
func.func @mixed(%a: i16) {
  %0 = "ring.wrap"(%a) : (i16) -> !e
  %1 = "ring.unwrap"(%0) : (!e) -> i16
  %2 = arith.subi %1, %a : i16
  "ring.log"(%2) <{level = 2}> : (i16) -> ()
  return
}
