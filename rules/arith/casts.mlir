// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @extend_twice(
//       CHECK:   %[[V0:.+]] = arith.extsi %arg0
//       CHECK:   return %[[V0]] :
func.func @extend_twice(%x: i8) -> i32 {
  %0 = arith.extsi %x : i8 to i16
  %1 = arith.extsi %0 : i16 to i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @extsi_of_extui(
//       CHECK:   %[[V0:.+]] = arith.extui %arg0
//       CHECK:   return %[[V0]] :
func.func @extsi_of_extui(%x: i8) -> i32 {
  %0 = arith.extui %x : i8 to i16
  %1 = arith.extsi %0 : i16 to i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @extui_of_extsi_stays(
//       CHECK:   %[[V0:.+]] = arith.extsi %arg0
//       CHECK:   %[[V1:.+]] = arith.extui %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @extui_of_extsi_stays(%x: i8) -> i32 {
  %0 = arith.extsi %x : i8 to i16
  %1 = arith.extui %0 : i16 to i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @trunci_twice(
//       CHECK:   %[[V0:.+]] = arith.trunci %arg0
//       CHECK:   return %[[V0]] :
func.func @trunci_twice(%x: i64) -> i8 {
  %0 = arith.trunci %x : i64 to i16
  %1 = arith.trunci %0 : i16 to i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @back_to_same(
//       CHECK:   return %arg0 :
func.func @back_to_same(%x: i8) -> i8 {
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.trunci %0 : i32 to i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @back_to_wider(
//       CHECK:   %[[V0:.+]] = arith.extui %arg0
//       CHECK:   return %[[V0]] :
func.func @back_to_wider(%x: i8) -> i16 {
  %0 = arith.extui %x : i8 to i32
  %1 = arith.trunci %0 : i32 to i16
  return %1 : i16
}

// -----

// CHECK-LABEL: func.func @back_to_narrower(
//       CHECK:   %[[V0:.+]] = arith.trunci %arg0
//       CHECK:   return %[[V0]] :
func.func @back_to_narrower(%x: i8) -> i1 {
  %0 = arith.extui %x : i8 to i32
  %1 = arith.trunci %0 : i32 to i1
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @bitwise_of_extensions(
//       CHECK:   %[[V0:.+]] = arith.andi %arg0, %arg1
//       CHECK:   %[[V1:.+]] = arith.extsi %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @bitwise_of_extensions(%x: i8, %y: i8) -> i32 {
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.extsi %y : i8 to i32
  %2 = arith.andi %0, %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @index_cast_of_extsi(
//       CHECK:   %[[V0:.+]] = arith.index_cast %arg0
//       CHECK:   return %[[V0]] :
func.func @index_cast_of_extsi(%x: i8) -> index {
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// -----

// CHECK-LABEL: func.func @index_cast_of_extui(
//       CHECK:   %[[V0:.+]] = arith.index_castui %arg0
//       CHECK:   return %[[V0]] :
func.func @index_cast_of_extui(%x: i8) -> index {
  %0 = arith.extui %x : i8 to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// -----

// CHECK-LABEL: func.func @trunci_of_index_cast(
//       CHECK:   %[[V0:.+]] = arith.index_cast %arg0
//       CHECK:   return %[[V0]] :
func.func @trunci_of_index_cast(%x: index) -> i8 {
  %0 = arith.index_cast %x : index to i64
  %1 = arith.trunci %0 : i64 to i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @through_index(
//       CHECK:   return %arg0 :
func.func @through_index(%x: i8) -> i8 {
  %0 = arith.index_castui %x : i8 to index
  %1 = arith.index_cast %0 : index to i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @through_narrow_stays(
//       CHECK:   %[[V0:.+]] = arith.index_cast %arg0
//       CHECK:   %[[V1:.+]] = arith.index_cast %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @through_narrow_stays(%x: index) -> index {
  %0 = arith.index_cast %x : index to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// -----

// CHECK-LABEL: func.func @portable_round_trip(
//       CHECK:   return %arg0 :
func.func @portable_round_trip(%x: i32) -> i32 {
  %0 = index.casts %x : i32 to index
  %1 = index.castu %0 : index to i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @index_may_be_narrow(
//       CHECK:   %[[V0:.+]] = index.casts %arg0
//       CHECK:   %[[V1:.+]] = index.casts %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @index_may_be_narrow(%x: i64) -> i64 {
  %0 = index.casts %x : i64 to index
  %1 = index.casts %0 : index to i64
  return %1 : i64
}

// -----

// CHECK-LABEL: func.func @bitcast_twice(
//       CHECK:   %[[V0:.+]] = arith.bitcast %arg0
//       CHECK:   return %[[V0]] :
func.func @bitcast_twice(%x: i16) -> bf16 {
  %0 = arith.bitcast %x : i16 to f16
  %1 = arith.bitcast %0 : f16 to bf16
  return %1 : bf16
}

// -----

// CHECK-LABEL: func.func @bitcast_to_same(
//       CHECK:   return %arg0 :
func.func @bitcast_to_same(%x: i8) -> i8 {
  %0 = arith.bitcast %x : i8 to i8
  return %0 : i8
}
