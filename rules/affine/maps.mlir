// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @constants_and_repeats
// CHECK-NEXT: %[[R:.*]] = affine.apply #{{.*}}(%arg0){{$}}
// CHECK-NEXT: return %[[R]], %[[R]], %arg1
func.func @constants_and_repeats(%x: index, %y: index) -> (index, index, index) {
  %c3 = arith.constant 3 : index
  %a = affine.apply affine_map<(d0, d1, d2)[s0] -> (d0 * 4 - d2 * 2 + s0)>(%x, %y, %x)[%c3]
  %b = affine.apply affine_map<()[s0] -> (3 + s0 * 2)>()[%x]
  %c = affine.apply affine_map<(d0, d1) -> (d1)>(%x, %y)
  return %a, %b, %c : index, index, index
}

// -----
// CHECK-LABEL: @order_of_a_sum
// CHECK-NEXT: %[[R:.*]] = affine.apply
// CHECK-NEXT: return %[[R]], %[[R]]
func.func @order_of_a_sum(%x: index, %y: index) -> (index, index) {
  %a = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%x, %y)
  %b = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%y, %x)
  return %a, %b : index, index
}

// -----
// CHECK-LABEL: @negative_dividend
// CHECK-DAG: %[[Q:.*]] = arith.constant -3
// CHECK-DAG: %[[R:.*]] = arith.constant 4
// CHECK-DAG: %[[U:.*]] = arith.constant -2
// CHECK: return %[[Q]], %[[R]], %[[U]]
func.func @negative_dividend() -> (index, index, index) {
  %x = arith.constant -11 : index
  %q = affine.apply affine_map<(d0) -> (d0 floordiv 5)>(%x)
  %r = affine.apply affine_map<(d0) -> (d0 mod 5)>(%x)
  %u = affine.apply affine_map<(d0) -> (d0 ceildiv 5)>(%x)
  return %q, %r, %u : index, index, index
}

// -----
// CHECK-LABEL: @quotient_and_remainder
// CHECK-NEXT: return %arg0
func.func @quotient_and_remainder(%x: index) -> index {
  %q = affine.apply affine_map<(d0) -> (d0 floordiv 6)>(%x)
  %r = affine.apply affine_map<(d0) -> (d0 mod 6)>(%x)
  %s = affine.apply affine_map<(d0, d1) -> (d0 * 6 + d1)>(%q, %r)
  return %s : index
}

// -----
// CHECK: (d0) -> ((d0 floordiv 6) * 6)
// CHECK-LABEL: @rounding_stays
func.func @rounding_stays(%x: index) -> index {
  %q = affine.apply affine_map<(d0) -> (d0 floordiv 6)>(%x)
  %s = affine.apply affine_map<(d0) -> (d0 * 6)>(%q)
  return %s : index
}

// -----
// CHECK-LABEL: @into_accesses
// CHECK-NEXT: affine.load %arg0[%arg1 * 2 + 1]
// CHECK-NEXT: affine.store %{{.*}}, %arg0[%arg1 * 2]
// CHECK-NEXT: affine.prefetch %arg0[%arg1 * 2 + 2]
func.func @into_accesses(%m: memref<64xf32>, %i: index) {
  %j = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
  %v = affine.load %m[%j + 1] : memref<64xf32>
  affine.store %v, %m[symbol(%j)] : memref<64xf32>
  affine.prefetch %m[%j + 2], read, locality<1>, data : memref<64xf32>
  return
}

// -----
// An induction variable must not become a symbol, even through a value that is neither dimension nor symbol.
// CHECK-LABEL: @product_of_dimensions_stays
// CHECK-COUNT-2: affine.apply
func.func @product_of_dimensions_stays(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %v = affine.load %m[%i] : memref<4xindex>
    %s = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %v)
    %p = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%s]
    affine.store %p, %m[%i] : memref<4xindex>
  }
  return
}

// -----
// CHECK-LABEL: @full_tiles
// CHECK-NOT: affine.min
// CHECK: affine.store %c4, %arg0[%{{[a-z0-9]*}}]
func.func @full_tiles(%m: memref<16xindex>) {
  affine.for %i = 0 to 16 step 4 {
    %n = affine.min affine_map<(d0) -> (4, 16 - d0)>(%i)
    affine.store %n, %m[%i mod 16] : memref<16xindex>
  }
  return
}

// -----
// CHECK-LABEL: @partial_tile_stays
// CHECK: affine.min
func.func @partial_tile_stays(%m: memref<16xindex>) {
  affine.for %i = 0 to 15 step 4 {
    %n = affine.min affine_map<(d0) -> (4, 15 - d0)>(%i)
    affine.store %n, %m[%i] : memref<16xindex>
  }
  return
}

