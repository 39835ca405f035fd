// Extracting all the elements of a shape_cast is a shape_cast.
// RUN: eggfold opt %s | FileCheck %s
// CHECK: vector.shape_cast %arg0 : vector<2x4xf32> to vector<8xf32>
// CHECK-NOT: vector.extract
func.func @flatten(%v: vector<2x4xf32>) -> vector<8xf32> {
  %row = vector.shape_cast %v : vector<2x4xf32> to vector<1x8xf32>
  %flat = vector.extract %row[0] : vector<8xf32> from vector<1x8xf32>
  return %flat : vector<8xf32>
}
