// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @invariant_repeated_and_unused
// CHECK: %[[R:.*]] = scf.for {{.*}} -> (i32) {
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.yield
// CHECK: return %arg1, %[[R]], %[[R]]
func.func @invariant_repeated_and_unused(%n: index, %x: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:4 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x, %c = %x, %d = %x) -> (i32, i32, i32, i32) {
    %p = arith.muli %a, %b : i32
    %q = arith.addi %d, %c : i32
    scf.yield %a, %p, %p, %q : i32, i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

// -----
// CHECK-LABEL: @set_by_every_trip
// CHECK-NEXT: return %arg1
func.func @set_by_every_trip(%x: f32, %y: f32) -> f32 {
  %r = affine.for %i = 0 to 3 iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  return %r : f32
}

// -----
// CHECK-LABEL: @possibly_no_trip_stays
// CHECK: affine.for
func.func @possibly_no_trip_stays(%n: index, %x: f32, %y: f32) -> f32 {
  %r = affine.for %i = 0 to %n iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  return %r : f32
}

// -----
// CHECK-LABEL: @feeding_an_effect_stays
// CHECK: affine.for {{.*}} -> (f32, f32) {
func.func @feeding_an_effect_stays(%m: memref<3xf32>, %x: f32, %y: f32) {
  %r:3 = affine.for %i = 0 to 3 iter_args(%a = %x, %b = %y, %c = %x) -> (f32, f32, f32) {
    affine.store %a, %m[%i] : memref<3xf32>
    %s = arith.addf %c, %b : f32
    affine.yield %b, %a, %s : f32, f32, f32
  }
  return
}
