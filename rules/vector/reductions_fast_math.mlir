// RUN: eggfold opt --rules folds --fast-math --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @float_sum_joins(
//  CHECK-NEXT:   vector.contract {{.*}} %arg0, %arg1, %arg2
//  CHECK-NEXT:   return
#lane = affine_map<(k) -> (k)>
#all = affine_map<(k) -> ()>
func.func @float_sum_joins(%a: vector<2xf32>, %b: vector<2xf32>, %acc: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %p = vector.contract {indexing_maps = [#lane, #lane, #all], iterator_types = ["reduction"]} %a, %b, %zero
    : vector<2xf32>, vector<2xf32> into f32
  %r = arith.addf %p, %acc : f32
  return %r : f32
}
