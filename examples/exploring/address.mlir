// The address of an element, as a front end might compute it.
func.func @address(%row: i32, %col: i32, %width: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %start = arith.muli %row, %width : i32
  %skip = arith.muli %col, %width : i32
  %base = arith.addi %start, %zero : i32
  %sum = arith.addi %base, %skip : i32
  return %sum : i32
}
