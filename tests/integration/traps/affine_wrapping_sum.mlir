// A lowered affine sum wraps, and the lowered ceildiv of the least index is positive.
// @f is evaluated at run time, and @main repeats the sums on constants, which fold.
#add = affine_map<(d0) -> (d0 + 8)>
#floor = affine_map<(d0) -> (d0 floordiv 4)>
#pair = affine_map<(d0) -> (d0, d0 + 1)>
#ceil = affine_map<(d0) -> (d0 ceildiv 2)>
func.func @f(%x: index, %y: index) {
  %sum = affine.apply #add(%x)
  %quotient = affine.apply #floor(%sum)
  %least = affine.min #pair(%x)
  %product = affine.apply affine_map<(d0) -> (d0 * 4)>(%y)
  %rounded = affine.apply #ceil(%product)
  func.call @print(%quotient, %least, %rounded) : (index, index, index) -> ()
  affine.for %i = %x to #add(%x) step 8 {
    vector.print %i : index
  }
  return
}
func.func @print(%a: index, %b: index, %c: index) {
  %all = vector.from_elements %a, %b, %c : vector<3xindex>
  %signed = arith.index_cast %all : vector<3xindex> to vector<3xi64>
  vector.print %signed : vector<3xi64>
  return
}
func.func @main() {
  %max = arith.constant 9223372036854775807 : index
  %quarter = arith.constant -2305843009213693952 : index
  call @f(%max, %quarter) : (index, index) -> ()
  %sum = affine.apply #add(%max)
  %quotient = affine.apply #floor(%sum)
  %least = affine.min #pair(%max)
  call @print(%quotient, %least, %sum) : (index, index, index) -> ()
  return
}
// EXPECT: ( -2305843009213693951, -9223372036854775808, 4611686018427387904 )
// EXPECT: ( -2305843009213693951, -9223372036854775808, -9223372036854775801 )
