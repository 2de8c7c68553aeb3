export { UserError, type Warning } from "./base/errors.js";
export type { Matrix } from "./linalg/matrix.js";
export type { MatrixInput } from "./methods/removal/input.js";
export { applySccr, type SccrOperator } from "./methods/removal/operator.js";
export { fitSccr, type SccrOptions } from "./methods/removal/sccr.js";
