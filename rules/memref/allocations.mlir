// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func @constant_size(
//       CHECK:   memref.alloc(%arg0) {alignment = 64 : i64} : memref<4x?xi32>
func.func @constant_size(%n: index) -> memref<?x?xi32> {
  %c4 = arith.constant 4 : index
  %m = memref.alloc(%c4, %n) {alignment = 64} : memref<?x?xi32>
  return %m : memref<?x?xi32>
}

// CHECK-LABEL: func @never_read(
//  CHECK-NEXT:   return
func.func @never_read(%from: memref<4xi32>, %i: index, %x: i32) {
  %m = memref.alloc() : memref<8xi32>
  %v = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  linalg.fill ins(%x : i32) outs(%m : memref<8xi32>)
  memref.copy %from, %v : memref<4xi32> to memref<4xi32, strided<[1]>>
  memref.store %x, %m[%i] : memref<8xi32>
  memref.dealloc %m : memref<8xi32>
  return
}

// CHECK-LABEL: func @escapes(
//       CHECK:   memref.alloc
func.func @escapes(%box: memref<memref<8xi32>>) {
  %m = memref.alloc() : memref<8xi32>
  memref.store %m, %box[] : memref<memref<8xi32>>
  return
}

// CHECK-LABEL: func @grown_and_freed(
//  CHECK-NEXT:   memref.dealloc %arg0
//  CHECK-NEXT:   return
func.func @grown_and_freed(%m: memref<4xi32>) {
  %more = memref.realloc %m : memref<4xi32> to memref<8xi32>
  memref.dealloc %more : memref<8xi32>
  return
}

// CHECK-LABEL: func @grown_and_forgotten(
//  CHECK-NEXT:   memref.dealloc %arg0
//  CHECK-NEXT:   return
func.func @grown_and_forgotten(%m: memref<4xi32>) {
  %more = memref.realloc %m : memref<4xi32> to memref<8xi32>
  return
}

// CHECK-LABEL: func @scope_without_stack(
//   CHECK-NOT:   alloca_scope
func.func @scope_without_stack(%m: memref<i32>, %x: i32) -> i32 {
  %r = memref.alloca_scope -> i32 {
    %old = memref.load %m[] : memref<i32>
    memref.alloca_scope.return %old : i32
  }
  memref.store %x, %m[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: func @scope_in_a_loop(
//       CHECK:   alloca_scope
func.func private @use(memref<4xi32>)
func.func @scope_in_a_loop() {
  affine.for %i = 0 to 4 {
    memref.alloca_scope {
      %m = memref.alloca() : memref<4xi32>
      func.call @use(%m) : (memref<4xi32>) -> ()
    }
  }
  return
}

// -----

memref.global "private" constant @fixed : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
memref.global "private" @varying : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
// CHECK-LABEL: func @globals(
//   CHECK-DAG:   %[[X:.+]] = arith.constant 3 : i32
//   CHECK-DAG:   %[[Y:.+]] = memref.load
//       CHECK:   return %[[X]], %[[Y]]
func.func @globals() -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.get_global @fixed : memref<2x2xi32>
  %b = memref.get_global @varying : memref<2x2xi32>
  %x = memref.load %a[%c1, %c0] : memref<2x2xi32>
  %y = memref.load %b[%c1, %c0] : memref<2x2xi32>
  return %x, %y : i32, i32
}
