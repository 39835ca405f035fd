// A product of five matrices, bracketed from the left.
func.func @chain(%A: tensor<30x35xi32>, %B: tensor<35x15xi32>, %C: tensor<15x5xi32>,
                 %D: tensor<5x10xi32>, %E: tensor<10x20xi32>) -> tensor<30x20xi32> {
  %AB = stablehlo.dot_general %A, %B, contracting_dims = [1] x [0] : (tensor<30x35xi32>, tensor<35x15xi32>) -> tensor<30x15xi32>
  %ABC = stablehlo.dot_general %AB, %C, contracting_dims = [1] x [0] : (tensor<30x15xi32>, tensor<15x5xi32>) -> tensor<30x5xi32>
  %ABCD = stablehlo.dot_general %ABC, %D, contracting_dims = [1] x [0] : (tensor<30x5xi32>, tensor<5x10xi32>) -> tensor<30x10xi32>
  %ABCDE = stablehlo.dot_general %ABCD, %E, contracting_dims = [1] x [0] : (tensor<30x10xi32>, tensor<10x20xi32>) -> tensor<30x20xi32>
  return %ABCDE : tensor<30x20xi32>
}
