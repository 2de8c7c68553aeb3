// Inner loops, compiled by AssemblyScript to WebAssembly SIMD. Arguments of type usize are byte offsets.
export { dot } from "./vectors";
