// Inner loops, compiled by AssemblyScript to WebAssembly SIMD. Arguments of type usize are byte offsets.
export { gaussian } from "./basis";
export { binValues, extremes, useBins } from "./bins";
export { factorCholesky, productOfRows, substitute } from "./linalg";
export { accumulateReflections, diagonalise, tridiagonalise } from "./linalg-eigen";
export * from "./losses";
export { addTree } from "./tree-scores";
export * from "./trees";
export { addColumns, addSparseColumns, clear, dotColumns, dotSparseColumns } from "./vectors";