// -----
// CHECK-LABEL: @nested_extremes
// CHECK-NEXT: %[[R:.*]] = affine.max #{{.*}}(%arg{{[01]}}, %arg{{[01]}})
// CHECK-NEXT: return %[[R]]
func.func @nested_extremes(%x: index, %y: index) -> index {
  %a = affine.min affine_map<(d0) -> (d0 mod 9, d0 mod 9 + 1, 2)>(%x)
  %b = affine.max affine_map<(d0, d1) -> (5 - d0, d1)>(%a, %y)
  return %b : index
}

// -----
// CHECK-LABEL: @clamp_stays
// CHECK: affine.min
// CHECK: affine.max
func.func @clamp_stays(%x: index) -> index {
  %a = affine.min affine_map<(d0) -> (d0, 9)>(%x)
  %b = affine.max affine_map<(d0) -> (d0, 2)>(%a)
  return %b : index
}

// -----
// CHECK-LABEL: @sum_of_digits
// CHECK-NEXT: return %arg0
func.func @sum_of_digits(%x: index) -> index {
  %d:3 = affine.delinearize_index %x into (3, 5) : index, index, index
  %s = affine.apply affine_map<(d0, d1, d2) -> (d0 * 15 + d1 * 5 + d2)>(%d#0, %d#1, %d#2)
  return %s : index
}

// -----
// CHECK-LABEL: @transposed_digits_stay
// CHECK: affine.delinearize_index
func.func @transposed_digits_stay(%x: index) -> index {
  %d:2 = affine.delinearize_index %x into (5) : index, index
  %s = affine.apply affine_map<(d0, d1) -> (d0 + d1 * 5)>(%d#0, %d#1)
  return %s : index
}

// -----
// The sum wraps, whereas `d0 * 2` would be poison.
// CHECK: (d0, d1) -> (d0 + d1 + 3)
// CHECK-LABEL: @repeated_term
// CHECK-NEXT: affine.apply #{{.*}}(%arg0, %arg0)
func.func @repeated_term(%x: index) -> index {
  %a = affine.apply affine_map<(d0) -> (d0 + 3)>(%x)
  %b = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%a, %x)
  return %b : index
}

// -----
// CHECK: (d0, d1) -> ((d0 + d1) * 4)
// CHECK-LABEL: @scaled_sum
// CHECK-NEXT: affine.apply
// CHECK-NEXT: return
func.func @scaled_sum(%x: index, %y: index) -> index {
  %a = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%x, %y)
  %b = affine.apply affine_map<(d0) -> (d0 * 4)>(%a)
  return %b : index
}

// -----
// CHECK-LABEL: @scaled_sum_in_loop
// CHECK: affine.store %{{.*}}, %arg0[%{{.*}} * 4 + 4]
func.func @scaled_sum_in_loop(%m: memref<64xindex>) {
  affine.for %i = 0 to 8 {
    %a = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    affine.store %i, %m[%a * 4] : memref<64xindex>
  }
  return
}

// -----
// MLIR would read the composed map as `d0 floordiv 4 + 2`.
// CHECK-LABEL: @wrapping_dividend
// CHECK-COUNT-2: affine.apply
func.func @wrapping_dividend(%x: index) -> index {
  %a = affine.apply affine_map<(d0) -> (d0 + 8)>(%x)
  %b = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%a)
  return %b : index
}

// -----
// If the product is not poison, adding 3 cannot overflow.
// CHECK-LABEL: @bounded_dividend
// CHECK-NEXT: return %arg0
func.func @bounded_dividend(%x: index) -> index {
  %a = affine.apply affine_map<(d0) -> (d0 * 4 + 3)>(%x)
  %b = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%a)
  return %b : index
}

// -----
// CHECK: (d0) -> (d0, d0 + 1)
// CHECK-LABEL: @wrapping_result
// CHECK-NEXT: affine.min
func.func @wrapping_result(%x: index) -> index {
  %a = affine.min affine_map<(d0) -> (d0, d0 + 1)>(%x)
  return %a : index
}

// -----
// CHECK-LABEL: @nested_minimum_with_offset
// CHECK-COUNT-2: affine.min
func.func @nested_minimum_with_offset(%x: index, %y: index) -> index {
  %a = affine.min affine_map<(d0, d1) -> (d0, d1)>(%x, %y)
  %b = affine.min affine_map<(d0) -> (d0 + 1, 1000)>(%a)
  return %b : index
}

// -----
// Swapping the operands would change which of them is multiplied alone.
// CHECK-LABEL: @asymmetric_overflow
// CHECK-COUNT-2: affine.apply
func.func @asymmetric_overflow(%x: index, %y: index) -> (index, index) {
  %a = affine.apply affine_map<(d0, d1) -> ((d0 + 1) * 3 + d1 * 3)>(%x, %y)
  %b = affine.apply affine_map<(d0, d1) -> ((d0 + 1) * 3 + d1 * 3)>(%y, %x)
  return %a, %b : index, index
}
