"""The names of the dialects that the shipped rules speak of."""

from eggfold.engine.language.terms import Dialect

affine = Dialect("affine")
arith = Dialect("arith")
bufferization = Dialect("bufferization")
builtin = Dialect("builtin")
cf = Dialect("cf")
complex_ = Dialect("complex")
func = Dialect("func")
index = Dialect("index")
linalg = Dialect("linalg")
math = Dialect("math")
memref = Dialect("memref")
scf = Dialect("scf")
shape = Dialect("shape")
stablehlo = Dialect("stablehlo")
tensor = Dialect("tensor")
tosa = Dialect("tosa")
ub = Dialect("ub")
vector = Dialect("vector")
