// Masks in the axis order of the vector, for a write along a cycle of three axes and a read that broadcasts.
// The expected lines are the output under MLIR 13, 14 and 15.
#rotation = affine_map<(a, b, c) -> (b, c, a)>
func @main() {
  %c0 = constant 0 : index
  %padding = constant -1 : i32
  %initial = constant dense<[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]> : vector<2x2x2xi32>
  %update = constant dense<[[[11, 12], [13, 14]], [[15, 16], [17, 18]]]> : vector<2x2x2xi32>
  %read_mask = constant dense<[[1, 1], [0, 0]]> : vector<2x2xi1>
  %write_mask = constant dense<[[[1, 1], [0, 1]], [[0, 0], [1, 0]]]> : vector<2x2x2xi1>
  %buffer = memref.alloca() : memref<2x2x2xi32>
  vector.transfer_write %initial, %buffer[%c0, %c0, %c0] : vector<2x2x2xi32>, memref<2x2x2xi32>
  %broadcast = vector.transfer_read %buffer[%c0, %c0, %c0], %padding, %read_mask
    {in_bounds = [true, true, true], permutation_map = affine_map<(a, b, c) -> (c, 0, a)>}
    : memref<2x2x2xi32>, vector<2x2x2xi32>
  vector.print %broadcast : vector<2x2x2xi32>
  vector.transfer_write %update, %buffer[%c0, %c0, %c0], %write_mask
    {in_bounds = [true, true, true], permutation_map = #rotation} : vector<2x2x2xi32>, memref<2x2x2xi32>
  %updated = vector.transfer_read %buffer[%c0, %c0, %c0], %padding : memref<2x2x2xi32>, vector<2x2x2xi32>
  vector.print %updated : vector<2x2x2xi32>
  return
}
// EXPECT: ( ( ( 1, 5 ), ( 1, 5 ) ), ( ( -1, -1 ), ( -1, -1 ) ) )
// EXPECT: ( ( ( 11, 2 ), ( 3, 17 ) ), ( ( 12, 14 ), ( 7, 8 ) ) )
