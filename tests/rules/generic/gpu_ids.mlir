// RUN: eggfold opt --split-input-file %s | FileCheck %s

// CHECK-LABEL: @duplicate_thread_id(
//  CHECK-NEXT: %[[X:.+]] = gpu.thread_id x
//  CHECK-NEXT: %[[Y:.+]] = gpu.thread_id y
//  CHECK-NEXT: return %[[X]], %[[X]], %[[Y]]
func.func @duplicate_thread_id() -> (index, index, index) {
  %a = gpu.thread_id x
  %unused = gpu.block_dim x
  %b = gpu.thread_id x
  %c = gpu.thread_id y
  return %a, %b, %c : index, index, index
}

// -----

// CHECK-LABEL: @across_a_launch(
//       CHECK: gpu.thread_id x
//       CHECK: gpu.launch
//       CHECK: gpu.thread_id x
//       CHECK: arith.subi
func.func @across_a_launch(%n: index, %m: memref<index>) {
  %outer = gpu.thread_id x
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    %inner = gpu.thread_id x
    %gap = arith.subi %inner, %outer : index
    memref.store %gap, %m[] : memref<index>
    gpu.terminator
  }
  return
}
