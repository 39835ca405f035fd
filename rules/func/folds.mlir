// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

func.func @square(%a: i32) -> i32 {
  %r = arith.muli %a, %a : i32
  return %r : i32
}
// CHECK-LABEL: @indirect(
//  CHECK-NEXT: call @square
func.func @indirect(%a: i32) -> i32 {
  %f = func.constant @square : (i32) -> i32
  %r = func.call_indirect %f(%a) : (i32) -> i32
  return %r : i32
}
