// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @llvm_numbers(
//  CHECK-NEXT:   dense<[5, 16384]>
func.func @llvm_numbers() -> vector<2xi16> {
  %a = llvm.mlir.constant(5 : index) : i16
  %b = llvm.mlir.constant(2.0 : f16) : i16
  %r = vector.from_elements %a, %b : vector<2xi16>
  return %r : vector<2xi16>
}

// -----

// CHECK-LABEL: func.func @zero_extended_boolean(
//       CHECK:   dense<1> : vector<2xi16>
func.func @zero_extended_boolean() -> vector<2xi16> {
  %a = llvm.mlir.constant(true) : i16
  %r = vector.broadcast %a : i16 to vector<2xi16>
  return %r : vector<2xi16>
}
