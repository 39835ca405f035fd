// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @of_generate(
// CHECK-NEXT: arith.xori
// CHECK-NEXT: return
func.func @of_generate(%n: index, %i: index) -> index {
  %g = tensor.generate %n {
  ^bb0(%k: index):
    %s = arith.xori %k, %n : index
    tensor.yield %s : index
  } : tensor<?xindex>
  %x = tensor.extract %g[%i] : tensor<?xindex>
  return %x : index
}

// -----

// CHECK-LABEL: func.func @of_cast(
// CHECK: tensor.extract %arg0
// CHECK: tensor.insert %arg1 into %arg0
func.func @of_cast(%t: tensor<4xi32>, %x: i32, %i: index) -> (i32, tensor<?xi32>) {
  %u = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %a = tensor.extract %u[%i] : tensor<?xi32>
  %b = tensor.insert %x into %u[%i] : tensor<?xi32>
  return %a, %b : i32, tensor<?xi32>
}

// -----

// CHECK-LABEL: func.func @of_inserts(
// CHECK-NEXT: return %arg1
func.func @of_inserts(%t: tensor<4xi32>, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.insert %x into %t[%c0] : tensor<4xi32>
  %b = tensor.insert %y into %a[%c1] : tensor<4xi32>
  %r = tensor.extract %b[%c0] : tensor<4xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @may_be_overwritten(
// CHECK: tensor.insert
func.func @may_be_overwritten(%t: tensor<4xi32>, %x: i32, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %a = tensor.insert %x into %t[%i] : tensor<4xi32>
  %r = tensor.extract %a[%c0] : tensor<4xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @put_back(
// CHECK-NEXT: return %arg0
func.func @put_back(%t: tensor<4xi32>, %x: i32, %i: index) -> tensor<4xi32> {
  %old = tensor.extract %t[%i] : tensor<4xi32>
  %a = tensor.insert %x into %t[%i] : tensor<4xi32>
  %b = tensor.insert %old into %a[%i] : tensor<4xi32>
  return %b : tensor<4xi32>
}

// -----

// CHECK-LABEL: func.func @of_uniform(
// CHECK-NEXT: %[[S:.+]] = tensor.splat %arg1
// CHECK-NEXT: return %arg1, %arg1, %[[S]]
func.func @of_uniform(%t: tensor<4xi32>, %x: i32, %i: index) -> (i32, i32, tensor<4xi32>) {
  %s = tensor.generate {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<4xi32>
  %u = tensor.splat %x : tensor<5xi32>
  %f = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %a = tensor.extract %u[%i] : tensor<5xi32>
  %b = tensor.extract %f[%i] : tensor<4xi32>
  %r = tensor.insert %x into %s[%i] : tensor<4xi32>
  return %a, %b, %r : i32, i32, tensor<4xi32>
}

// -----

// CHECK-LABEL: func.func @of_elements(
// CHECK-NEXT: return %arg1
func.func @of_elements(%x: i32, %y: i32, %z: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = tensor.from_elements %x, %x, %y, %z : tensor<2x2xi32>
  %r = tensor.extract %t[%c1, %c0] : tensor<2x2xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @rebuilt(
// CHECK: %[[S:.+]] = tensor.from_elements
// CHECK: return %arg0, %[[S]]
func.func @rebuilt(%t: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.extract %t[%c0] : tensor<2xi32>
  %b = tensor.extract %t[%c1] : tensor<2xi32>
  %same = tensor.from_elements %a, %b : tensor<2xi32>
  %swapped = tensor.from_elements %b, %a : tensor<2xi32>
  return %same, %swapped : tensor<2xi32>, tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @of_index_cast(
// CHECK-NEXT: tensor.extract %arg0
func.func @of_index_cast(%t: tensor<4xi32>, %i: index) -> index {
  %u = arith.index_cast %t : tensor<4xi32> to tensor<4xindex>
  %r = tensor.extract %u[%i] : tensor<4xindex>
  return %r : index
}

// -----

// CHECK-LABEL: func.func @constants(
// CHECK-NEXT: dense<{{\[}}[7, 3], [7, 7]]>
func.func @constants() -> tensor<2x2xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %t = tensor.from_elements %c1, %c2, %c3, %c4 : tensor<2x2xindex>
  %x = tensor.extract %t[%c1, %c0] : tensor<2x2xindex>
  %s = tensor.splat %c7 : tensor<2x2xindex>
  %r = tensor.insert %x into %s[%c0, %c1] : tensor<2x2xindex>
  return %r : tensor<2x2xindex>
}

// -----

// CHECK-LABEL: func.func @gather(
// CHECK-NEXT: dense<5> : tensor<2x1xi32>
func.func @gather(%at: tensor<2x1xindex>) -> tensor<2x1xi32> {
  %k = arith.constant dense<5> : tensor<4xi32>
  %r = tensor.gather %k[%at] gather_dims([0]) : (tensor<4xi32>, tensor<2x1xindex>) -> tensor<2x1xi32>
  return %r : tensor<2x1xi32>
}

// -----

// CHECK-LABEL: func.func @anywhere_in_splat(
// CHECK-NEXT: arith.constant 5 : i32
// CHECK-NEXT: return
func.func @anywhere_in_splat(%i: index) -> i32 {
  %k = arith.constant dense<5> : tensor<4xi32>
  %r = tensor.extract %k[%i] : tensor<4xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: @gaussian_integers(
//   CHECK-DAG: complex.constant [3 : i8, -4 : i8]
//   CHECK-DAG: arith.constant dense<(-1,2)>
//   CHECK-NOT: tensor.extract
func.func @gaussian_integers() -> (complex<i8>, tensor<2xcomplex<i8>>) {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[(1,2), (3,-4)]> : tensor<2xcomplex<i8>>
  %r = tensor.extract %t[%c1] : tensor<2xcomplex<i8>>
  %z = complex.constant [-1 : i8, 2 : i8] : complex<i8>
  %s = tensor.from_elements %z, %z : tensor<2xcomplex<i8>>
  return %r, %s : complex<i8>, tensor<2xcomplex<i8>>
}
