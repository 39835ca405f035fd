// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @no_lane(
//  CHECK-NEXT:   return %arg1
func.func @no_lane(%m: memref<8xi32>, %a: vector<4xi32>) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant dense<false> : vector<4xi1>
  vector.compressstore %m[%c1], %k, %a : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %r = vector.maskedload %m[%c0], %k, %a : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}

// -----

// CHECK-LABEL: func.func @every_lane(
//       CHECK:   vector.store
//       CHECK:   vector.load
func.func @every_lane(%m: memref<8xi32>, %a: vector<4xi32>) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant dense<true> : vector<4xi1>
  vector.maskedstore %m[%c1], %k, %a : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %r = vector.expandload %m[%c0], %k, %a : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}

// -----

// CHECK-LABEL: func.func @consecutive(
//       CHECK:   vector.maskedstore
//       CHECK:   vector.maskedload
func.func @consecutive(%m: memref<8xi32>, %k: vector<3xi1>, %a: vector<3xi32>) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %listed = arith.constant dense<[0, 1, 2]> : vector<3xi32>
  %step = vector.step : vector<3xindex>
  vector.scatter %m[%c1] [%listed], %k, %a : memref<8xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  %r = vector.gather %m[%c0] [%step], %k, %a : memref<8xi32>, vector<3xindex>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// CHECK-LABEL: func.func @offsets_skip(
//       CHECK:   vector.gather
func.func @offsets_skip(%m: memref<8xi32>, %k: vector<3xi1>, %a: vector<3xi32>) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %listed = arith.constant dense<[0, 1, 3]> : vector<3xi32>
  %r = vector.gather %m[%c0] [%listed], %k, %a : memref<8xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// CHECK-LABEL: func.func @load_after_store(
//       CHECK:   vector.store
//  CHECK-NEXT:   return %arg1
func.func @load_after_store(%m: memref<8xi32>, %a: vector<4xi32>) -> vector<4xi32> {
  %c1 = arith.constant 1 : index
  vector.store %a, %m[%c1] : memref<8xi32>, vector<4xi32>
  %r = vector.load %m[%c1] : memref<8xi32>, vector<4xi32>
  return %r : vector<4xi32>
}

// -----

// CHECK-LABEL: func.func @stored_back(
//  CHECK-NEXT:   return
func.func @stored_back(%m: memref<8xi32>, %k: vector<4xi1>, %a: vector<4xi32>) {
  %c1 = arith.constant 1 : index
  %0 = vector.load %m[%c1] : memref<8xi32>, vector<4xi32>
  vector.store %0, %m[%c1] : memref<8xi32>, vector<4xi32>
  return
}

// -----

// CHECK-LABEL: func.func @stored_back_under_mask(
//  CHECK-NEXT:   return
func.func @stored_back_under_mask(%m: memref<8xi32>, %k: vector<4xi1>, %a: vector<4xi32>) {
  %c1 = arith.constant 1 : index
  %0 = vector.maskedload %m[%c1], %k, %a : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.maskedstore %m[%c1], %k, %0 : memref<8xi32>, vector<4xi1>, vector<4xi32>
  return
}

// -----

// CHECK-LABEL: func.func @stored_back_after_another_store(
//       CHECK:   vector.store
func.func @stored_back_after_another_store(%m: memref<8xi32>, %x: i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = vector.load %m[%c1] : memref<8xi32>, vector<4xi32>
  memref.store %x, %m[%c2] : memref<8xi32>
  vector.store %0, %m[%c1] : memref<8xi32>, vector<4xi32>
  return
}
