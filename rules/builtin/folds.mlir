// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @to_same(
//  CHECK-NEXT:   return %arg0, %arg1 :
func.func @to_same(%x: i32, %y: f32) -> (i32, f32) {
  %r:2 = builtin.unrealized_conversion_cast %x, %y : i32, f32 to i32, f32
  return %r#0, %r#1 : i32, f32
}

// -----

// CHECK-LABEL: func.func @round_trip(
//  CHECK-NEXT:   return %arg0 :
func.func @round_trip(%x: i64) -> i64 {
  %parts:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %r = builtin.unrealized_conversion_cast %parts#0, %parts#1 : i32, i32 to i64
  return %r : i64
}

// -----

// CHECK-LABEL: func.func @swapped_parts_stay(
//  CHECK-NEXT:   unrealized_conversion_cast
//  CHECK-NEXT:   unrealized_conversion_cast
func.func @swapped_parts_stay(%x: i64) -> i64 {
  %parts:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %r = builtin.unrealized_conversion_cast %parts#1, %parts#0 : i32, i32 to i64
  return %r : i64
}
