// Programs on which a plausible fold is wrong, and which random variants of an example rarely cover.
// The checker runs them first, on every rule that matches their ops. They use the syntax of the bindings.

func.func @slice_cuts_a_broadcast_source(%v: vector<4xi32>) -> vector<2x2xi32> {
  %0 = vector.broadcast %v : vector<4xi32> to vector<2x4xi32>
  %1 = vector.extract_strided_slice %0 offsets = [0, 1], sizes = [2, 2], strides = [1, 1] : vector<2x4xi32> to vector<2x2xi32>
  return %1 : vector<2x2xi32>
}
func.func @row_of_a_stretched_vector(%v: vector<2x1xi32>) -> vector<4xi32> {
  %0 = vector.broadcast %v : vector<2x1xi32> to vector<2x4xi32>
  %1 = vector.extract %0[1] : vector<4xi32> from vector<2x4xi32>
  return %1 : vector<4xi32>
}
func.func @position_beside_an_inserted_slice(%x: vector<2x2xi32>, %v: vector<4x4xi32>) -> (i32, i32, vector<4x4xi32>) {
  %0 = vector.insert_strided_slice %x, %v offsets = [1, 1], strides = [1, 1] : vector<2x2xi32> into vector<4x4xi32>
  %1 = vector.extract %0[1, 3] : i32 from vector<4x4xi32>
  %2 = vector.extract %0[0, 2] : i32 from vector<4x4xi32>
  %3 = vector.extract %0[] : vector<4x4xi32> from vector<4x4xi32>
  return %1, %2, %3 : i32, i32, vector<4x4xi32>
}
func.func @elements_at_a_dynamic_position(%v: vector<2x2xi32>, %i: index) -> (i32, i32) {
  %0 = vector.extract %v[%i] : vector<2xi32> from vector<2x2xi32>
  %1:2 = vector.to_elements %0 : vector<2xi32>
  return %1#0, %1#1 : i32, i32
}
func.func @transfer_of_vector_elements(%m: memref<4xvector<2xi32>>, %padding: vector<2xi32>) -> vector<3x2xi32> {
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %m[%c2], %padding : memref<4xvector<2xi32>>, vector<3x2xi32>
  %1 = vector.transfer_read %m[%c0], %padding : memref<4xvector<2xi32>>, vector<3x2xi32>
  %2 = arith.addi %0, %1 : vector<3x2xi32>
  return %2 : vector<3x2xi32>
}
func.func @stores_with_different_maps(%m: memref<8xi32>, %x: i32, %i: index) {
  affine.store %x, %m[%i] : memref<8xi32>
  affine.store %x, %m[%i + 1] : memref<8xi32>
  return
}
func.func @store_divides_by_zero(%m: memref<8xi32>, %x: i32, %i: index) {
  %c0 = arith.constant 0 : index
  affine.store %x, %m[%i floordiv symbol(%c0)] : memref<8xi32>
  return
}
func.func @parallel_bounds_with_symbols(%m: memref<8xindex>, %start: index, %end: index) {
  %c1 = arith.constant 1 : index
  affine.parallel (%i) = (symbol(%start) + symbol(%c1)) to (symbol(%end)) {
    affine.store %i, %m[%i] : memref<8xindex>
  }
  return
}
func.func @element_of_rank_zero(%t: tensor<i32>, %x: i32) -> i32 {
  %0 = tensor.insert %x into %t[] : tensor<i32>
  %1 = tensor.extract %0[] : tensor<i32>
  return %1 : i32
}
func.func @dynamic_collapse_of_empty(%n: index) -> tensor<?xi32> {
  %0 = tensor.empty(%n) : tensor<?x2xi32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x2xi32> into tensor<?xi32>
  return %1 : tensor<?xi32>
}
func.func @dynamic_reshape_of_a_constant(%shape: tensor<2xindex>) -> tensor<?x?xi32> {
  %0 = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %1 = tensor.reshape %0(%shape) : (tensor<4xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  return %1 : tensor<?x?xi32>
}
func.func @bitcast_of_a_constant_to_unsigned() -> (tensor<2xui32>, tensor<?xf32>) {
  %0 = arith.constant dense<[1, -1]> : tensor<2xi32>
  %1 = tensor.bitcast %0 : tensor<2xi32> to tensor<2xui32>
  %2 = tensor.bitcast %0 : tensor<2xi32> to tensor<?xf32>
  return %1, %2 : tensor<2xui32>, tensor<?xf32>
}
func.func @bitcasts_that_disagree_on_a_size(%t: tensor<2xi32>) -> tensor<3xi32> {
  %0 = tensor.bitcast %t : tensor<2xi32> to tensor<?xf32>
  %1 = tensor.bitcast %0 : tensor<?xf32> to tensor<3xi32>
  return %1 : tensor<3xi32>
}
func.func @generate_of_complex_elements(%x: complex<f32>) -> tensor<2xcomplex<f32>> {
  %0 = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %x : complex<f32>
  } : tensor<2xcomplex<f32>>
  return %0 : tensor<2xcomplex<f32>>
}
func.func @negative_padding(%t: tensor<2xi32>, %x: i32) -> tensor<?xi32> {
  %amount = arith.constant -3 : index
  %0 = tensor.pad %t low[%amount] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<?xi32>
  return %0 : tensor<?xi32>
}
func.func @expansion_to_no_elements(%t: tensor<?xi32>, %n: index) -> (tensor<?x?xi32>, tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %negative = arith.constant -2 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%c0, %n] : tensor<?xi32> into tensor<?x?xi32>
  %1 = tensor.expand_shape %t [[0, 1]] output_shape [%negative, %n] : tensor<?xi32> into tensor<?x?xi32>
  return %0, %1 : tensor<?x?xi32>, tensor<?x?xi32>
}
func.func @regrouping_in_three_segments(%t: tensor<?x?x?xi32>, %a: index, %b: index, %c: index, %d: index) -> tensor<?x?x?x?xi32> {
  %0 = tensor.expand_shape %t [[0], [1, 2, 3], [4]] output_shape [%a, %b, %c, 2, %d] : tensor<?x?x?xi32> into tensor<?x?x?x2x?xi32>
  %1 = tensor.collapse_shape %0 [[0], [1], [2, 3], [4]] : tensor<?x?x?x2x?xi32> into tensor<?x?x?x?xi32>
  return %1 : tensor<?x?x?x?xi32>
}
func.func @collapse_of_an_unranked_cast(%t: tensor<*xi32>) -> tensor<6xi32> {
  %0 = tensor.cast %t : tensor<*xi32> to tensor<2x3xi32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  return %1 : tensor<6xi32>
}
func.func @collapse_of_an_unranked_cast_to_rank_zero(%t: tensor<*xi32>) -> tensor<i32> {
  %0 = tensor.cast %t : tensor<*xi32> to tensor<1xi32>
  %1 = tensor.collapse_shape %0 [] : tensor<1xi32> into tensor<i32>
  return %1 : tensor<i32>
}
func.func @load_from_the_buffer_of_an_unranked_tensor(%t: tensor<*xi32>) -> i32 {
  %0 = bufferization.to_buffer %t read_only : tensor<*xi32> to memref<i32>
  %1 = memref.load %0[] : memref<i32>
  return %1 : i32
}
func.func @subview_of_an_unranked_cast(%m: memref<*xi32>) -> memref<2xi32, strided<[1], offset: 1>> {
  %0 = memref.cast %m : memref<*xi32> to memref<4xi32>
  %1 = memref.subview %0[1] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>
  return %1 : memref<2xi32, strided<[1], offset: 1>>
}
func.func @clone_of_a_cast_to_another_layout(%m: memref<4xi32, strided<[2]>>) -> memref<4xi32> {
  %0 = memref.cast %m : memref<4xi32, strided<[2]>> to memref<4xi32, strided<[?]>>
  %1 = bufferization.clone %0 : memref<4xi32, strided<[?]>> to memref<4xi32>
  return %1 : memref<4xi32>
}
func.func @generic_without_operands(%x: i32) {
  "linalg.generic"() <{indexing_maps = [], iterator_types = [], operandSegmentSizes = array<i32: 0, 0>}> ({
    vector.print %x : i32
    linalg.yield
  }) : () -> ()
  return
}
func.func @convolution_of_a_cast(%in: memref<4xi32>, %filter: memref<?xi32>, %out: memref<?xi32>) {
  %0 = memref.cast %in : memref<4xi32> to memref<?xi32>
  linalg.conv_1d ins(%0, %filter : memref<?xi32>, memref<?xi32>) outs(%out : memref<?xi32>)
  return
}
func.func @shape_of_a_value_shape(%x: !shape.value_shape) -> (!shape.shape, !shape.size) {
  %0 = shape.shape_of %x : !shape.value_shape -> !shape.shape
  %1 = shape.rank %0 : !shape.shape -> !shape.size
  return %0, %1 : !shape.shape, !shape.size
}
func.func @extent_of_another_type(%n: index) -> !shape.size {
  %c0 = arith.constant 0 : index
  %0 = shape.from_extents %n : index
  %1 = shape.get_extent %0, %c0 : !shape.shape, index -> !shape.size
  return %1 : !shape.size
}
func.func @split_beyond_the_rank() -> (!shape.shape, !shape.shape) {
  %c3 = arith.constant 3 : index
  %0 = shape.const_shape [2, 3] : !shape.shape
  %1:2 = "shape.split_at"(%0, %c3) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  return %1#0, %1#1 : !shape.shape, !shape.shape
}
func.func @casts_with_swapped_results(%x: i32) -> i32 {
  %0:3 = builtin.unrealized_conversion_cast %x : i32 to i8, i8, i8
  %1 = builtin.unrealized_conversion_cast %0#0, %0#2, %0#1 : i8, i8, i8 to i32
  return %1 : i32
}
func.func @switch_after_a_conditional_branch(%flag: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %flag, ^exit(%x : i32), ^second
^second:
  cf.switch %flag : i1, [default: ^exit(%y : i32), 1: ^exit(%x : i32)]
^exit(%result: i32):
  return %result : i32
}
