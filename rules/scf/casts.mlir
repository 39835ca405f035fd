// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @carried(
//   CHECK-NOT: tensor.cast
//       CHECK: scf.for {{.*}} -> (tensor<4xi32>)
//   CHECK-NOT: tensor.cast
func.func @carried(%t: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %any = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %any) -> tensor<?xi32> {
    %known = tensor.cast %x : tensor<?xi32> to tensor<4xi32>
    %square = arith.muli %known, %known : tensor<4xi32>
    %next = tensor.cast %square : tensor<4xi32> to tensor<?xi32>
    scf.yield %next : tensor<?xi32>
  }
  %out = tensor.cast %r : tensor<?xi32> to tensor<4xi32>
  return %out : tensor<4xi32>
}

// -----

// CHECK-LABEL: @size_changes(
//       CHECK: scf.for {{.*}} -> (tensor<?xi32>)
func.func @size_changes(%t: tensor<4xi32>, %u: tensor<2xi32>, %n: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %any = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %any) -> tensor<?xi32> {
    %next = tensor.cast %u : tensor<2xi32> to tensor<?xi32>
    scf.yield %next : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// -----

// CHECK-LABEL: @shared(
//   CHECK-NOT: tensor.cast
//       CHECK: scf.forall {{.*}} -> (tensor<4xi32>)
//   CHECK-NOT: tensor.cast
func.func @shared(%t: tensor<4xi32>) -> tensor<4xi32> {
  %any = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %r = scf.forall (%i) in (3) shared_outs(%out = %any) -> tensor<?xi32> {
    %part = tensor.extract_slice %out[%i] [1] [1] : tensor<?xi32> to tensor<1xi32>
    %square = arith.muli %part, %part : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %square into %out[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
    }
  }
  %known = tensor.cast %r : tensor<?xi32> to tensor<4xi32>
  return %known : tensor<4xi32>
}

// -----

// With its size known, the insertion would not verify.
// CHECK-LABEL: @out_of_bounds(
//       CHECK: scf.forall {{.*}} -> (tensor<?xi32>)
func.func @out_of_bounds(%t: tensor<4xi32>, %part: tensor<1xi32>, %n: index) -> tensor<?xi32> {
  %any = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %r = scf.forall (%i) in (%n) shared_outs(%out = %any) -> tensor<?xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[7] [1] [1] : tensor<1xi32> into tensor<?xi32>
    }
  }
  return %r : tensor<?xi32>
}
