// RUN: eggfold opt --split-input-file %s | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: eggfold opt --split-input-file --fast-math %s | FileCheck %s --check-prefixes=CHECK,FAST

// CHECK-LABEL: @unflagged(
// STRICT-COUNT-2: arith.mulf
//   FAST-NEXT: arith.addf
//   FAST-NEXT: arith.mulf
//   FAST-NEXT: return
func.func @unflagged(%a: f32, %b: f32, %c: f32) -> f32 {
  %p = arith.mulf %a, %b : f32
  %q = arith.mulf %a, %c : f32
  %r = arith.addf %p, %q : f32
  return %r : f32
}

// -----

// CHECK-LABEL: @horner(
// CHECK-COUNT-2: arith.mulf {{.*}} fastmath<fast>
//   CHECK-NOT: arith.mulf
func.func @horner(%a: f32, %b: f32, %x: f32) -> f32 {
  %xx = arith.mulf %x, %x fastmath<fast> : f32
  %p = arith.mulf %a, %xx fastmath<fast> : f32
  %q = arith.mulf %b, %x fastmath<fast> : f32
  %r = arith.addf %p, %q fastmath<fast> : f32
  return %r : f32
}

// -----

// CHECK-LABEL: @cancelled(
//  CHECK-NEXT: return %arg0, %arg0
func.func @cancelled(%a: f32, %b: f32) -> (f32, f32) {
  %p = arith.addf %a, %b fastmath<reassoc,nsz> : f32
  %q = arith.subf %p, %b fastmath<reassoc,nsz> : f32
  %r = arith.subf %a, %b fastmath<reassoc,nsz> : f32
  %s = arith.addf %r, %b fastmath<reassoc,nsz> : f32
  return %q, %s : f32, f32
}

// -----

// CHECK-LABEL: @gathered(
//  CHECK-NEXT: arith.constant 6.0
//  CHECK-NEXT: arith.mulf {{.*}} fastmath<reassoc>
func.func @gathered(%a: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  %p = arith.mulf %a, %two fastmath<reassoc,nnan> : f32
  %q = arith.mulf %p, %three fastmath<reassoc> : f32
  return %q : f32
}
