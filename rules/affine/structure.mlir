// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @bounds
// CHECK-NEXT: affine.for %{{.*}} = 2 to #{{.*}}()[%arg1]
func.func @bounds(%m: memref<64xindex>, %n: index) {
  %c2 = arith.constant 2 : index
  %end = affine.apply affine_map<(d0) -> (d0 floordiv 2 + 3)>(%n)
  affine.for %i = max affine_map<(d0) -> (d0, 1)>(%c2) to min affine_map<(d0) -> (d0, d0 + 1)>(%end) {
    affine.store %i, %m[%i] : memref<64xindex>
  }
  return
}

// -----
// CHECK-LABEL: @parallel_bounds
// CHECK-NEXT: affine.parallel (%{{.*}}) = (0) to (symbol(%arg1) + 3)
// CHECK-NOT: affine.parallel
func.func @parallel_bounds(%m: memref<64xindex>, %n: index) {
  %end = affine.apply affine_map<(d0) -> (d0 + 3)>(%n)
  affine.parallel (%i) = (0) to (%end) {
    affine.store %i, %m[%i] : memref<64xindex>
  }
  affine.parallel (%i, %j) = (0, 4) to (5, 4) {
    affine.store %i, %m[%j] : memref<64xindex>
  }
  return
}

// -----
// CHECK-LABEL: @few_trips
// CHECK-NEXT: affine.apply
// CHECK-NEXT: %[[R:.*]] = arith.muli
// CHECK-NEXT: return %arg1, %[[R]]
func.func @few_trips(%n: index, %x: index) -> (index, index) {
  %a = affine.for %i = 5 to 3 iter_args(%v = %x) -> index {
    affine.yield %i : index
  }
  %b = affine.for %i = affine_map<(d0) -> (d0 * 4)>(%n) to affine_map<(d0) -> (d0 * 4 + 3)>(%n) step 3 iter_args(%v = %x) -> index {
    %p = arith.muli %v, %i : index
    affine.yield %p : index
  }
  return %a, %b : index, index
}

// -----
// CHECK-LABEL: @at_most_one_trip_stays
// CHECK: affine.for
func.func @at_most_one_trip_stays(%m: memref<4xindex>, %n: index) {
  affine.for %i = 0 to min affine_map<(d0) -> (d0, 1)>(%n) {
    affine.store %n, %m[%i] : memref<4xindex>
  }
  return
}

// -----
// CHECK-LABEL: @known_conditions
// CHECK-NEXT: return %arg0, %arg1
func.func @known_conditions(%x: index, %y: index) -> (index, index) {
  %c2 = arith.constant 2 : index
  %a = affine.if affine_set<(d0) : (d0 - 2 == 0, d0 >= 0)>(%c2) -> index {
    affine.yield %x : index
  } else {
    affine.yield %y : index
  }
  %b = affine.if affine_set<(d0) : (d0 * 2 - 1 == 0)>(%x) -> index {
    affine.yield %x : index
  } else {
    affine.yield %y : index
  }
  return %a, %b : index, index
}

// -----
// CHECK: affine_set<(d0) : (d0 - 2 >= 0)>
// CHECK-LABEL: @open_condition
// CHECK-NOT: affine.apply
// CHECK: affine.if
// CHECK-NOT: else
func.func @open_condition(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %j = affine.apply affine_map<(d0) -> (d0 - 2)>(%i)
    affine.if affine_set<(d0, d1) : (d0 >= 0, d1 >= 0)>(%i, %j) {
      affine.store %i, %m[%i] : memref<4xindex>
    } else {
    }
  }
  return
}

// -----
// CHECK-LABEL: @calls_stay_unless_the_set_is_literal
// CHECK-COUNT-2: func.call
// CHECK-NOT: func.call
func.func @calls_stay_unless_the_set_is_literal() {
  affine.for %i = 0 to 0 {
    func.call @report() : () -> ()
  }
  affine.if affine_set<() : (-3 >= 0)>() {
    func.call @report() : () -> ()
  }
  affine.if affine_set<() : (1 == 0)>() {
    func.call @report() : () -> ()
  }
  return
}
func.func private @report()

// -----
// If the upper bound wraps, the loop does not run.
// CHECK-LABEL: @wrapping_upper_bound
// CHECK: affine.for
func.func @wrapping_upper_bound(%m: memref<index>, %n: index) {
  affine.for %i = %n to affine_map<(d0) -> (d0 + 1)>(%n) {
    affine.store %i, %m[] : memref<index>
  }
  return
}

// -----
// 3 * x + 3 * y + 1 is zero modulo 2^64 for some x and y.
// CHECK-LABEL: @wrapping_equality
// CHECK: affine.if
func.func @wrapping_equality(%m: memref<index>, %x: index, %y: index) {
  affine.if affine_set<(d0, d1, d2) : (d0 * 3 + d1 * 3 + d2 * 3 + 1 == 0)>(%x, %y, %x) {
    affine.store %x, %m[] : memref<index>
  }
  return
}
