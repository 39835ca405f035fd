// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @for_loops(
//  CHECK-NEXT: arith.muli %arg1, %arg1
//  CHECK-NEXT: return
func.func @for_loops(%n: index, %a: i32) -> i32 {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %never = scf.for %i = %n to %n step %c2 iter_args(%x = %a) -> i32 {
    vector.print %x : i32
    %y = arith.addi %x, %x : i32
    scf.yield %y : i32
  }
  %once = scf.for %i = %c2 to %c5 step %c5 iter_args(%x = %never) -> i32 {
    %y = arith.muli %x, %x : i32
    scf.yield %y : i32
  }
  return %once : i32
}

// -----

// Read as unsigned, these bounds are 1 and 4: the loop runs three times.
// CHECK-LABEL: @unsigned_bounds(
//       CHECK: scf.for
func.func @unsigned_bounds() {
  %one = arith.constant 1 : i3
  %four = arith.constant -4 : i3
  scf.for unsigned %i = %one to %four step %one : i3 {
    vector.print %i : i3
  }
  return
}

// -----

// CHECK-LABEL: @parallel_loops(
//       CHECK: scf.parallel (%{{[a-z0-9]+}}, %{{[a-z0-9]+}}) =
//  CHECK-NEXT: memref.store
func.func @parallel_loops(%m: memref<2x2x2xi32>, %a: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i, %j) = (%c0, %c1) to (%c2, %c2) step (%c1, %c1) {
    scf.parallel (%k) = (%c0) to (%c2) step (%c1) {
      memref.store %a, %m[%i, %j, %k] : memref<2x2x2xi32>
    }
  }
  return
}

// -----

// CHECK-LABEL: @one_reduction(
//  CHECK-NEXT: arith.addi %arg0, %arg1
func.func @one_reduction(%a: i32, %b: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%a) -> i32 {
    scf.reduce(%b : i32) {
    ^bb0(%x: i32, %y: i32):
      %s = arith.addi %x, %y : i32
      scf.reduce.return %s : i32
    }
  }
  return %r : i32
}

// -----

// CHECK-LABEL: @forall_once(
//  CHECK-NEXT: tensor.insert_slice
func.func @forall_once(%part: tensor<2xi32>, %t: tensor<4xi32>) -> tensor<4xi32> {
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<4xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[1] [2] [1] : tensor<2xi32> into tensor<4xi32>
    }
  }
  return %r : tensor<4xi32>
}

// -----

// CHECK-LABEL: @forall_outputs(
//       CHECK: scf.forall {{.*}} -> (tensor<2xi32>)
//       CHECK: tensor.dim %arg2
func.func @forall_outputs(%part: tensor<1xi32>, %t: tensor<2xi32>, %u: tensor<?xi32>) -> (tensor<2xi32>, index) {
  %c0 = arith.constant 0 : index
  %r:2 = scf.forall (%i) in (2) shared_outs(%o = %t, %p = %u) -> (tensor<2xi32>, tensor<?xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
      tensor.parallel_insert_slice %part into %p[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
    }
  }
  %n = tensor.dim %r#1, %c0 : tensor<?xi32>
  return %r#0, %n : tensor<2xi32>, index
}

// -----

// CHECK-LABEL: @forall_untouched(
//  CHECK-NEXT: return %arg0
func.func @forall_untouched(%t: tensor<2xi32>) -> tensor<2xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    scf.forall.in_parallel {
    }
  }
  return %r : tensor<2xi32>
}

// -----

// CHECK-LABEL: @mapped_unit_dimension(
//       CHECK: scf.forall (%{{.+}}, %[[J:.+]]) in (1, 3)
//  CHECK-NEXT: memref.store %[[J]], %arg0[%[[J]]]
func.func @mapped_unit_dimension(%m: memref<3xindex>) {
  scf.forall (%i, %j) in (1, 3) {
    %sum = arith.addi %i, %j : index
    memref.store %sum, %m[%j] : memref<3xindex>
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  return
}
